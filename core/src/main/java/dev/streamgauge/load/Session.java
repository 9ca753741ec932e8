package dev.streamgauge.load;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.WorkloadException;
import dev.streamgauge.workload.internal.Arrivals;
import dev.streamgauge.workload.internal.Seeds;
import dev.streamgauge.workload.internal.WorkloadSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.PrimitiveIterator;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call of {@link LoadTest#run}, from the checks to the result. */
final class Session {
    /** The last request of a paced duration is due at its very end, and is always a little late. */
    private static final long PACED_GRACE_NANOS = 250_000_000;

    private static final double UNCAPPED_SPARE_SECONDS = 0.25;
    private static final int OPEN_ENDED_AHEAD = 4096;
    private static final int MAX_DEFAULT_LOOPS = 8;

    private final LoadTestSettings test;
    private final WorkloadSettings workload;
    private final EndpointSettings endpoint;
    /** Of the whole workload, whatever the shard. */
    private final OptionalInt count;

    private final int cap;
    private final long seed;
    private final StopSignal stop = new StopSignal();
    private final Notes notes;
    private final ResultMaker results;

    private record Snapshot(
            boolean isWarmup, int successful, int failed, int inFlight, OptionalInt total, Duration elapsed)
            implements Progress {}

    Session(LoadTestSettings test) {
        this.test = test;
        this.workload = WorkloadSettings.of(test.workload);
        this.endpoint = test.endpoint.settings().copy();
        endpoint.headers.putAll(workload.headers);
        this.count = workload.count();
        this.cap = test.shard.shareOf(workload.maxConcurrency);
        workload.requireShardable(test.shard.count());
        this.seed = workload.seedFor(test.fork, test.iteration);
        this.notes = new Notes(endpoint.secretValues());
        notes.hideSecretsIn(workload.body);
        this.results = new ResultMaker(test, workload, endpoint, notes);
    }

    RunResult run() {
        test.stopOn.forEach(stop::raiseOn);
        try (ControlClient control = new ControlClient(endpoint, stop)) {
            Preflight preflight = new Preflight(endpoint, control, stop, notes);
            ServerInfo server = test.checks
                    ? preflight.check(workload.chat, test.readyTimeout)
                    : preflight.unchecked("the checks are skipped", false);
            results.describe(server);
            try {
                return measure(control, control.connector(), server);
            } catch (IOException e) {
                throw preflight.unreachable(e);
            }
        } catch (CancellationException e) {
            if (!stop.isRaised()) {
                throw e;
            }
            return observed(() -> results.unstarted(stop.reason()));
        }
    }

    private RunResult measure(ControlClient control, Connector connector, ServerInfo server) {
        ServerTokenizer serverTokenizer = new ServerTokenizer(control, endpoint, server, notes);
        TokenizerChoice tokenizer = new TokenizerChoice(workload, endpoint, server, serverTokenizer, notes);
        RequestSource source = new RequestSource(
                workload,
                seed,
                new RequestEncoder(endpoint, workload, server.model()),
                tokenizer,
                serverTokenizer,
                notes);
        int warmups = test.shard.shareOf(workload.warmups);
        RunPlan warmup = warmups == 0
                ? null
                : plan(
                        connector,
                        source.from(0, test.shard),
                        OptionalInt.of(workload.warmups),
                        Arrivals.UNLIMITED,
                        null,
                        server);
        Supplier<Optional<Outgoing>> afterWarmup = source.from(workload.warmups, test.shard);
        // The two phases draw on one source in turn, so the second can be made early only if the first is whole.
        RunPlan early = warmup == null || warmup.feed().isExhausted()
                ? plan(connector, afterWarmup, count, workload.arrivals, workload.duration, server)
                : null;
        Rehearsal.oncePerJvm(stop);

        long deadlineNanos = test.deadlineNanos;
        if (warmup != null) {
            Run.Outcome warmed = execute(warmup, null, true, OptionalInt.of(warmups), deadlineNanos);
            results.describeWarmup(warmed);
            if (warmed.stoppedBecause() != null) {
                return observed(() -> results.unstarted(warmed.stoppedBecause() + " during the warm-up"));
            }
            deadlineNanos -= warmed.durationNanos();
        }
        RunPlan measured = early != null
                ? early
                : plan(connector, afterWarmup, count, workload.arrivals, workload.duration, server);
        long remainingNanos = deadlineNanos;
        // Observers can take long to begin, so the start is agreed after them.
        return observed(() -> finish(
                measured,
                test.start == null ? null : StartTime.approach(test.start.get(), stop),
                remainingNanos,
                control,
                source,
                tokenizer));
    }

    private RunResult observed(Supplier<RunResult> measurement) {
        if (test.observers.isEmpty()) {
            return measurement.get();
        }
        // An interrupt has done its work by now, and must not fail the observers' calls.
        if (Thread.interrupted()) {
            stop.raise();
            try {
                return observed(measurement);
            } finally {
                Thread.currentThread().interrupt();
            }
        }
        try (Observations observations = new Observations(test.endpoint, endpoint, notes)) {
            observations.begin(test.observers);
            RunResult result;
            try {
                result = measurement.get();
            } catch (RuntimeException e) {
                // Observers have threads to end, whatever happened.
                result = observations.end(results.unstarted(stop.reason()));
                if (e instanceof CancellationException && stop.isRaised()) {
                    return result;
                }
                throw e;
            }
            return observations.end(result);
        }
    }

    private RunResult finish(
            RunPlan measured,
            @Nullable StartTime start,
            long deadlineNanos,
            ControlClient control,
            RequestSource source,
            TokenizerChoice tokenizer) {
        int callsBefore = control.calls();
        Run.Outcome outcome = execute(measured, start, false, count, deadlineNanos);
        if (control.calls() > callsBefore) {
            notes.add(
                    Finding.warning(
                            Finding.Kind.SETUP,
                            "Prompts made during the run needed " + Text.count(control.calls() - callsBefore, "call")
                                    + " to the server's tokenizer, which added to its load. Name a tokenizer and use the chat route, or set a number of requests."));
        }
        source.repeatsAmong((long) workload.warmups
                        + (long) test.shard.count() * outcome.tally().rows().size())
                .ifPresent(notes::add);
        return results.of(outcome, count.stream().map(test.shard::shareOf).findFirst(), measured.feed(), tokenizer);
    }

    private Run.Outcome execute(
            RunPlan plan, @Nullable StartTime start, boolean warmup, OptionalInt planned, long deadlineNanos) {
        OptionalInt total = planned.isPresent() ? OptionalInt.of(plan.feed().size()) : planned;
        stop.check();
        // The listener's first call loads its classes, and this collection spares the run one for our preparations.
        test.listener.accept(new Snapshot(warmup, 0, 0, 0, total, Duration.ZERO));
        System.gc();
        return Run.execute(
                plan,
                start,
                stop,
                deadlineNanos,
                (successful, failed, inFlight, elapsedNanos) -> test.listener.accept(
                        new Snapshot(warmup, successful, failed, inFlight, total, Duration.ofNanos(elapsedNanos))));
    }

    private RunPlan plan(
            Connector connector,
            Supplier<Optional<Outgoing>> source,
            OptionalInt requests,
            Arrivals arrivals,
            @Nullable Duration duration,
            ServerInfo server) {

        int ahead = requests.isPresent()
                ? Integer.MAX_VALUE
                : (int) Math.min(Integer.MAX_VALUE, Math.max(OPEN_ENDED_AHEAD, 4L * cap));
        Feed feed = new Feed(
                source,
                test.shard.shareOf(requests.orElse(Integer.MAX_VALUE)),
                test.shard,
                ahead,
                schedule(arrivals, requests));
        feed.fill(stop);
        if (feed.size() == 0) {
            throw new WorkloadException(
                    "The " + workload.warmups + " warm-ups use up the dataset, and it may not repeat; use fewer");
        }
        requireFit(feed, server);
        int spares = spareConnections(OptionalInt.of(feed.size()), arrivals);
        Preflight.requireOpenFiles(spares, server);
        int byMachine =
                Math.max(1, Math.min(MAX_DEFAULT_LOOPS, Runtime.getRuntime().availableProcessors() / 2));
        int loops = Math.min(
                test.eventLoops > 0 ? test.eventLoops : byMachine,
                Math.min(feed.size(), cap > 0 ? cap : Integer.MAX_VALUE));
        long sendUntil =
                duration == null ? Long.MAX_VALUE : duration.toNanos() + (arrivals.isPaced() ? PACED_GRACE_NANOS : 0);
        return new RunPlan(
                endpoint,
                connector,
                feed,
                schedule(arrivals, requests),
                cap,
                spares,
                loops,
                sendUntil,
                test.keepDetails,
                notes);
    }

    private PrimitiveIterator.@Nullable OfLong schedule(Arrivals arrivals, OptionalInt requests) {
        return arrivals.isPaced()
                ? test.shard.select(
                        arrivals.dueNanos(requests.orElseThrow(), Seeds.derive(seed, "arrivals"), workload.duration),
                        requests.orElseThrow())
                : null;
    }

    /** With a rate and no cap, the need depends on the server; a few cover the start, and the rest open as needed. */
    private int spareConnections(OptionalInt requests, Arrivals arrivals) {
        int wanted = cap > 0
                ? cap
                : arrivals.isPaced()
                        ? (int) Math.min(512, Math.ceil(arrivals.start() * UNCAPPED_SPARE_SECONDS))
                        : Integer.MAX_VALUE;
        return Math.min(wanted, requests.orElse(Integer.MAX_VALUE));
    }

    private void requireFit(Feed feed, ServerInfo server) {
        if (server.maxModelLen() == 0 || workload.body.containsKey("truncate_prompt_tokens")) {
            return;
        }
        Outgoing longest = feed.waiting()
                .max(Comparator.comparingLong(Session::contextNeeded))
                .orElse(null);
        if (longest != null && contextNeeded(longest) > server.maxModelLen()) {
            boolean ranged = workload.lengths != null && workload.lengths.vary();
            throw new WorkloadException("The longest request needs a context of " + contextNeeded(longest) + " tokens ("
                    + Math.max(0, longest.plannedInputTokens()) + " in, " + longest.maxOutputTokens()
                    + " out), and the server's max_model_len is "
                    + server.maxModelLen()
                    + ". Use shorter lengths, or send them anyway (--skip-checks, or LoadTest.skipChecks)"
                    + (ranged
                            ? ". If --random-range-ratio came from InferenceX or SGLang, add --range-ratio-style inferencex"
                            : ""));
        }
    }

    private static long contextNeeded(Outgoing request) {
        return Math.max(0L, request.plannedInputTokens()) + request.maxOutputTokens();
    }
}

package dev.streamgauge.internal.run;

import static dev.streamgauge.internal.plan.WorkloadSettings.WARMUPS;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.control.ControlClient;
import dev.streamgauge.internal.control.Preflight;
import dev.streamgauge.internal.control.ServerInfo;
import dev.streamgauge.internal.control.ServerTokenizer;
import dev.streamgauge.internal.control.TokenizerChoice;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.supply.RequestFactory;
import dev.streamgauge.internal.supply.RequestSource;
import dev.streamgauge.internal.supply.SessionQueue;
import dev.streamgauge.internal.supply.SessionTemplate;
import dev.streamgauge.result.Finding;
import dev.streamgauge.workload.WorkloadException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One workload of a run, or one part of a mix, with its first requests made and checked. */
final class PreparedPart {
    private static final double UNCAPPED_SPARE_SECONDS = 0.25;
    private static final int MAX_SPARES_FOR_A_RATE = 512;
    private static final long MIN_PREPARATION_NANOS = 1_000_000_000;

    final WorkloadPart workload;
    final TokenizerChoice tokenizer;

    private final Setting run;
    private final long seed;
    private final int cap;
    private final RequestFactory maker;
    private final List<SessionQueue> feeds = new ArrayList<>();
    private @Nullable RequestSource source;
    private @Nullable SessionQueue warmup;
    private @Nullable SessionQueue measured;

    /** What the parts of one run share. */
    record Setting(LoadSpec test, ControlClient control, ServerInfo server, StopSignal stop, RunAnnotations notes) {}

    PreparedPart(WorkloadPart workload, long seed, Setting run) {
        this.workload = workload;
        this.seed = seed;
        this.run = run;
        this.cap = run.test().shard().shareOf(workload.maxConcurrency());
        EndpointSpec endpoint = run.test().endpointFor(workload);
        ServerTokenizer serverTokenizer = new ServerTokenizer(run.control(), endpoint, run.server(), run.notes());
        this.tokenizer = new TokenizerChoice(workload, endpoint, run.server(), serverTokenizer, run.notes());
        int context = workload.maxModelLen() > 0
                ? workload.maxModelLen()
                : run.server().maxModelLen() - run.server().spareContext();

        this.maker = new RequestFactory(
                workload, run.server(), tokenizer, serverTokenizer, Math.max(0, context), run.notes());
    }

    /** Makes what can be made before the warm-up. */
    void prepare() {
        source = new RequestSource(workload, seed, maker, true);
        if (run.test().shard().shareOf(workload.get(WARMUPS)) > 0) {
            // A trace is measured from its first row, so its warm-ups are the same rows with other tokens.
            RequestSource own =
                    isTrace() ? new RequestSource(workload, Seeds.derive(seed, "warm-up"), maker, false) : source;
            warmup = feed(
                    own.from(0, run.test().shard()),
                    OptionalInt.of(workload.get(WARMUPS)),
                    Arrivals.UNLIMITED,
                    null,
                    "warm-up");
        }
        // The two phases draw on one source in turn, so the second can be made early only if the first is whole.
        if (warmup == null || warmup.isExhausted()) {
            measured();
        }
    }

    private boolean isTrace() {
        return workload.dataset().session() == DatasetSpec.Session.TRACE_RECORD;
    }

    private long usedByWarmups() {
        return isTrace() ? 0 : workload.get(WARMUPS);
    }

    Optional<SessionQueue> warmup() {
        return Optional.ofNullable(warmup);
    }

    SessionQueue measured() {
        if (measured == null) {
            Supplier<Optional<SessionTemplate>> requests =
                    requireNonNull(source).from(usedByWarmups(), run.test().shard());
            measured = feed(requests, workload.count(), workload.arrivals(), workload.duration(), "arrivals");
        }
        return measured;
    }

    /** Makes a phase's first requests, and checks that the server and this machine can take them. */
    private SessionQueue feed(
            Supplier<Optional<SessionTemplate>> requests,
            OptionalInt count,
            Arrivals arrivals,
            @Nullable Duration duration,
            String purpose) {
        LoadSpec test = run.test();
        SessionQueue feed = new SessionQueue(
                requests,
                new SessionQueue.Schedule(
                        count,
                        arrivals,
                        duration,
                        Seeds.derive(seed, purpose),
                        test.shard(),
                        cap,
                        workload.name(),
                        test.workload().parts().size()));
        // Making requests ahead takes no longer than the run may. A paced duration needs them all, so that is no limit.
        long limit = Math.min(
                test.deadlineNanos(), duration == null || arrivals.isPaced() ? Long.MAX_VALUE : duration.toNanos());
        feeds.add(feed);
        if (limit == Long.MAX_VALUE) {
            feed.fill(run.stop());
        } else {
            feed.fillWithin(Math.max(MIN_PREPARATION_NANOS, limit), run.stop());
        }
        if (feed.size() == 0) {
            throw new WorkloadException(
                    isTrace()
                            ? "The trace has nothing for shard " + test.shard() + " to send; use fewer shards"
                            : "The " + workload.get(WARMUPS)
                                    + " warm-ups use up the dataset, and it may not repeat; use fewer");
        }
        ContextFit.require(workload, feed.waiting(), run.server(), run.notes());
        Preflight.requireOpenFiles(spareConnections(feed), run.server());
        return feed;
    }

    /** With a rate and no cap, the need depends on the server; a few cover the start, and the rest open as needed. */
    int spareConnections(SessionQueue feed) {
        Arrivals arrivals = feed.schedule().arrivals();
        int forRate = (int) Math.min(MAX_SPARES_FOR_A_RATE, Math.ceil(arrivals.start() * UNCAPPED_SPARE_SECONDS));
        int uncapped = arrivals.isPaced() ? forRate : Integer.MAX_VALUE;
        return Math.min(cap > 0 ? cap : uncapped, feed.size());
    }

    /**
     * The most requests in flight; 0 for no limit. An agent's sub-agents run side by side in its one slot. Unpaced, a loop
     * with more slots than spare connections would open new ones while another loop's sat idle.
     */
    int slots(SessionQueue feed) {
        return isTrace() ? 0 : feed.schedule().arrivals().isPaced() ? cap : spareConnections(feed);
    }

    int mostInFlight(SessionQueue feed) {
        return cap > 0 ? Math.min(cap, feed.size()) : feed.size();
    }

    /** Whether what it counts is single requests. */
    boolean countsRequests() {
        return workload.dataset().session() == DatasetSpec.Session.REQUEST;
    }

    /** Such as "12 of 100 requests". */
    String sent() {
        OptionalInt planned =
                workload.count().stream().map(run.test().shard()::shareOf).findFirst();
        String noun = workload.dataset().session().noun;
        return Text.count(measured().taken())
                + (planned.isPresent() ? " of " + Text.count(planned.getAsInt(), noun) : " " + noun + "s")
                + (workload.name().isEmpty() ? "" : " of " + workload.name());
    }

    /** What there is to say of how its sending ended. */
    void describeEnd(boolean wasStopped) {
        SessionQueue feed = measured();
        long startedByAll = (long) run.test().shard().count() * feed.taken();
        requireNonNull(source).repeatsAmong(usedByWarmups() + startedByAll).ifPresent(run.notes()::add);
        if (!wasStopped && feed.ranOut() && (!isTrace() || workload.count().isPresent())) {
            run.notes().add(Finding.note(Finding.Kind.DATASET, "The dataset ran out after " + sent() + "."));
        } else if (!wasStopped && feed.wasCutShort() && feed.wasPaced()) {
            run.notes()
                    .warn(
                            Finding.Kind.RATE_MISSED,
                            "Only " + sent() + " that were due had been sent when the duration ended.");
        }
    }

    void close() {
        feeds.forEach(SessionQueue::close);
        maker.close();
    }
}

package dev.streamgauge.internal.run;

import static dev.streamgauge.internal.plan.ClientSettings.KEEP_DETAILS;
import static dev.streamgauge.internal.plan.WorkloadSettings.EXTRA_BODY;
import static dev.streamgauge.internal.plan.WorkloadSettings.HEADERS;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.control.JitWarmable;
import dev.streamgauge.internal.dataset.Conversation;
import dev.streamgauge.internal.dataset.ConversationSpec;
import dev.streamgauge.internal.http.Connector;
import dev.streamgauge.internal.http.TlsContexts;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.protocol.EventParser;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.spec.Address;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.internal.supply.Cancellations;
import dev.streamgauge.internal.supply.ChatScript;
import dev.streamgauge.internal.supply.LoadSupply;
import dev.streamgauge.internal.supply.OneRequest;
import dev.streamgauge.internal.supply.RequestEncoder;
import dev.streamgauge.internal.supply.SessionQueue;
import dev.streamgauge.internal.supply.SessionTemplate;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * Runs the client against a private loopback server until the JIT has compiled the client, because a cold JVM adds tens
 * of milliseconds to the time to first token. The rounds take every usual branch, because compiled code is thrown away
 * at the first branch that it has not seen.
 */
final class JvmWarmup {
    private static final long ROUND_DEADLINE_NANOS = 10_000_000_000L;
    private static final long MAX_SETTLING_NANOS = 15_000_000_000L;

    /** A round in which the compiler worked for less than this share of the time shows that it has caught up. */
    private static final double QUIET_SHARE = 0.1;

    /** Below this many streams or requests a second, a loop is mostly idle and the first rounds are enough. */
    private static final int LIGHT_LOAD = 128;

    private static final int LIGHT_ROUNDS = 2;
    private static final int HEAVY_STREAMS = 512;
    private static final int HEAVY_RATE = 2000;

    /** One core is for the compiler, and one for whatever else the machine is doing. */
    private static final int SPARE_CORES = 2;

    /** Holds each variant that has been warmed up. The value is true if the variant had all of the rounds. */
    private static final Map<Variant, Boolean> WARMED = new HashMap<>();

    /** The settings that decide which code a run uses. */
    private record Variant(
            EventParser.Dialect dialect,
            boolean generates,
            boolean tls,
            boolean http2,
            boolean keepDetails,
            boolean hasConversations,
            boolean warmsObservers) {}

    private record Round(int requests, int cap, int spares, Arrivals arrivals) {}

    /** The compiler takes up a method after about 256 calls, so the light rounds have a little more than that many requests. */
    private static final List<Round> ROUNDS = List.of(
            new Round(200, 16, 8, Arrivals.UNLIMITED),
            new Round(200, 0, 4, new Arrivals(Arrivals.Shape.STEADY, 3000, 3000, 1)),
            new Round(700, 96, 96, Arrivals.UNLIMITED),
            new Round(400, 0, 32, new Arrivals(Arrivals.Shape.STEADY, 5000, 5000, 1)));

    /** These rounds keep the code of requests, or only that of events, hot while the compiler works. */
    private static final Round MANY_REQUESTS =
            new Round(600, 0, 16, new Arrivals(Arrivals.Shape.STEADY, 1500, 1500, 1));

    private static final Round LONG_REPLIES = new Round(96, 32, 32, Arrivals.UNLIMITED);

    private JvmWarmup() {}

    /** Warms up on another thread while the caller makes its prompts, and returns once both are done. */
    static void during(Runnable preparation, LoadSpec test, StopSignal stop) {
        if (waitsForCompiler(test)) {
            JitCompiler.keepC2OffTheClient();
        }
        StopSignal abandoned = new StopSignal();
        CompletableFuture<?> warm = CompletableFuture.runAsync(
                () -> test.workload().parts().forEach(part -> prepareFor(test, part, abandoned)),
                work -> Threads.start("streamgauge-jvm-warm-up", work));
        try {
            preparation.run();
            stop.await(warm);
        } catch (ExecutionException e) {
            throw new IllegalStateException(
                    (e.getCause() instanceof LinkageError
                                    ? "Streamgauge needs Jackson 2.17 and Netty 4.1.110 or later, and something older is on the class path; raise the version that your BOM gives it: "
                                    : "The client could not warm itself up: ")
                            + Text.reason(e),
                    e);
        } finally {
            abandoned.raise();
        }
    }

    /** Does nothing if this JVM is already as warm as the test needs. */
    private static synchronized void prepareFor(LoadSpec test, WorkloadPart part, StopSignal stop) {
        Protocol api = Protocols.of(part);
        List<JitWarmable> observers = test.observers().stream()
                .filter(JitWarmable.class::isInstance)
                .map(JitWarmable.class::cast)
                .toList();
        Variant variant = new Variant(
                api.dialect(),
                api.generates(),
                test.endpoint().servers().stream()
                        .anyMatch(server -> server.address().tls()),
                test.endpoint().http2(),
                test.get(KEEP_DETAILS),
                part.dataset().session() == DatasetSpec.Session.CONVERSATION && !part.hasCustomApi(),
                !observers.isEmpty());
        boolean inFull = test.workload().parts().size() > 1 || !isLight(part);
        if (WARMED.containsKey(variant) && (WARMED.get(variant) || !inFull)) {
            return;
        }
        WorkloadPart unnamed = part.withName("").with(HEADERS, Map.of());
        // A start that was agreed with other clients cannot wait.
        boolean waits = waitsForCompiler(test) && test.start() == null;
        try {
            try (WarmupPeer server = serverFor(WarmupReplies.in(api), variant)) {
                Function<Round, Phase.Outcome> runner = runnerAgainst(server, unnamed, variant, stop);
                for (Round round : ROUNDS.subList(0, inFull ? ROUNDS.size() : LIGHT_ROUNDS)) {
                    Phase.Outcome outcome = runner.apply(round);
                    for (JitWarmable observer : observers) {
                        observer.warmUp(RunData.of(outcome.startedAt(), false, outcome.window(), RunPlan.UNKNOWN));
                    }
                }
            }
            if (waits) {
                boolean isPaced = part.arrivals().isPaced();
                try (WarmupPeer server =
                        serverFor(isPaced ? WarmupReplies.in(api) : WarmupReplies.longIn(api), variant)) {
                    runUntilCompilerIsQuiet(
                            runnerAgainst(server, unnamed, variant, stop), isPaced ? MANY_REQUESTS : LONG_REPLIES);
                }
            }
        } catch (IOException e) {
            String fault = "Cannot open a loopback socket to warm the client up, so early latencies may read high: ";
            System.getLogger(JvmWarmup.class.getName()).log(System.Logger.Level.WARNING, fault + Text.reason(e));
        }
        WARMED.put(variant, inFull);
    }

    private static WarmupPeer serverFor(List<List<String>> replies, Variant variant) throws IOException {
        SslContext tls = variant.tls() ? TlsContexts.forLoopbackServer(variant.http2()) : null;
        return variant.http2() ? new Http2WarmupServer(replies, tls) : new WarmupServer(replies, tls);
    }

    private static Function<Round, Phase.Outcome> runnerAgainst(
            WarmupPeer server, WorkloadPart part, Variant variant, StopSignal stop) throws IOException {
        EndpointSpec endpoint = EndpointSpec.at(new Address(
                        variant.tls(), null, "localhost", server.address().getPort(), ""))
                .withInsecure(true)
                .withHttp2(variant.http2());
        Connector connector =
                new Connector(endpoint, server.address(), variant.tls() ? TlsContexts.forEndpoint(endpoint) : null);
        LoadSpec test = LoadSpec.of(endpoint, WorkloadSpec.of(part)).with(KEEP_DETAILS, variant.keepDetails());
        return round -> runRound(round, test, connector, stop);
    }

    private static boolean isLight(WorkloadPart workload) {
        Arrivals arrivals = workload.arrivals();
        return workload.count().orElse(Integer.MAX_VALUE) <= LIGHT_LOAD
                || (arrivals.isPaced()
                        ? Math.max(arrivals.start(), arrivals.end()) <= LIGHT_LOAD
                        : workload.maxConcurrency() > 0 && workload.maxConcurrency() <= LIGHT_LOAD);
    }

    /** The compiler is worth waiting for only if a heavy load would have to share a core with it. */
    private static boolean waitsForCompiler(LoadSpec test) {
        return test.workload().parts().stream().anyMatch(JvmWarmup::isHeavy)
                && Runtime.getRuntime().availableProcessors() < test.eventLoops() + SPARE_CORES
                && JitCompiler.isOptimizing();
    }

    /** Only a heavy load uses so much of a core that it is worth a long wait for the compiler to finish. */
    private static boolean isHeavy(WorkloadPart workload) {
        return !isLight(workload)
                && (workload.arrivals().isPaced()
                        ? workload.arrivals().start() >= HEAVY_RATE
                        : workload.maxConcurrency() >= HEAVY_STREAMS);
    }

    /** C2 goes on compiling for many seconds after the first rounds, and on a shared core that time would be measured. */
    @SuppressWarnings("ReturnValueIgnored") // What a round measures is of no use.
    private static void runUntilCompilerIsQuiet(Function<Round, Phase.Outcome> runner, Round round) {
        long begun = System.nanoTime();
        // A compilation is counted only when it ends, and a long one can span a whole round.
        for (int quietRounds = 0; quietRounds < 2 && System.nanoTime() - begun < MAX_SETTLING_NANOS; ) {
            long start = System.nanoTime();
            long compiled = JitCompiler.nanosSoFar();
            runner.apply(round);
            boolean isQuiet = JitCompiler.nanosSoFar() - compiled < QUIET_SHARE * (System.nanoTime() - start);
            quietRounds = isQuiet ? quietRounds + 1 : 0;
        }
    }

    /** Returns single requests of a few sizes, and a short conversation if the run has conversations. */
    private static List<SessionTemplate> samples(LoadSpec test) {
        Protocol api = Protocols.of(test.workload().first());
        List<SessionTemplate> samples = new ArrayList<>();
        for (int bytes : List.of(200, 200, 1500, 200, 200, 7000, 200)) {
            samples.add(new OneRequest("/", List.of(WarmupServer.body(bytes)), 1, 1, 1, api.generates() ? 0 : 1, null));
        }
        if (test.workload().first().dataset() instanceof ConversationSpec spec
                && !test.workload().first().hasCustomApi()) {
            samples.add(new ChatScript(
                    Conversation.sample(),
                    new ChatScript.Rules(spec, api, Integer.MAX_VALUE),
                    new RequestEncoder(test.workload().first().with(EXTRA_BODY, Map.of()), "warm-up", null, Map.of())));
        }
        return samples;
    }

    private static Phase.Outcome runRound(Round round, LoadSpec test, Connector connector, StopSignal stop) {
        List<SessionTemplate> sessions = samples(test);
        AtomicInteger turn = new AtomicInteger();
        OptionalInt count = OptionalInt.of(round.requests());
        SessionQueue.Schedule schedule =
                new SessionQueue.Schedule(count, round.arrivals(), null, 0, Shard.WHOLE, round.cap(), "", 1);
        SessionQueue queue =
                new SessionQueue(() -> Optional.of(sessions.get(turn.getAndIncrement() % sessions.size())), schedule);
        queue.fill(stop);
        int slots = round.arrivals().isPaced() ? round.cap() : round.spares();
        PhasePlan plan = new PhasePlan(
                test,
                List.of(connector),
                true,
                new LoadSupply(queue),
                slots,
                round.spares(),
                1,
                Map.of(),
                new Cancellations(test.workload(), name -> 0),
                new RunAnnotations(List.of()));
        Phase.Outcome outcome = Phase.execute(
                plan, null, stop, ROUND_DEADLINE_NANOS, (succeeded, failed, inFlight, elapsedNanos) -> {});
        stop.check();
        return outcome;
    }
}

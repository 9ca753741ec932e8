package dev.streamgauge.internal.run;

import static dev.streamgauge.internal.plan.WorkloadSettings.WARMUPS;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.check.ReplyChecks;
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
import dev.streamgauge.internal.supply.SessionBinder;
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

/**
 * Prepares one workload of a run, or one part of a mix, for {@link LoadTestRun}. It makes and checks the first requests
 * of each phase, and works out how many connections and slots they need. After the run, it reports how much was sent,
 * and any repeated prompts, missed rate or dataset that ran out.
 */
final class PreparedPart {
    private static final double UNCAPPED_SPARE_SECONDS = 0.25;
    private static final int MAX_SPARES_FOR_A_RATE = 512;
    private static final long MIN_PREPARATION_NANOS = 1_000_000_000;

    final WorkloadPart workload;
    final TokenizerChoice tokenizer;

    private final RunContext run;
    private final long seed;
    private final int cap;
    private final RequestFactory factory;
    private final SessionBinder binder;
    private final List<SessionQueue> queues = new ArrayList<>();
    private @Nullable RequestSource source;
    private @Nullable SessionQueue warmup;
    private @Nullable SessionQueue measured;

    /** Holds what the parts of one run share. */
    record RunContext(
            LoadSpec test,
            ControlClient control,
            ServerInfo server,
            StopSignal stop,
            long textSalt,
            RunAnnotations annotations) {}

    PreparedPart(WorkloadPart workload, long seed, RunContext run) {
        this.workload = workload;
        this.seed = seed;
        this.run = run;
        this.cap = run.test().shard().shareOf(workload.maxConcurrency());
        EndpointSpec endpoint = run.test().endpointFor(workload);
        ServerTokenizer serverTokenizer = new ServerTokenizer(run.control(), endpoint, run.server(), run.annotations());
        this.tokenizer = new TokenizerChoice(workload, endpoint, run.server(), serverTokenizer, run.annotations());
        this.binder = new SessionBinder(workload, endpoint.route(), run.textSalt(), run.annotations());
        boolean isFixedByUser = workload.dataset().session() != DatasetSpec.Session.TRACE_RECORD
                && workload.body().containsKey("ignore_eos");
        if (workload.hasCustomApi() && isFixedByUser) {
            run.annotations()
                    .add(
                            Finding.note(
                                    Finding.Kind.SETUP,
                                    "ignore_eos is not sent to a custom API, so the service decides how long its replies are."));
        }
        if (workload.hasCustomApi() && SessionBinder.leavesConversationsUnnamed(workload, endpoint.route())) {
            run.annotations()
                    .warn(
                            Finding.Kind.SETUP,
                            "No request says which conversation it belongs to, so the service cannot keep their histories. Put {session} in the body or the route, or name a session header.");
        }
        int context = workload.maxModelLen() > 0
                ? workload.maxModelLen()
                : run.server().maxModelLen() - run.server().reservedContextTokens();

        this.factory = new RequestFactory(
                workload,
                run.server(),
                tokenizer,
                serverTokenizer,
                Math.max(0, context),
                run.textSalt(),
                run.annotations());
    }

    /** Makes what can be made before the warm-up. */
    void prepare() {
        source = new RequestSource(workload, seed, factory, true);
        if (run.test().shard().shareOf(workload.get(WARMUPS)) > 0) {
            // A trace is measured from its first row, so its warm-ups are the same rows with other tokens.
            RequestSource warmupSource =
                    isTrace() ? new RequestSource(workload, Seeds.derive(seed, "warm-up"), factory, false) : source;
            warmup = createQueue(
                    binder.bind(
                            warmupSource.from(0, run.test().shard()), run.test().shard(), true),
                    OptionalInt.of(workload.get(WARMUPS)),
                    Arrivals.UNLIMITED,
                    null,
                    "warm-up");
        }
        // The two phases draw from one source in turn, so the measured requests can be made early only if all of the
        // warm-ups have been made.
        if (warmup == null || warmup.isExhausted()) {
            measured();
        }
    }

    /** A service seldom counts its tokens, so they are counted from its replies' text if there is a tokenizer. */
    ReplyChecks checks() {
        return ReplyChecks.of(
                workload, workload.hasCustomApi() ? tokenizer.get().orElse(null) : null);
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
            measured = createQueue(
                    binder.bind(requests, run.test().shard(), false),
                    workload.count(),
                    workload.arrivals(),
                    workload.duration(),
                    "arrivals");
        }
        return measured;
    }

    /** Makes a phase's first requests, and checks that the server and this machine can take them. */
    private SessionQueue createQueue(
            Supplier<Optional<SessionTemplate>> requests,
            OptionalInt count,
            Arrivals arrivals,
            @Nullable Duration duration,
            String purpose) {
        LoadSpec test = run.test();
        SessionQueue queue = new SessionQueue(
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
        // Making requests in advance may take no longer than the run itself. A paced run needs all of its requests, so
        // its duration sets no limit.
        long limit = Math.min(
                test.deadlineNanos(), duration == null || arrivals.isPaced() ? Long.MAX_VALUE : duration.toNanos());
        queues.add(queue);
        if (limit == Long.MAX_VALUE) {
            queue.fill(run.stop());
        } else {
            queue.fillWithin(Math.max(MIN_PREPARATION_NANOS, limit), run.stop());
        }
        if (queue.size() == 0) {
            throw new WorkloadException(
                    isTrace()
                            ? "The trace has nothing for shard " + test.shard() + " to send; use fewer shards"
                            : "The " + workload.get(WARMUPS)
                                    + " warm-ups use up the dataset, and it may not repeat; use fewer");
        }
        ContextFit.require(workload, queue.waiting(), run.server(), run.annotations());
        Preflight.requireOpenFiles(spareConnections(queue), run.server());
        return queue;
    }

    /**
     * Returns how many connections to open in advance. With a rate and no cap, the need depends on the server, so a few
     * cover the start and the rest are opened as needed.
     */
    int spareConnections(SessionQueue queue) {
        Arrivals arrivals = queue.schedule().arrivals();
        int forRate = (int) Math.min(MAX_SPARES_FOR_A_RATE, Math.ceil(arrivals.start() * UNCAPPED_SPARE_SECONDS));
        int uncapped = arrivals.isPaced() ? forRate : Integer.MAX_VALUE;
        return Math.min(cap > 0 ? cap : uncapped, queue.size());
    }

    /**
     * Returns the most requests in flight, or 0 for no limit. A trace has no limit, because an agent's sub-agents run
     * side by side in its one slot. An unpaced load has as many slots as spare connections, because a loop with more
     * slots would open new connections while another loop's sat idle.
     */
    int slots(SessionQueue queue) {
        if (isTrace()) {
            return 0;
        }
        return queue.schedule().arrivals().isPaced() ? cap : spareConnections(queue);
    }

    int maxInFlight(SessionQueue queue) {
        return cap > 0 ? Math.min(cap, queue.size()) : queue.size();
    }

    /** Returns whether the workload's count is of single requests, and not of conversations or trace records. */
    boolean countsRequests() {
        return workload.dataset().session() == DatasetSpec.Session.REQUEST;
    }

    /** Describes how much was sent, such as "12 of 100 requests". */
    String sent() {
        OptionalInt planned =
                workload.count().stream().map(run.test().shard()::shareOf).findFirst();
        String noun = workload.dataset().session().noun;
        return Text.count(measured().taken())
                + (planned.isPresent() ? " of " + Text.count(planned.getAsInt(), noun) : " " + noun + "s")
                + (workload.name().isEmpty() ? "" : " of " + workload.name());
    }

    /** Adds the findings about how the sending ended: repeated prompts, a dataset that ran out, or a missed rate. */
    void describeEnd(boolean wasStopped) {
        factory.describeSharedInput();
        SessionQueue queue = measured();
        long startedByAll = (long) run.test().shard().count() * queue.taken();
        requireNonNull(source).repeatsAmong(usedByWarmups() + startedByAll).ifPresent(run.annotations()::add);
        if (!wasStopped && queue.ranOut() && (!isTrace() || workload.count().isPresent())) {
            run.annotations().add(Finding.note(Finding.Kind.DATASET, "The dataset ran out after " + sent() + "."));
        } else if (!wasStopped && queue.wasCutShort() && queue.wasPaced()) {
            run.annotations()
                    .warn(
                            Finding.Kind.RATE_MISSED,
                            "Only " + sent() + " that were due had been sent when the duration ended.");
        }
    }

    void close() {
        queues.forEach(SessionQueue::close);
        factory.close();
    }
}

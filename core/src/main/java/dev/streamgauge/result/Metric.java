package dev.streamgauge.result;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.metric.MetricSpec;
import dev.streamgauge.internal.metric.Slice;
import org.jspecify.annotations.Nullable;

/**
 * Something that runs can be compared on: a name, a unit and a better direction. Equal if their names are. No name of
 * Streamgauge's will ever start with {@code user.}, so start your own with that.
 */
public final class Metric extends SpecHolder<MetricSpec> {
    /** Successful requests per second. */
    public static final Metric REQUEST_THROUGHPUT = higherIsBetter("requestThroughput", "req/s");
    /** Output tokens per second. */
    public static final Metric OUTPUT_THROUGHPUT = higherIsBetter("outputThroughput", "tok/s");
    /** Input and output tokens per second. */
    public static final Metric TOTAL_THROUGHPUT = higherIsBetter("totalThroughput", "tok/s");
    /** Texts that were embedded or scored, a second. Only runs of those APIs have it, and they have no output throughput. */
    public static final Metric INPUT_THROUGHPUT = higherIsBetter("inputThroughput", "inputs/s");

    /** How many attempts were answered with 429, 503 or 529, whether or not a retry then succeeded. */
    public static final Metric THROTTLED = lowerIsBetter("throttled", "req");

    /** Requests a second that met their {@link Goodput} limits. A run has it if every part of its workload has such limits. */
    public static final Metric GOODPUT = higherIsBetter("goodput", "req/s");

    /** How many measured requests succeeded. */
    public static final Metric SUCCESSFUL_REQUESTS = higherIsBetter("successful", "req");
    /** How many measured requests failed. */
    public static final Metric FAILED_REQUESTS = lowerIsBetter("failed", "req");

    /** How many measured requests were cancelled because their users gave up. A run has it if its workload cancels any. */
    public static final Metric CANCELLED_REQUESTS = lowerIsBetter("cancelled", "req");

    /** The total input tokens of the successful requests. */
    public static final Metric INPUT_TOKENS = higherIsBetter("inputTokens", "tok");

    /** The total output tokens of the successful requests. */
    public static final Metric OUTPUT_TOKENS = higherIsBetter("outputTokens", "tok");

    /** The time over which the throughputs are taken. */
    public static final Metric DURATION = lowerIsBetter("duration", "s");

    /** The share of the measured requests that failed, from 0 to 1. */
    public static final Metric FAILURE_RATE = lowerIsBetter("failureRate", "share");
    /** 1000 / median TPOT in milliseconds, which InferenceX calls interactivity. */
    public static final Metric TOKENS_PER_USER = higherIsBetter("tokensPerUser", "tok/s/user");
    /** Input and output tokens a second over the server's GPUs, as InferenceX counts it. */
    public static final Metric TOKENS_PER_GPU = higherIsBetter("tokensPerGpu", "tok/s/GPU");
    /** Conversations a second whose every turn succeeded. */
    public static final Metric CONVERSATION_THROUGHPUT = higherIsBetter("conversationThroughput", "conv/s");

    /** Turns that were planned and never sent, after a failure, an overflow or the end of the run. They are not failures. */
    public static final Metric UNSENT_TURNS = lowerIsBetter("unsentTurns", "req");

    /** The share of the input that the server's usage says came from its prefix cache, in conversations and traces. */
    public static final Metric CACHE_HIT_RATE = higherIsBetter("cacheHitRate", "share");

    /** The share that a cache which never evicts would have had. */
    public static final Metric IDEAL_CACHE_HIT_RATE = higherIsBetter("idealCacheHitRate", "share");

    /** The longest time after a spike among the stages until requests were served as before it. Absent if they never were. */
    public static final Metric RECOVERY_TIME = lowerIsBetter("recoveryTime", "s");

    /** The mean draw of the server's GPUs together. */
    public static final Metric GPU_POWER = lowerIsBetter("gpu.power", "W");
    /** The most memory in use on the server's GPUs together. */
    public static final Metric GPU_PEAK_MEMORY = lowerIsBetter("gpu.peakMemory", "MiB");
    /** Output tokens over the energy that the server's GPUs drew. */
    public static final Metric TOKENS_PER_JOULE = higherIsBetter("tokensPerJoule", "tok/J");
    /** The most requests that the server reported waiting. */
    public static final Metric PEAK_QUEUE = lowerIsBetter("server.peakQueue", "req");
    /** The requests that a fleet, a role or a worker says it finished. In a fleet's own figure each request counts once. */
    public static final Metric SERVER_REQUESTS = higherIsBetter("server.requests", "req");

    /** The output tokens that a fleet, a role or a worker says it wrote. */
    public static final Metric SERVER_OUTPUT_TOKENS = higherIsBetter("server.outputTokens", "tok");

    /** The most requests that the server reported running. */
    public static final Metric PEAK_RUNNING = higherIsBetter("server.peakRunning", "req");

    /** The mean number of requests that were in prefill or decode at once. */
    public static final Metric BATCH_SIZE = higherIsBetter("server.batchSize", "req");

    /** The mean time that a request waited in the engine's queue before it was first scheduled. */
    public static final Metric QUEUE_TIME = lowerIsBetter("server.queueTime", "ms");

    /** The mean time from a request's first scheduling to its first token, by the engine's clock. */
    public static final Metric PREFILL_TIME = lowerIsBetter("server.prefillTime", "ms");

    /** The mean time from a request's first token to its last, by the engine's clock. It includes any time spent preempted. */
    public static final Metric DECODE_TIME = lowerIsBetter("server.decodeTime", "ms");

    /** The client's mean TTFT less the engine's own: the time in the network, in proxies and in the client. */
    public static final Metric TTFT_OUTSIDE_ENGINE = lowerIsBetter("server.ttftOutside", "ms");

    /** The client's mean end-to-end time less the engine's own. */
    public static final Metric TIME_OUTSIDE_ENGINE = lowerIsBetter("server.e2elOutside", "ms");

    /** The largest share of its KV cache that the server reported using, from 0 to 1. */
    public static final Metric PEAK_KV_CACHE_USE = lowerIsBetter("server.peakKvCacheUse", "share");
    /** The hit rate of the prefix cache by the server's own counters, from 0 to 1. */
    public static final Metric PREFIX_CACHE_HIT_RATE = higherIsBetter("server.prefixCacheHitRate", "share");

    /** How often the server preempted a request during the run, by its own counter. */
    public static final Metric PREEMPTIONS = lowerIsBetter("server.preemptions", "count");
    /** Accepted draft tokens over those drafted, from 0 to 1. */
    public static final Metric SPECULATIVE_ACCEPTANCE = higherIsBetter("server.speculativeAcceptance", "share");
    /** Tokens gained for each draft, the bonus token included. */
    public static final Metric ACCEPTANCE_LENGTH = higherIsBetter("server.acceptanceLength", "tok");

    /** The wall-clock time of a program that runs to its end, loading included. */
    public static final Metric PROCESS_WALL_TIME = lowerIsBetter("process.wallTime", "s");

    /** User and system time of such a program's whole process tree. */
    public static final Metric PROCESS_CPU_TIME = lowerIsBetter("process.cpuTime", "s");

    /** The most resident memory of that tree's processes together, sampled ten times a second. */
    public static final Metric PROCESS_PEAK_MEMORY = lowerIsBetter("process.peakMemory", "MiB");

    Metric(MetricSpec spec) {
        super(spec);
    }

    private static Metric named(String name, String unit, boolean isHigherBetter) {
        return new Metric(MetricSpec.named(
                Checks.notBlank("a metric's name", name), Checks.notNull("unit", unit), isHigherBetter));
    }

    private Metric of(Slice slice) {
        return new Metric(spec().of(slice));
    }

    /** A figure of your own whose rise is a gain, such as a throughput. */
    public static Metric higherIsBetter(String name, String unit) {
        return named(name, unit, true);
    }

    /** A figure of your own whose rise is a loss, such as a latency. */
    public static Metric lowerIsBetter(String name, String unit) {
        return named(name, unit, false);
    }

    /** The same figure of one part of a mix, named like {@code part.chat.ttft.p99}. */
    public Metric ofPart(String part) {
        return of(Slice.named(Slice.Kind.PART, part));
    }

    /** The same figure of one turn of the conversations, counted from 1, named like {@code turn.3.ttft.p99}. */
    public Metric ofTurn(int turn) {
        return of(Slice.numbered(Slice.Kind.TURN, turn));
    }

    /** The same figure of one server among replicas, counted from 1, named like {@code replica.2.ttft.p99}. */
    public Metric ofReplica(int replica) {
        return of(Slice.numbered(Slice.Kind.REPLICA, replica));
    }

    /** The same figure of one worker of a fleet, numbered from 1. Only the {@code server.*} metrics have one. */
    public Metric ofWorker(int worker) {
        return of(Slice.numbered(Slice.Kind.WORKER, worker));
    }

    /** The same figure of all the {@code prefill} or all the {@code decode} workers of a fleet. Only the {@code server.*} metrics have one. */
    public Metric ofRole(String role) {
        return of(new Slice(Slice.Kind.ROLE, Checks.matching("role", role, "prefill|decode", "prefill or decode")));
    }

    /** The same figure of one LoRA adapter, named like {@code adapter.sql.ttft.p99}. A dot in its name becomes an underscore. */
    public Metric ofAdapter(String adapter) {
        return of(Slice.named(Slice.Kind.ADAPTER, adapter));
    }

    /** The same figure of a run's steady state, named like {@code steady.outputThroughput}. Absent if it had none. */
    public Metric ofSteadyState() {
        return of(Slice.STEADY);
    }

    /** The same figure of one stage of the load, counted from 1, named like {@code stage.2.ttft.p99}. */
    public Metric ofStage(int stage) {
        return of(Slice.numbered(Slice.Kind.STAGE, stage));
    }

    /** As tables and files spell it, such as {@code outputThroughput}. */
    public String name() {
        return spec().name();
    }

    /** Such as {@code tok/s} or {@code ms}. */
    public String unit() {
        return spec().unit();
    }

    /** The direction that comparisons and gates take as a gain. */
    public boolean isHigherBetter() {
        return spec().isHigherBetter();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Metric that && name().equals(that.name());
    }

    @Override
    public int hashCode() {
        return name().hashCode();
    }

    @Override
    public String toString() {
        return spec().name();
    }
}

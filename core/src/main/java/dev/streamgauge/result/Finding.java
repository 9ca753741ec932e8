package dev.streamgauge.result;

import dev.streamgauge.internal.Checks;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Something a reader should know before believing a result. Immutable. */
public final class Finding {
    private final Kind kind;
    private final boolean warning;
    private final String message;

    private Finding(Kind kind, boolean warning, String message) {
        this.kind = Checks.notNull("kind", kind);
        this.warning = warning;
        this.message = Checks.notNull("message", message);
    }

    /** The figures may not mean what they seem to. */
    public static Finding warning(Kind kind, String message) {
        return new Finding(kind, true, message);
    }

    /** Context that casts no doubt on the figures. */
    public static Finding note(Kind kind, String message) {
        return new Finding(kind, false, message);
    }

    /** What a program should go by, since a message may be reworded. */
    public Kind kind() {
        return kind;
    }

    /** True if it casts doubt on the figures, and false for a note. */
    public boolean isWarning() {
        return warning;
    }

    /** For people; its wording may change between versions. */
    public String message() {
        return message;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Finding that
                && kind.equals(that.kind)
                && warning == that.warning
                && message.equals(that.message);
    }

    @Override
    public int hashCode() {
        return Objects.hash(kind, warning, message);
    }

    @Override
    public String toString() {
        return (warning ? "warning" : "note") + " [" + kind + "] " + message;
    }

    /** What a finding is about. Later versions may add kinds, so this is not an enum; compare with {@code equals}. */
    public static final class Kind {
        /** The figures come from the simulator, not from a model. */
        public static final Kind SIMULATED = new Kind("simulated");
        /** The run was stopped before its workload ended. */
        public static final Kind INCOMPLETE = new Kind("incomplete");
        /** Requests failed, and the other figures leave them out. */
        public static final Kind FAILURES = new Kind("failures");
        /** This client could not keep up, so its own delay is in the figures. */
        public static final Kind CLIENT_BOTTLENECK = new Kind("client-bottleneck");
        /** Requests were sent well after they were due. */
        public static final Kind RATE_MISSED = new Kind("rate-missed");
        /** Replies had fewer tokens than were asked for. */
        public static final Kind SHORT_OUTPUTS = new Kind("short-outputs");
        /** The JVM was still compiling the client while it measured. */
        public static final Kind JIT_BUSY = new Kind("jit-busy");
        /** Replies had more tokens than were asked for. */
        public static final Kind LONG_OUTPUTS = new Kind("long-outputs");
        /** The server counted prompts differently from the plan. */
        public static final Kind INPUT_MISMATCH = new Kind("input-mismatch");
        /** Events carried several tokens each, so ITL is not the time per token. */
        public static final Kind BUNDLED_EVENTS = new Kind("bundled-events");
        /** The usage counts reasoning that was not streamed. TTFT includes that thinking, and TPOT is the answer's. */
        public static final Kind HIDDEN_REASONING = new Kind("hidden-reasoning");

        /** The events of some replies do not account for the tokens in their usage, so those replies have no TPOT. */
        public static final Kind UNRECONCILED_TOKENS = new Kind("unreconciled-tokens");

        /** Some replies succeeded with no token event, so TTFT, TPOT and ITL leave them out. */
        public static final Kind NO_TOKEN_EVENTS = new Kind("no-token-events");

        /** Whole replies arrived at once, as if held back by a proxy. */
        public static final Kind BUFFERED_EVENTS = new Kind("buffered-events");
        /** The server took part of the prompts from its prefix cache. */
        public static final Kind PREFIX_CACHE = new Kind("prefix-cache");
        /** A percentile rests on too few samples. */
        public static final Kind FEW_SAMPLES = new Kind("few-samples");
        /** The server did not report token counts. */
        public static final Kind ESTIMATED_TOKENS = new Kind("estimated-tokens");
        /** Prompts were made or measured without the model's tokenizer. */
        public static final Kind NO_TOKENIZER = new Kind("no-tokenizer");
        /** The dataset ran out and was started over. */
        public static final Kind REPEATED_PROMPTS = new Kind("repeated-prompts");
        /** A note from the dataset, such as what it left out. */
        public static final Kind DATASET = new Kind("dataset");
        /** Requests were sent again because an idle connection had just closed. */
        public static final Kind RESENT = new Kind("resent");
        /** The server turned requests away with 429, 503 or 529. */
        public static final Kind THROTTLED = new Kind("throttled");
        /** Some users gave up, so their requests were cancelled. */
        public static final Kind CANCELLED = new Kind("cancelled");

        /** One of several servers was clearly slower than the rest, or failed more. */
        public static final Kind SLOW_REPLICA = new Kind("slow-replica");
        /** Latency or throughput trended over the run. */
        public static final Kind DRIFT = new Kind("drift");

        /** Latency or throughput changed at one time, and stayed so. */
        public static final Kind STEP = new Kind("step");

        /** For seconds almost nothing came, though requests were in flight. */
        public static final Kind STALL = new Kind("stall");

        /** Requests came faster than the server served them, so its queue only grew. */
        public static final Kind OVERLOADED = new Kind("overloaded");

        /** The run was too long to keep every request, so it has totals and a sample. */
        public static final Kind SAMPLED = new Kind("sampled");

        /** Replies held reasoning and no answer. */
        public static final Kind NO_ANSWER = new Kind("no-answer");
        /** A setting was respelled or dropped to suit the engine's version, or could not be. */
        public static final Kind TRANSLATED = new Kind("translated");
        /** A launched server died during the run. */
        public static final Kind SERVER_DIED = new Kind("server-died");
        /** The server ran out of KV cache, and set requests aside to start them again. */
        public static final Kind PREEMPTIONS = new Kind("preemptions");
        /** The two sides of a comparison differ in more than what is compared, or one of them is not whole. */
        public static final Kind NOT_COMPARABLE = new Kind("not-comparable");

        /** What is compared was measured on different machines, which can differ by more than the change sought. */
        public static final Kind DIFFERENT_HOSTS = new Kind("different-hosts");

        /** Another tool measured this, and its file leaves something out or gives it in a misleading way. */
        public static final Kind IMPORTED = new Kind("imported");

        /** A profiler was on. */
        public static final Kind PROFILED = new Kind("profiled");

        /** A profiler did not start, did not stop or wrote nothing. */
        public static final Kind PROFILER_FAILED = new Kind("profiler-failed");

        /** A check that follows the measurement, such as an accuracy, gave no scores. */
        public static final Kind EVALUATION_FAILED = new Kind("evaluation-failed");

        /** The parts of a load that was sent from several machines did not start together. */
        public static final Kind START_SKEW = new Kind("start-skew");

        /** An observer threw, or it or an evaluation gave a score that the run measures itself. */
        public static final Kind OBSERVER_FAILED = new Kind("observer-failed");

        /** The GPUs were busy, unknown, hardly sampled, or not those that were meant. */
        public static final Kind GPU = new Kind("gpu");

        /** The server generated more than this client received, so another may have been using it. */
        public static final Kind OTHER_TRAFFIC = new Kind("other-traffic");

        /** The server's metrics were read but gave no figures, or not all of them. The message says why. */
        public static final Kind SERVER_METRICS = new Kind("server-metrics");

        /** A fleet's router gave some workers far more requests than others of the same role. */
        public static final Kind UNEVEN_LOAD = new Kind("uneven-load");

        /** Requests waited far longer for a fleet's prefill workers than for its decode workers, or the other way round. */
        public static final Kind BOTTLENECK_ROLE = new Kind("bottleneck-role");

        /** Anything else about the server or the settings. A later version may give one of these a kind of its own. */
        public static final Kind SETUP = new Kind("setup");

        private final String name;

        private Kind(String name) {
            this.name = name;
        }

        /** The kind with this name: one of your own, or one from a later version's file. */
        public static Kind named(String name) {
            return new Kind(name);
        }

        /** As files and tables spell it, such as {@code rate-missed}. */
        public String name() {
            return name;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Kind that && name.equals(that.name);
        }

        @Override
        public int hashCode() {
            return name.hashCode();
        }

        @Override
        public String toString() {
            return name;
        }
    }
}

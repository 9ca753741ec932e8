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
        /**
         * The server, or the model behind it, was the simulator.
         *
         * <p>What to do: Do not quote these figures as those of a model or a GPU.
         */
        public static final Kind SIMULATED = new Kind("simulated");
        /**
         * The run was stopped before its workload ended, by a deadline, an interrupt or the server's death.
         *
         * <p>What to do: Remove the cause that the message names, and run it again. The slowest requests are the
         * likeliest to be missing.
         */
        public static final Kind INCOMPLETE = new Kind("incomplete");
        /**
         * Requests failed, and the other figures leave them out.
         *
         * <p>What to do: Read the kind of failure and the server's words in the message. If some failures are
         * expected, allow them with {@code --max-failure-rate}.
         */
        public static final Kind FAILURES = new Kind("failures");
        /**
         * The client could not keep up, so its own delay is in the figures. An event loop was busy for over 90% of the
         * run, waited for a core for over 15%, or ran over 5 ms late for over 5%; or GC pauses took over 2% (each of
         * these for at least 100 ms); or prompts were not made in time.
         *
         * <p>What to do: Give the client idle cores of its own, as with {@code taskset}. Add threads with the setting {@code event-loops}, and against GC pauses add heap with {@code JAVA_OPTS=-Xmx4g}. Failing that, send the load from several machines.
         */
        public static final Kind CLIENT_BOTTLENECK = new Kind("client-bottleneck");
        /**
         * Over 5% of the requests were sent 50 ms or more after they were due, or the duration ended with some unsent.
         *
         * <p>What to do: Raise the concurrency cap or lower the rate. Judge the latencies from when requests were due,
         * as {@code ttftFromDue} does.
         */
        public static final Kind RATE_MISSED = new Kind("rate-missed");
        /**
         * Replies had fewer tokens than were asked for.
         *
         * <p>What to do: Set {@code --ignore-eos} if the replies should have a fixed length.
         */
        public static final Kind SHORT_OUTPUTS = new Kind("short-outputs");
        /**
         * The JVM was still compiling the client's code while it measured.
         *
         * <p>What to do: Give the client a second core, or start the JVM with {@code -XX:TieredStopAtLevel=1}, as the
         * command line does.
         */
        public static final Kind JIT_BUSY = new Kind("jit-busy");
        /**
         * Replies had more tokens than were asked for, as when a server does not know {@code max_completion_tokens}.
         *
         * <p>What to do: Give the limit under the name that the server knows, with {@code --extra-body}.
         */
        public static final Kind LONG_OUTPUTS = new Kind("long-outputs");
        /**
         * The server counted a prompt's tokens differently from the plan, or cut a conversation's history. It is only
         * a note if a chat template explains the difference.
         *
         * <p>What to do: Name the model's own tokenizer with {@code --tokenizer}, or give the server a longer context.
         */
        public static final Kind INPUT_MISMATCH = new Kind("input-mismatch");
        /**
         * Events carried over 1.1 tokens each, or outnumbered the tokens, so ITL is not the time per token.
         *
         * <p>What to do: Compare TPOT and not ITL.
         */
        public static final Kind BUNDLED_EVENTS = new Kind("bundled-events");
        /**
         * The usage counts reasoning that was not streamed. TTFT includes that thinking, and TPOT is that of the
         * answer alone.
         *
         * <p>What to do: Compare TTFT only between servers that both hide their reasoning.
         */
        public static final Kind HIDDEN_REASONING = new Kind("hidden-reasoning");

        /**
         * The events of some replies do not account for the tokens in their usage, so those replies have no TPOT.
         *
         * <p>What to do: Read in the message what was passed over, and compare E2EL or throughput in place of TPOT.
         */
        public static final Kind UNRECONCILED_TOKENS = new Kind("unreconciled-tokens");

        /**
         * Some replies succeeded with no token event, so TTFT, TPOT and ITL leave them out.
         *
         * <p>What to do: Check that the server streams, and that {@code --backend} names its API.
         */
        public static final Kind NO_TOKEN_EVENTS = new Kind("no-token-events");

        /**
         * Over 10% of the replies arrived all at once, as they do through a proxy that buffers. Or most replies began with
         * a burst of events that lowered their TPOT by over 5%.
         *
         * <p>What to do: Turn buffering off in the proxy, as {@code proxy_buffering off} does in nginx, and have a
         * router set {@code TCP_NODELAY}. Until then, judge E2EL and not TPOT.
         */
        public static final Kind BUFFERED_EVENTS = new Kind("buffered-events");
        /**
         * The usage or the server's metrics show prefix cache hits. It is a warning if they exceed what the run itself
         * repeats by 5% of the input.
         *
         * <p>What to do: If the hits are not meant, use random prompts with no seed, or empty the cache with {@code
         * --reset-prefix-cache}.
         */
        public static final Kind PREFIX_CACHE = new Kind("prefix-cache");
        /**
         * There were too few requests for the highest percentile that is shown. With under 100, the p99 is little more than the slowest request.
         *
         * <p>What to do: Send more requests, or read a lower percentile. To show that a p99 meets a limit takes at least 459 requests.
         */
        public static final Kind FEW_SAMPLES = new Kind("few-samples");
        /**
         * The server gave no token counts, or counts that cannot be right, so the counts are Streamgauge's estimate.
         *
         * <p>What to do: Have the server report its usage, or name its tokenizer.
         */
        public static final Kind ESTIMATED_TOKENS = new Kind("estimated-tokens");
        /**
         * No tokenizer was found, so the lengths of the prompts are approximate.
         *
         * <p>What to do: Name one with {@code --tokenizer}.
         */
        public static final Kind NO_TOKENIZER = new Kind("no-tokenizer");
        /**
         * The server has seen these prompts before, because the dataset ran out and was started over, or is the same
         * in every run.
         *
         * <p>What to do: Use a larger dataset, or turn the server's prefix cache off.
         */
        public static final Kind REPEATED_PROMPTS = new Kind("repeated-prompts");
        /**
         * The dataset left something out or ran out, or says how a trace was read.
         *
         * <p>What to do: Check that the message describes the traffic that you meant to send.
         */
        public static final Kind DATASET = new Kind("dataset");
        /**
         * Requests were sent again because an idle connection had just closed. Their clocks kept running.
         *
         * <p>What to do: Nothing, if they are few. Otherwise raise the server's keep-alive timeout.
         */
        public static final Kind RESENT = new Kind("resent");
        /**
         * The server turned attempts away with 429, 503 or 529.
         *
         * <p>What to do: Lower the load, or use {@code --retries} to measure what a client that retries would see.
         */
        public static final Kind THROTTLED = new Kind("throttled");
        /**
         * Some users gave up, as the workload asked. It is a warning if the latencies then lack the slowest replies.
         *
         * <p>What to do: Let only a share of the users give up, or judge the metric {@code cancelled}.
         */
        public static final Kind CANCELLED = new Kind("cancelled");

        /**
         * One of several servers was clearly slower than the rest, or failed more.
         *
         * <p>What to do: Look at the replica that the message names.
         */
        public static final Kind SLOW_REPLICA = new Kind("slow-replica");
        /**
         * Latency or throughput trended over the run.
         *
         * <p>What to do: Warm the server up for longer, or take the figures from the steady state with {@code
         * --steady}.
         */
        public static final Kind DRIFT = new Kind("drift");

        /**
         * Latency or throughput changed at one time, and stayed so.
         *
         * <p>What to do: Look in the server's log at the time that the message gives.
         */
        public static final Kind STEP = new Kind("step");

        /**
         * For seconds almost nothing came, though requests were in flight.
         *
         * <p>What to do: Look in the server's log at the time that the message gives.
         */
        public static final Kind STALL = new Kind("stall");

        /**
         * Requests came faster than the server served them, so its queue only grew.
         *
         * <p>What to do: Lower the rate. The latencies of this run depend on how long it lasted.
         */
        public static final Kind OVERLOADED = new Kind("overloaded");

        /**
         * The run was too long to keep every request, so it has exact totals and a sample of the requests.
         *
         * <p>What to do: Nothing. When you export its requests, count each by its {@code weight}.
         */
        public static final Kind SAMPLED = new Kind("sampled");

        /**
         * Replies held reasoning and no answer.
         *
         * <p>What to do: Allow more output tokens.
         */
        public static final Kind NO_ANSWER = new Kind("no-answer");
        /**
         * A setting was respelled or dropped to suit the engine's version, or could not be.
         *
         * <p>What to do: Check that what was dropped does not matter, and update your settings to the spelling in the
         * message.
         */
        public static final Kind TRANSLATED = new Kind("translated");
        /**
         * A server that Streamgauge started, or a member of a fleet, died during the run.
         *
         * <p>What to do: Read the cause in the message, and the log that {@code server.log} names.
         */
        public static final Kind SERVER_DIED = new Kind("server-died");
        /**
         * The server ran out of KV cache, and set requests aside to start them again.
         *
         * <p>What to do: Lower the concurrency, or give the cache more memory.
         */
        public static final Kind PREEMPTIONS = new Kind("preemptions");
        /**
         * The two sides of a comparison differ in more than what is compared, or one of them is incomplete.
         *
         * <p>What to do: Measure both sides with the same workload, and with no failed requests.
         */
        public static final Kind NOT_COMPARABLE = new Kind("not-comparable");

        /**
         * What is compared was measured on different machines, which can differ by more than the change that is
         * sought.
         *
         * <p>What to do: Measure both sides on one machine.
         */
        public static final Kind DIFFERENT_HOSTS = new Kind("different-hosts");

        /**
         * Another tool measured this, and its file leaves something out or gives it in a misleading way.
         *
         * <p>What to do: Allow for what the message names, or measure it again with Streamgauge.
         */
        public static final Kind IMPORTED = new Kind("imported");

        /**
         * A profiler was on.
         *
         * <p>What to do: Do not compare these figures with those of a run that was not profiled.
         */
        public static final Kind PROFILED = new Kind("profiled");

        /**
         * A profiler did not start, did not stop or wrote nothing.
         *
         * <p>What to do: Read the cause in the message. The measured figures are not affected.
         */
        public static final Kind PROFILER_FAILED = new Kind("profiler-failed");

        /**
         * A check that follows the measurement, such as an accuracy, gave no scores.
         *
         * <p>What to do: Mend the cause in the message, and run again into the same folder.
         */
        public static final Kind EVALUATION_FAILED = new Kind("evaluation-failed");

        /**
         * The shards of a load that was sent from several machines did not start together.
         *
         * <p>What to do: Synchronise the machines' clocks, or make the run longer.
         */
        public static final Kind START_SKEW = new Kind("start-skew");

        /**
         * An {@code Observer} threw, or it or an {@code Evaluation} gave a score that the run measures itself, which
         * is left out.
         *
         * <p>What to do: Mend the observer, and start the names of your own metrics with {@code user.}.
         */
        public static final Kind OBSERVER_FAILED = new Kind("observer-failed");

        /**
         * The GPUs were busy, unknown, hardly sampled, or not those that were meant.
         *
         * <p>What to do: Run {@code streamgauge doctor}, and choose idle devices.
         */
        public static final Kind GPU = new Kind("gpu");

        /**
         * The server counted more tokens or requests than this client, so another client may have been using it. The
         * run has no server figures.
         *
         * <p>What to do: Stop the other clients.
         */
        public static final Kind OTHER_TRAFFIC = new Kind("other-traffic");

        /**
         * The server's metrics were read but gave no figures, or not all of them.
         *
         * <p>What to do: Follow the message, which often asks for each worker's page ({@code --server-metrics}) or
         * host ({@code --worker-hosts}).
         */
        public static final Kind SERVER_METRICS = new Kind("server-metrics");

        /**
         * A worker of a fleet served 30% more or fewer requests than an even share of its role, and chance does not
         * explain that.
         *
         * <p>What to do: If that is not meant, try another routing policy.
         */
        public static final Kind UNEVEN_LOAD = new Kind("uneven-load");

        /**
         * Requests waited three times as long for a fleet's prefill workers as for its decode workers, or the other
         * way round, and that wait was a tenth of their time or more.
         *
         * <p>What to do: Give the role that the message names more of the GPUs.
         */
        public static final Kind BOTTLENECK_ROLE = new Kind("bottleneck-role");

        /**
         * Anything else about the server or the settings, such as a doubtful model name or failed warm-ups. A later
         * version may give one of these a kind of its own.
         *
         * <p>What to do: Follow the message.
         */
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

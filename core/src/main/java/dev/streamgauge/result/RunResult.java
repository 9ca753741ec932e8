package dev.streamgauge.result;

import dev.streamgauge.internal.store.RunFileReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * What one run measured. Immutable. Totals, throughputs and latencies cover successful requests only, so read
 * {@link #failed} and {@link #findings} first. {@code toString} gives vLLM's table followed by the findings.
 *
 * <p>Streamgauge implements this.
 */
public interface RunResult extends Summary {
    /**
     * Reads a file written by {@link #save}, compressed or not.
     *
     * @throws IOException naming the file and the place in it
     */
    static RunResult load(Path file) throws IOException {
        return RunFileReader.read(file);
    }

    /** When the run started, by the client's wall clock. */
    Instant startedAt();

    /** From the origin of the send times until the last request ended. Warm-ups fall outside. */
    Duration duration();

    /** How many measured requests succeeded. */
    int successful();

    /** How many measured requests failed; {@link #failures} has the kinds. */
    int failed();

    /** How many measured requests were cancelled because their users gave up. They are neither successful nor failed. */
    int cancelled();

    /** Failed requests as a share of those sent, from 0 to 1; 0 if none was sent. */
    double failureRate();

    /** How many requests failed with each kind, most frequent first. */
    Map<FailureKind, Integer> failures();

    /** The total over successful requests. */
    long inputTokens();

    /** The total over successful requests. */
    long outputTokens();

    /** Successful requests per second. */
    double requestThroughput();

    /** Output tokens per second. */
    double outputThroughput();

    /** Input and output tokens per second. */
    double totalThroughput();

    /** Requests per second that met every limit. */
    double goodput(Goodput limits);

    /** The most output tokens in one second of the timeline, and never less than the mean rate. */
    long peakOutputThroughput();

    /** The most requests in flight at one instant. */
    int peakConcurrency();

    /** Requests sent per second, up to the last send; empty at an unlimited rate. */
    OptionalDouble achievedRate();

    /** Empty if no event carried a token. */
    OptionalDouble tokensPerEvent();

    /** Time to first token: from the send to the first token event. */
    Latencies ttft();

    /** Time per output token after the first, one sample a request. */
    Latencies tpot();

    /** Inter-token latency: the gaps between token events, however many tokens each carries. */
    Latencies itl();

    /** End-to-end latency: from the send to the last token event. */
    Latencies e2el();

    /** From the send to the first event of any kind. vLLM's client calls this TTFT. */
    Latencies timeToFirstEvent();

    /** From the send to the first output that is not reasoning, for the requests that reached one. */
    Latencies timeToFirstAnswer();

    /** From when a request was due to its send; no samples at an unlimited rate. */
    Latencies sendDelay();

    /** TTFT from when a request was due, which is what a user would have waited. */
    Latencies ttftFromDue();

    /** E2EL from when a request was due. */
    Latencies e2elFromDue();

    /** How many successful requests gave each finish reason, most frequent first. */
    Map<String, Integer> finishReasons();

    /**
     * Every request that was sent, failures included, in workload order. Of a run that has the finding
     * {@link Finding.Kind#SAMPLED} it is an even sample.
     */
    List<RequestResult> requests();

    /** Each second of the run, in order. */
    List<TimelineSecond> timeline();

    /** From a conversation's first send to its last reply, think times included, for those whose every turn succeeded. */
    Latencies conversationTime();

    /**
     * The figures of that turn of every conversation, counted from 1, over the whole run's duration. They have no ITL, and
     * no requests if no conversation got that far.
     */
    RunResult turn(int turn);

    /** The names of a mix's parts that sent anything; empty for any other run. */
    List<String> parts();

    /**
     * The figures of one part of a mix, over the time until its own last reply.
     *
     * @throws IllegalArgumentException unless it is one of {@link #parts}
     */
    RunResult part(String name);

    /** The figures of one server among replicas, counted from 1. Like those of a {@link #turn}, they have no ITL. */
    RunResult replica(int replica);

    /** The figures of the requests to one LoRA adapter. They have no ITL. */
    RunResult adapter(String name);

    /**
     * The figures of the period after the ramp-up and any cold start, and before the drain. Its latencies are of the
     * requests that began in it, without ITL, and its throughputs of the work that was done in it.
     *
     * @return empty if the run was too short, its load varied, or the server drifted or was overloaded
     */
    Optional<RunResult> steady();

    /** The figures of each stage of the load, in order, worked out like the {@link #steady} ones; empty if it had none. */
    List<RunResult> stages();
}

package dev.streamgauge.result;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** One measured request. A failed one keeps whatever was seen before it failed. Streamgauge implements this. */
public interface RequestResult {
    /** Its place in its workload, from 0. The turns of one conversation share that conversation's place. */
    int index();

    /** Which turn of its conversation it is, from 1; empty for a request by itself. */
    default OptionalInt turn() {
        return OptionalInt.empty();
    }

    /** The part of a mix that sent it; empty unless the run is a mix. */
    default Optional<String> part() {
        return Optional.empty();
    }

    /** Which of the endpoint's servers it went to, from 1; empty unless there are replicas. */
    default OptionalInt replica() {
        return OptionalInt.empty();
    }

    /** The LoRA adapter that it asked for, if the workload has any. */
    default Optional<String> adapter() {
        return Optional.empty();
    }

    /** What it sent as {@code X-Request-Id}; empty unless the workload has a prefix for that. */
    default Optional<String> id() {
        return Optional.empty();
    }

    /** How often it was sent again after a 429, 503 or 529. Its clock runs from the first attempt. */
    default int retries() {
        return 0;
    }

    /** The longest wait that a 429, 503 or 529 asked of it; empty if none named one. */
    default Optional<Duration> retryAfter() {
        return Optional.empty();
    }

    /** From the start of the run to the send, where this request's clock starts. */
    Duration sentAt();

    /** From the start of the run to the end of the reply, or to the failure. */
    Duration endedAt();

    /** From when it was due to when it was sent; empty at an unlimited rate. */
    Optional<Duration> sendDelay();

    /** To the first token event; empty without streaming. */
    Optional<Duration> ttft();

    /** To the first event of any kind, such as a role-only opener. */
    Optional<Duration> timeToFirstEvent();

    /** To the first text or tool call that is not reasoning. */
    Optional<Duration> timeToFirstAnswer();

    /** To the last token event, or to the end of a reply that has none; empty if the request failed. */
    Optional<Duration> e2el();

    /** (E2EL - TTFT) / (output tokens - 1); empty if the request failed or has fewer than two tokens. */
    Optional<Duration> tpot();

    /** The server's count, or else the planned one; empty if there is neither. */
    OptionalInt inputTokens();

    /** Input tokens that the server says came from its prefix cache. */
    OptionalInt cachedTokens();

    /** The server's count, unless {@link #isEstimated}. */
    int outputTokens();

    /** Whether {@link #outputTokens} is our own count, because the server gave none. */
    boolean isEstimated();

    /** How many events carried tokens. */
    int tokenEvents();

    /** As the server gave it, such as {@code length} or {@code stop}; empty if it gave none. */
    Optional<String> finishReason();

    /** The HTTP status of its reply; empty if none came, or if the result is from a release that did not keep it. */
    default OptionalInt status() {
        return OptionalInt.empty();
    }

    /** Those of the reply's headers that {@code Workload.keepResponseHeader} named, by lower-case name. */
    default Map<String, String> responseHeaders() {
        return Map.of();
    }

    /** Whether its user gave up, as {@code Workload.cancel} asks. It then neither succeeded nor failed. */
    default boolean isCancelled() {
        return false;
    }

    /** Empty if the request succeeded or was cancelled. */
    Optional<Failure> failure();

    /** Whether it counts in the run's totals and latencies. */
    default boolean isSuccessful() {
        return failure().isEmpty() && !isCancelled();
    }

    /** The reply, reasoning included; empty unless the run kept details. */
    Optional<String> text();

    /** The gaps between token events, in order; empty unless the run kept details. */
    List<Duration> gaps();
}

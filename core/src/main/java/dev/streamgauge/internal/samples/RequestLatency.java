package dev.streamgauge.internal.samples;

import java.util.List;
import java.util.stream.Stream;

/**
 * Lists the latencies of which a successful request has at most one sample, and computes each from a
 * {@link RequestRow}. ITL is not among them, because a request has many gaps.
 */
public enum RequestLatency {
    TTFT("ttft", "TTFT"),
    TPOT("tpot", "TPOT"),
    E2EL("e2el", "E2EL"),
    FIRST_EVENT("firstEvent", "time to first event"),
    FIRST_ANSWER("firstAnswer", "time to first answer"),
    SEND_DELAY("sendDelay", "send delay"),
    TTFT_FROM_DUE("ttftFromDue", "TTFT from due"),
    E2EL_FROM_DUE("e2elFromDue", "E2EL from due");

    /** The latency's key in a result file. */
    public final String key;

    public final String title;

    RequestLatency(String key, String title) {
        this.key = key;
        this.title = title;
    }

    /** Returns the title of the latency with this key, or else the key itself. */
    public static String titleOf(String key) {
        return Stream.of(values())
                .filter(latency -> latency.key.equals(key))
                .map(latency -> latency.title)
                .findFirst()
                .orElse(key);
    }

    /** Returns this latency of the request, or {@link RequestRow#ABSENT} if the request has none. */
    public long nanosOf(RequestRow row) {
        if (!row.isSuccessful() || row.isLeftOutOfLatencies) {
            return RequestRow.ABSENT;
        }
        return switch (this) {
            case TTFT -> row.sinceSent(row.firstTokenNanos);
            case TPOT -> row.tpotNanos();
            case E2EL -> row.e2elNanos();
            case FIRST_EVENT -> row.sinceSent(row.firstEventNanos);
            case FIRST_ANSWER -> row.sinceSent(row.firstAnswerNanos);
            case SEND_DELAY -> row.sendDelayNanos();
            case TTFT_FROM_DUE -> row.fromDue(row.sinceSent(row.firstTokenNanos));
            case E2EL_FROM_DUE -> row.fromDue(row.e2elNanos());
        };
    }

    public Samples samplesOf(List<RequestRow> rows) {
        return Samples.of(title, rows.stream().mapToLong(this::nanosOf));
    }
}

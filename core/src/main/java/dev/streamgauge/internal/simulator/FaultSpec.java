package dev.streamgauge.internal.simulator;

import java.util.Locale;

/**
 * Describes a failure that the simulator injects into every {@code period}th completion request. It holds the state of
 * a public {@code Fault}.
 */
public record FaultSpec(Kind kind, int status, int period) {
    public enum Kind {
        HTTP_STATUS,
        ERROR_EVENT,
        DISCONNECT,
        TRUNCATED,
        STALL,
        EMPTY,
        MALFORMED
    }

    /** Reads what {@link #toString} wrote, with or without its period. */
    static FaultSpec parse(String text) {
        String[] parts = text.split(":", -1);
        int period = parts.length == 1 ? 1 : (int) Math.min(Integer.MAX_VALUE, Long.parseLong(parts[1]));
        return Character.isDigit(text.charAt(0))
                ? new FaultSpec(Kind.HTTP_STATUS, Integer.parseInt(parts[0]), period)
                : new FaultSpec(Kind.valueOf(parts[0].toUpperCase(Locale.ROOT).replace('-', '_')), 200, period);
    }

    @Override
    public String toString() {
        String name = kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
        return (kind == Kind.HTTP_STATUS ? status : name) + ":" + period;
    }
}

package dev.streamgauge.internal.spec;

import dev.streamgauge.internal.Checks;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Holds an API key that expires, and asks the user's supplier for a new key at intervals. Event loops only read the
 * latest key, and never wait for a renewal.
 */
public final class RenewedKey {
    private static final int KEYS_REMEMBERED = 256;

    private final Supplier<String> source;
    private final Duration interval;
    private volatile List<String> recent = List.of();
    private long fetchedNanos;

    public RenewedKey(Supplier<String> source, Duration interval) {
        this.source = source;
        this.interval = interval;
    }

    /** Calls the user's code if the key is due, and throws whatever that code throws. */
    public synchronized void renewIfDue() {
        if (untilDue().isZero()) {
            long asked = System.nanoTime();
            String key =
                    Checks.apiKey(Objects.requireNonNullElse(source.get(), "").strip());
            recent = Stream.concat(Stream.of(key), recent.stream())
                    .distinct()
                    .limit(KEYS_REMEMBERED)
                    .toList();
            fetchedNanos = asked;
        }
    }

    public synchronized Duration untilDue() {
        Duration left = interval.minusNanos(System.nanoTime() - fetchedNanos);
        return recent.isEmpty() || left.isNegative() ? Duration.ZERO : left;
    }

    /**
     * Returns the recent keys, the latest first, because a server may echo a key that has since been replaced. Each
     * renewal makes a new list.
     */
    public List<String> recent() {
        return recent;
    }
}

package dev.streamgauge.load;

import dev.streamgauge.load.internal.Shard;
import dev.streamgauge.result.internal.RequestRow;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Requests made ahead of need, in order, for the loops to take. All are made before the run if they fit in a share of
 * the heap; otherwise a thread keeps the queue topped up.
 */
final class Feed {
    private static final long BUDGET_BYTES =
            Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 5);
    private static final int BYTES_PER_ENTRY = 220;

    /** A request and the row that will record it, which already has its index and due time. */
    record Entry(Outgoing request, RequestRow row) {}

    private final Supplier<Optional<Outgoing>> source;
    private final int count;
    private final Shard shard;
    private final int mostAhead;
    private final PrimitiveIterator.@Nullable OfLong dueNanos;
    private final Deque<Entry> ready = new ArrayDeque<>();
    private long bytes;
    private int made;
    private int timesEmpty;
    private boolean exhausted;
    private boolean ranOut;
    private boolean dropped;
    private @Nullable Throwable failure;

    Feed(
            Supplier<Optional<Outgoing>> source,
            int count,
            Shard shard,
            int mostAhead,
            PrimitiveIterator.@Nullable OfLong dueNanos) {
        this.source = source;
        this.count = count;
        this.shard = shard;
        this.mostAhead = mostAhead;
        this.dueNanos = dueNanos;
    }

    /** Makes requests until the queue is full. One thread at a time may do this. */
    void fill(StopSignal stop) {
        while (hasRoom(1.0)) {
            stop.check();
            // Outside the lock, which the loops need.
            Outgoing request = source.get().orElse(null);
            add(request);
        }
    }

    private synchronized void add(@Nullable Outgoing request) {
        if (request != null && !exhausted) {
            RequestRow row = new RequestRow();
            row.index = (int) shard.positionOf(made++);
            row.dueNanos = dueNanos == null ? RequestRow.ABSENT : dueNanos.nextLong();
            row.plannedInputTokens = request.plannedInputTokens();
            row.maxOutputTokens = request.maxOutputTokens();
            ready.add(new Entry(request, row));
            bytes += request.wire().length + BYTES_PER_ENTRY;
        }
        ranOut |= request == null;
        exhausted |= request == null || made == count;
    }

    private synchronized boolean hasRoom(double share) {
        return !exhausted && (ready.isEmpty() || (bytes < BUDGET_BYTES * share && ready.size() < mostAhead * share));
    }

    /** Tops the queue up until it is exhausted or closed. A fault in the dataset ends the sending, not the run. */
    void keepFilled(StopSignal stop) {
        try {
            while (!isExhausted()) {
                if (hasRoom(0.9)) {
                    fill(stop);
                }
                // Polled, so that a loop never pays for waking this thread.
                stop.sleep(Duration.ofMillis(5));
            }
        } catch (RuntimeException | Error e) {
            synchronized (this) {
                failure = stop.isRaised() ? null : e;
                exhausted = true;
            }
        }
    }

    /** The next request if it is due, or else null. */
    synchronized @Nullable Entry take(long nowNanos) {
        if (!hasDue(nowNanos)) {
            timesEmpty += ready.isEmpty() && !exhausted ? 1 : 0;
            return null;
        }
        Entry next = ready.remove();
        bytes -= next.request().wire().length + BYTES_PER_ENTRY;
        return next;
    }

    synchronized boolean hasDue(long nowNanos) {
        return !ready.isEmpty() && ready.element().row().dueNanos <= nowNanos;
    }

    /** Drops what is left, so that nothing more is sent. */
    synchronized void close() {
        dropped |= !isDrained();
        exhausted = true;
        ready.clear();
    }

    synchronized boolean isExhausted() {
        return exhausted;
    }

    /** Whether the source ended before the count, with everything that it gave sent. */
    synchronized boolean ranOut() {
        return ranOut && !dropped;
    }

    /** Whether it was closed with requests still to send. */
    synchronized boolean wasCutShort() {
        return dropped;
    }

    synchronized boolean isDrained() {
        return exhausted && ready.isEmpty();
    }

    /** The number of requests that the run will have, as far as is known. */
    synchronized int size() {
        return exhausted ? made : count;
    }

    synchronized Stream<Outgoing> waiting() {
        return ready.stream().map(Entry::request).toList().stream();
    }

    /** How often a loop had room for a request that was not made yet. */
    synchronized int timesEmpty() {
        return timesEmpty;
    }

    synchronized Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }
}

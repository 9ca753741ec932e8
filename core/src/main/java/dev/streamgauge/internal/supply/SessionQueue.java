package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.workload.WorkloadException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.PrimitiveIterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Queues the sessions that one workload will start, in a fixed order and each with its due time. A session is a single
 * request, a conversation or an agent's session. All of them are made before the run if they fit in a share of the heap
 * and take no longer to make than the run may last; otherwise a thread keeps the queue topped up. The queue gives out
 * each session when it is due, ends the sending when the duration is over, and pauses an unpaced, timed run after many
 * failures in a row.
 */
public final class SessionQueue {
    private static final long BUDGET_BYTES =
            Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 5);

    /** A trace gets a smaller budget, because it may be of any length and its requests come no faster than it says. */
    private static final long TRACE_BUDGET_BYTES = Math.min(96 << 20, BUDGET_BYTES);

    private static final int BYTES_PER_ENTRY = 300;
    private static final long MAX_SILENCE_NANOS = 1_000_000_000;
    private static final int FAILURES_BEFORE_PAUSING = 20;
    private static final long PAUSE_AFTER_FAILURES_NANOS = 100_000_000;

    /**
     * Says how many requests to send, and when.
     *
     * @param count the size of the whole load, of which the shard takes its share; empty if only the duration ends it
     * @param cap this client's concurrency cap; 0 for none
     * @param part the workload's name in a mix, or else empty
     * @param queues how many queues share the memory budget
     */
    public record Schedule(
            OptionalInt count,
            Arrivals arrivals,
            @Nullable Duration duration,
            long seed,
            Shard shard,
            int cap,
            String part,
            int queues) {
        /** The last request of a paced duration is due at its very end, and is always a little late. */
        private static final long PACED_GRACE_NANOS = 250_000_000;

        private static final int MAX_QUEUED_WITHOUT_COUNT = 4096;

        Optional<PrimitiveIterator.OfLong> dueTimes() {
            return arrivals.isDrawn()
                    ? Optional.of(
                            shard.select(arrivals.dueNanos(count.orElseThrow(), seed, duration), count.orElseThrow()))
                    : Optional.empty();
        }

        long sendUntilNanos() {
            return duration == null
                    ? Long.MAX_VALUE
                    : duration.toNanos() + (arrivals.isPaced() ? PACED_GRACE_NANOS : 0);
        }

        long maxQueued() {
            return count.isPresent() || arrivals.isPaced()
                    ? Integer.MAX_VALUE
                    : Math.max(MAX_QUEUED_WITHOUT_COUNT, 4L * cap);
        }
    }

    /** A session that is ready to start, with the row of its first request. */
    record Ready(SessionTemplate template, RequestRow row, long bytes) {}

    private final Supplier<Optional<SessionTemplate>> source;
    private final ArrivalTimer timer = new ArrivalTimer();
    private final int count;
    private final Schedule schedule;
    private final long sendUntilNanos;
    private final PrimitiveIterator.@Nullable OfLong dueNanos;
    private final Deque<Ready> ready = new ArrayDeque<>();
    /** This lock is held while a request is made. The event loops never wait for it. */
    private final Object producerLock = new Object();

    private @Nullable Thread producer;
    private long starvedSinceNanos = Long.MAX_VALUE;
    private long bytes;
    private long budgetBytes = BUDGET_BYTES;
    private int taken;
    private boolean paced;
    private int made;
    private int timesEmpty;
    private int failuresInARow;
    private long pausedUntilNanos;
    private boolean exhausted;
    private boolean ranOut;
    private boolean dropped;
    private @Nullable Throwable failure;

    public SessionQueue(Supplier<Optional<SessionTemplate>> source, Schedule schedule) {
        this.source = source;
        this.schedule = schedule;
        this.count = schedule.shard().shareOf(schedule.count().orElse(Integer.MAX_VALUE));
        this.dueNanos = schedule.dueTimes().orElse(null);
        this.sendUntilNanos = schedule.sendUntilNanos();
    }

    /** Makes requests until the queue is full. */
    public void fill(StopSignal stop) {
        while (hasRoom(1.0)) {
            stop.check();
            makeOne();
        }
    }

    /**
     * Makes the first request, and then more until the queue is full or the time limit passes. They are made on another
     * thread, so that a dataset which blocks cannot hold up the caller.
     */
    public void fillWithin(long limitNanos, StopSignal stop) {
        makeOne();
        StopSignal enough = new StopSignal();
        CompletableFuture<?> filled =
                CompletableFuture.runAsync(() -> fill(enough), work -> Threads.start("streamgauge-feed", work));
        try {
            stop.await(filled.thenApply(done -> true).completeOnTimeout(false, limitNanos, TimeUnit.NANOSECONDS));
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException thrown ? thrown : new WorkloadException(Text.reason(e), e);
        } finally {
            enough.raise();
        }
    }

    private void makeOne() {
        synchronized (producerLock) {
            if (beginMaking()) {
                try {
                    add(source.get().orElse(null));
                } catch (Throwable e) {
                    fail(e);
                    throw e;
                } finally {
                    endMaking();
                }
            }
        }
    }

    private synchronized boolean beginMaking() {
        producer = exhausted ? null : Thread.currentThread();
        return !exhausted;
    }

    private synchronized void endMaking() {
        producer = null;
    }

    /**
     * Records a failure. An exception that the dataset throws after the queue was closed is only its response to the
     * interrupt, and is ignored.
     */
    private synchronized void fail(Throwable cause) {
        if (!exhausted) {
            failure = cause;
        }
        exhausted = true;
    }

    private synchronized void add(@Nullable SessionTemplate request) {
        long recorded = request == null || schedule.arrivals().shape() != Arrivals.Shape.RECORDED
                ? RequestRow.ABSENT
                : request.recordedNanos();
        exhausted |=
                schedule.duration() != null && recorded > schedule.duration().toNanos();
        if (request != null && !exhausted) {
            RequestRow row = new RequestRow();
            row.part = schedule.part();
            row.index = (int) schedule.shard().positionOf(made++);
            row.dueNanos = dueNanos == null ? recorded : dueNanos.nextLong();
            request.plan(row);
            starvedSinceNanos = Long.MAX_VALUE;
            budgetBytes = (recorded == RequestRow.ABSENT ? BUDGET_BYTES : TRACE_BUDGET_BYTES) / schedule.queues();
            ready.add(new Ready(request, row, request.bytesHeld() + BYTES_PER_ENTRY));
            bytes += ready.getLast().bytes();
            if (row.dueNanos != RequestRow.ABSENT) {
                paced = true;
                timer.schedule(row.dueNanos);
            }
        }
        ranOut |= request == null && !exhausted;
        exhausted |= request == null || made == count;
    }

    private synchronized boolean hasRoom(double share) {
        return !exhausted
                && (ready.isEmpty() || (bytes < budgetBytes * share && ready.size() < schedule.maxQueued() * share));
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
        } catch (Throwable e) {
            // A failure of the dataset has already been recorded, and any other exception means that the run has ended.
            System.getLogger(SessionQueue.class.getName()).log(System.Logger.Level.DEBUG, "The feed has ended", e);
        }
    }

    synchronized @Nullable Ready take(long nowNanos) {
        if (!hasDue(nowNanos)) {
            if (ready.isEmpty() && !exhausted) {
                timesEmpty++;
                starvedSinceNanos = Math.min(starvedSinceNanos, nowNanos);
            }
            return null;
        }
        Ready next = ready.remove();
        bytes -= next.bytes();
        taken++;
        return next;
    }

    synchronized boolean hasDue(long nowNanos) {
        if (nowNanos >= sendUntilNanos) {
            long silence = sendUntilNanos - starvedSinceNanos;
            if (silence > Math.min(MAX_SILENCE_NANOS, sendUntilNanos / 4)) {
                fail(new WorkloadException(
                        "it gave no request for the last " + Text.time(silence) + " of the duration"));
            }
            close();
        }
        return nowNanos >= pausedUntilNanos
                && !ready.isEmpty()
                && ready.element().row().dueNanos <= nowNanos;
    }

    synchronized void ended(RequestRow row) {
        failuresInARow = row.failure == null || row.isCancelled() ? 0 : failuresInARow + 1;
        if (failuresInARow >= FAILURES_BEFORE_PAUSING
                && !schedule.arrivals().isPaced()
                && schedule.duration() != null) {
            // Only the clock ends this run, and a dead server would fill the heap with instant failures.
            pausedUntilNanos = row.endNanos + PAUSE_AFTER_FAILURES_NANOS;
        }
    }

    public Schedule schedule() {
        return schedule;
    }

    ArrivalTimer timer() {
        return timer;
    }

    long sendUntilNanos() {
        return sendUntilNanos;
    }

    /** Returns how many requests or conversations have been started. */
    public synchronized int taken() {
        return taken;
    }

    public synchronized void close() {
        dropped |= !isDrained();
        exhausted = true;
        ready.clear();
        if (producer != null) {
            producer.interrupt();
        }
    }

    public synchronized boolean isExhausted() {
        return exhausted;
    }

    /** Returns whether the source ended before the count was reached, and everything that it gave was sent. */
    public synchronized boolean ranOut() {
        return ranOut && !dropped;
    }

    /** Returns whether the requests had due times. */
    public synchronized boolean wasPaced() {
        return paced;
    }

    /** Returns whether the queue was closed with requests still to send. */
    public synchronized boolean wasCutShort() {
        return dropped;
    }

    synchronized boolean isDrained() {
        return exhausted && ready.isEmpty();
    }

    /** Returns the number of requests that the run will have, as far as is known. */
    public synchronized int size() {
        return exhausted ? made : count;
    }

    public synchronized List<RequestRow> waiting() {
        return ready.stream().map(Ready::row).toList();
    }

    synchronized int timesEmpty() {
        return timesEmpty;
    }

    synchronized Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }
}

package dev.streamgauge.internal.check;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.FailureKind;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link ReplyChecks} of one phase on a thread of its own, so that the user's code never delays an event loop. A reply joins
 * the samples once it has been checked. Any thread may add replies.
 */
public final class CheckQueue implements AutoCloseable {
    private static final long MAX_WAITING_BYTES = Runtime.getRuntime().maxMemory() / 8;
    private static final int BYTES_PER_REPLY = 1500;
    private static final long POLL_NANOS = 2_000_000;

    private final Map<String, ReplyChecks> byPart;
    private final RunAnnotations annotations;
    private final Set<Waiting> waiting = ConcurrentHashMap.newKeySet();
    private final AtomicLong waitingBytes = new AtomicLong();
    private final ExecutorService thread = Threads.single("streamgauge-checks");

    /** A reply that has not been checked yet. {@code record} adds its row to the samples. */
    private record Waiting(Exchange exchange, long bytes, Runnable record) {}

    /** {@code byPart} holds only the parts that have something to do. */
    public CheckQueue(Map<String, ReplyChecks> byPart, RunAnnotations annotations) {
        this.byPart = byPart;
        this.annotations = annotations;
    }

    public boolean needsTextOf(RequestRow row) {
        return byPart.containsKey(row.part);
    }

    /** Queues a successful reply, whose exchange has kept its answer. */
    public void add(Exchange exchange, Runnable record) {
        byte[] text = requireNonNull(exchange.answer()).escapedText();
        Waiting reply = new Waiting(
                exchange,
                BYTES_PER_REPLY + text.length + 8L * exchange.row().tokenEvents + Exchange.lengthOf(exchange.body()),
                record);
        waiting.add(reply);
        if (waitingBytes.addAndGet(reply.bytes()) > MAX_WAITING_BYTES) {
            settle(
                    reply,
                    FailureKind.CLIENT,
                    "replies came faster than they could be checked; make the checks quicker, or lower the load");
            return;
        }
        ReplyChecks checks = requireNonNull(byPart.get(exchange.row().part));
        thread.execute(() -> settle(
                reply,
                FailureKind.CHECK,
                checks.failureOf(exchange.row(), Json.unescaped(text)).orElse(null)));
    }

    /** Records a reply, unless that has been done. {@code failure} is null if the reply passed. */
    private void settle(Waiting reply, FailureKind kind, @Nullable String failure) {
        synchronized (reply) {
            if (!waiting.contains(reply)) {
                return;
            }
            if (failure != null) {
                reply.exchange().row().failure =
                        new FailureRow(kind, annotations.clean(reply.exchange().scrub(failure)));
            }
            reply.record().run();
            waitingBytes.addAndGet(-reply.bytes());
            waiting.remove(reply);
        }
    }

    /** Waits for the remaining checks. Once none has ended for {@code patience}, or the signal is raised and a moment has passed, the rest fail. */
    public void drain(Duration patience, StopSignal stop) {
        long progressNanos = System.nanoTime();
        long stopNanos = progressNanos;
        for (int before = waiting.size(); !waiting.isEmpty(); LockSupport.parkNanos(POLL_NANOS)) {
            long now = System.nanoTime();
            if (waiting.size() < before) {
                before = waiting.size();
                progressNanos = now;
            }
            if (!stop.isRaised()) {
                stopNanos = now;
            }
            if (now - progressNanos > patience.toNanos() || now - stopNanos > TimeUnit.SECONDS.toNanos(1)) {
                waiting.forEach(
                        reply -> settle(reply, FailureKind.UNFINISHED, "its checks had not ended when the run did"));
            }
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}

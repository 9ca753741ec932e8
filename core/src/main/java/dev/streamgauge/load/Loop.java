package dev.streamgauge.load;

import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.internal.FailureRow;
import dev.streamgauge.result.internal.RequestRow;
import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One event loop's share of a run: its connections, its slots under the cap, and what they measure. */
@SuppressWarnings("FutureReturnValueIgnored")
final class Loop {
    /** Reads are served between batches, so that a wave of sends does not delay the clocks of replies. */
    private static final int SENDS_PER_BATCH = 8;

    private static final int CONNECTS_AT_ONCE = 64;
    private static final int TICKS_PER_TIMEOUT_CHECK = 10;
    private static final long PAUSE_AFTER_REFUSAL_NANOS = 100_000_000;
    private static final int FAILURES_BEFORE_PAUSING = 20;
    private static final int MAX_DISTINCT_FAILURES = 1_000;

    private final Run run;
    private final RunPlan plan;
    private final EventLoop executor;
    private final int slots;
    private final Tally tally = new Tally();
    private final LoopHealth health = new LoopHealth();
    private final HeadDecoder heads = new HeadDecoder();
    private final EventParser parser = new EventParser();
    private final SharedReadBuffer readBuffer = new SharedReadBuffer();
    private final Set<Connection> connections = new LinkedHashSet<>();
    private final Deque<Connection> idle = new ArrayDeque<>();
    private final Map<FailureRow, FailureRow> failures = new HashMap<>();
    private final AtomicBoolean sendQueued = new AtomicBoolean();
    private final Runnable queuedSend = this::sendQueuedBatch;
    private final CompletableFuture<Boolean> connected = new CompletableFuture<>();
    private final CompletableFuture<Boolean> drained = new CompletableFuture<>();
    private final AtomicInteger inFlight = new AtomicInteger();
    private int sparesWanted;
    private int sparesOpening;
    private long originNanos;
    private long pausedUntilNanos;
    private int ticks;
    private int failuresInARow;
    private boolean started;
    private boolean sending;

    Loop(Run run, RunPlan plan, EventLoop executor, int slots) {
        this.run = run;
        this.plan = plan;
        this.executor = executor;
        this.slots = slots;
    }

    /** Opens connections ahead of the run. The first failure ends that; requests will then report it themselves. */
    CompletableFuture<Boolean> connect(int count) {
        executor.execute(() -> {
            sparesWanted = count;
            openSpares();
        });
        return connected;
    }

    private void openSpares() {
        while (sparesWanted > 0 && sparesOpening < CONNECTS_AT_ONCE) {
            sparesWanted--;
            sparesOpening++;
            open(null);
        }
        if (sparesOpening == 0) {
            health.prepare();
            connected.complete(true);
        }
    }

    void spareOpened(Connection connection, boolean usable) {
        sparesOpening--;
        if (usable) {
            // Oldest first: a server with a thread a connection is not yet reading the later ones.
            idle.addLast(connection);
        } else {
            sparesWanted = 0;
        }
        executor.execute(this::openSpares);
    }

    private void open(Feed.@Nullable Entry first) {
        Connection connection = new Connection(
                this,
                new ReplyReader(heads, parser, run.replyRoom, plan.keepDetails()),
                plan.connector().isTls());
        connections.add(connection);
        connection.open(plan.connector(), first);
    }

    CompletableFuture<Boolean> start(long origin) {
        executor.execute(() -> {
            originNanos = origin;
            started = true;
            health.start(nowNanos());
            sendBatch();
            scheduleTick();
        });
        return drained;
    }

    /** From any thread: something may be due. */
    void wake() {
        if (sendQueued.compareAndSet(false, true)) {
            executor.execute(queuedSend);
        }
    }

    boolean hasRoom() {
        return inFlight.get() < slots;
    }

    private void sendQueuedBatch() {
        sendQueued.set(false);
        sendBatch();
    }

    private void sendBatch() {
        send(SENDS_PER_BATCH);
    }

    private void send(int most) {
        // A send that fails at once leads back here, and another loop may wake this one before it has its origin.
        if (sending || !started || drained.isDone()) {
            return;
        }
        sending = true;
        try {
            int sent = 0;
            while (sent < most && sendNext()) {
                sent++;
            }
            if (nowNanos() >= pausedUntilNanos && plan.feed().hasDue(nowNanos())) {
                sendRestLater();
            } else if (inFlight.get() == 0 && plan.feed().isDrained()) {
                finish();
            }
        } catch (RuntimeException | Error e) {
            crashed(e);
        } finally {
            sending = false;
        }
    }

    private void sendRestLater() {
        if (!hasRoom()) {
            run.wakeLoopWithRoom();
        } else if (sendQueued.compareAndSet(false, true)) {
            // Netty runs a scheduled task after the next reads, but a submitted one before them.
            executor.schedule(queuedSend, 0, TimeUnit.NANOSECONDS);
        }
    }

    private boolean sendNext() {
        long now = nowNanos();
        if (now >= plan.sendUntilNanos()) {
            plan.feed().close();
        }
        Feed.Entry entry = hasRoom() && now >= pausedUntilNanos ? plan.feed().take(now) : null;
        if (entry == null) {
            return false;
        }
        inFlight.incrementAndGet();
        Connection connection = idle.pollFirst();
        if (connection != null) {
            connection.send(entry);
        } else {
            entry.row().sentNanos = nowNanos();
            open(entry);
        }
        return true;
    }

    void resend(Feed.Entry entry) {
        entry.row().resent = true;
        open(entry);
    }

    void ended(Connection connection, RequestRow row, boolean simulated) {
        inFlight.decrementAndGet();
        run.count(row, simulated);
        if (!connection.isClosed()) {
            idle.addFirst(connection);
        }
        failuresInARow = row.failure == null ? 0 : failuresInARow + 1;
        if (plan.isOpenEnded() && failuresInARow >= FAILURES_BEFORE_PAUSING) {
            // Only the clock ends this run, and a dead server would fill the heap with instant failures.
            pausedUntilNanos = row.endNanos + PAUSE_AFTER_REFUSAL_NANOS;
        }
        send(1);
    }

    void forget(Connection connection) {
        connections.remove(connection);
        idle.removeLastOccurrence(connection);
    }

    /** Equal failures share one object, since a bad run has them by the million. */
    FailureRow failure(FailureKind kind, String message) {
        FailureRow failure = new FailureRow(kind, plan.notes().clean(message));
        if (failures.size() < MAX_DISTINCT_FAILURES) {
            failures.putIfAbsent(failure, failure);
        }
        return failures.getOrDefault(failure, failure);
    }

    private void scheduleTick() {
        if (!drained.isDone()) {
            executor.schedule(this::tick, LoopHealth.TICK_NANOS, TimeUnit.NANOSECONDS);
        }
    }

    private void tick() {
        if (drained.isDone()) {
            return;
        }
        long now = nowNanos();
        health.tick(now);
        scheduleTick();
        if (++ticks % TICKS_PER_TIMEOUT_CHECK == 0) {
            long firstToken = plan.endpoint().firstTokenTimeout.toNanos();
            long idleLimit = plan.endpoint().idleTimeout.toNanos();
            for (Connection connection : connections.toArray(new Connection[0])) {
                connection.checkTimeouts(now, firstToken, idleLimit);
            }
        }
        sendBatch();
    }

    /** From any thread, once the feed is closed: fails what is in flight and ends this loop's share. */
    void stop(String why) {
        executor.execute(() -> {
            sparesWanted = 0;
            sending = true;
            List.copyOf(connections).forEach(connection -> connection.abandon(why));
            finish();
        });
    }

    private void finish() {
        if (!drained.isDone()) {
            health.stop(nowNanos());
            drained.complete(true);
        }
    }

    void replyLeftOpen() {
        run.replyLeftOpen();
    }

    void crashed(Throwable cause) {
        run.crashed(cause);
    }

    long nowNanos() {
        return System.nanoTime() - originNanos;
    }

    int inFlight() {
        return inFlight.get();
    }

    EventLoop executor() {
        return executor;
    }

    SharedReadBuffer readBuffer() {
        return readBuffer;
    }

    Tally tally() {
        return tally;
    }

    LoopHealth health() {
        return health;
    }
}

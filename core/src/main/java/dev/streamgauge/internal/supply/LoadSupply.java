package dev.streamgauge.internal.supply;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the requests of one workload to the event loops. It starts sessions from a {@link SessionQueue} while the
 * concurrency cap allows, and gives out their later turns as those fall due. A conversation keeps its slot from its
 * first request to its last reply. A failed request ends its session. This class also starts the threads that refill
 * the queue and pace the arrivals.
 */
public final class LoadSupply implements RequestSupply {
    private final SessionQueue queue;
    private final int cap;
    private final long runSeed;
    private final PriorityQueue<Exchange> laterTurns =
            new PriorityQueue<>(Comparator.comparingLong(turn -> turn.row().dueNanos));
    private final IdentityHashMap<RequestRow, SessionState> owners = new IdentityHashMap<>();
    private int activeSessions;
    private int activeConversations;
    private boolean closed;

    private static final class SessionState {
        final SessionTemplate.ActiveSession session;

        /** How many of the session's requests are in flight or waiting. With sub-agents there can be more than one. */
        int pending = 1;

        boolean failed;

        SessionState(SessionTemplate.ActiveSession session) {
            this.session = session;
        }
    }

    public LoadSupply(SessionQueue queue) {
        this.queue = queue;
        this.cap = queue.schedule().cap() == 0
                ? Integer.MAX_VALUE
                : queue.schedule().cap();
        this.runSeed = queue.schedule().seed();
    }

    @Override
    public synchronized @Nullable Exchange take(long nowNanos) {
        if (hasLaterTurnDue(nowNanos)) {
            return laterTurns.remove();
        }
        SessionQueue.Ready next = activeSessions < cap ? queue.take(nowNanos) : null;
        if (next == null) {
            return null;
        }
        SessionTemplate.ActiveSession session = next.template().begin(next.row(), runSeed);
        activeSessions++;
        if (next.row().turns > 0) {
            next.row().conversationsAtStart = ++activeConversations;
        }
        owners.put(next.row(), new SessionState(session));
        return session.first();
    }

    @Override
    public synchronized boolean hasDue(long nowNanos) {
        // The queue is asked even when the cap is reached, because that is how it learns that its duration has ended.
        return hasLaterTurnDue(nowNanos) || (queue.hasDue(nowNanos) && activeSessions < cap);
    }

    private boolean hasLaterTurnDue(long nowNanos) {
        if (nowNanos >= queue.sendUntilNanos()) {
            dropLaterTurns();
        }
        return !laterTurns.isEmpty() && laterTurns.element().row().dueNanos <= nowNanos;
    }

    @Override
    public synchronized void ended(RequestRow row) {
        queue.ended(row);
        SessionState owner = requireNonNull(owners.remove(row));
        owner.pending--;
        owner.failed |= row.failure != null;
        if (owner.failed && owner.pending > 0) {
            int waiting = laterTurns.size();
            laterTurns.removeIf(turn -> owners.remove(turn.row(), owner));
            owner.pending -= waiting - laterTurns.size();
        }
        if (!owner.failed && !closed) {
            for (Exchange turn : owner.session.after(row)) {
                owner.pending++;
                owners.put(turn.row(), owner);
                laterTurns.add(turn);
                if (turn.row().dueNanos > row.endNanos) {
                    queue.timer().schedule(turn.row().dueNanos);
                }
            }
        }
        if (owner.pending == 0) {
            activeSessions--;
            if (row.turns > 0) {
                activeConversations--;
            }
        }
    }

    @Override
    public synchronized boolean isDrained() {
        return queue.isDrained() && (closed || activeSessions == 0);
    }

    @Override
    public synchronized void close() {
        dropLaterTurns();
        queue.close();
    }

    private void dropLaterTurns() {
        closed = true;
        laterTurns.clear();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void startBackgroundThreads(
            CompletableFuture<Long> origin, Runnable wake, @Nullable ScheduledExecutorService timer, StopSignal stop) {
        Threads.start("streamgauge-feed", () -> queue.keepFilled(stop));
        if (timer == null) {
            Threads.start("streamgauge-pacer", () -> queue.timer().run(origin.join(), wake, stop));
        } else {
            origin.thenAccept(nanos -> queue.timer().runOn(timer, nanos, wake));
        }
    }

    @Override
    public int timesEmpty() {
        return queue.timesEmpty();
    }

    @Override
    public Optional<Throwable> failure() {
        return queue.failure();
    }
}

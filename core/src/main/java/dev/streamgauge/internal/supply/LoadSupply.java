package dev.streamgauge.internal.supply;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Supplies one workload: starts what its feed gives while there is room under the cap, and sends later turns as they fall
 * due. A conversation keeps its slot from its first request to its last reply.
 */
public final class LoadSupply implements RequestSupply {
    private final SessionQueue feed;
    private final int cap;
    private final long runSeed;
    private final PriorityQueue<Exchange> laterTurns =
            new PriorityQueue<>(Comparator.comparingLong(turn -> turn.row().dueNanos));
    private final IdentityHashMap<RequestRow, Active> owners = new IdentityHashMap<>();
    private int active;
    private int activeConversations;
    private boolean closed;

    private static final class Active {
        final SessionTemplate.ActiveSession talk;

        /** Its requests that are in flight or waiting. Sub-agents make that more than one. */
        int pending = 1;

        boolean failed;

        Active(SessionTemplate.ActiveSession talk) {
            this.talk = talk;
        }
    }

    public LoadSupply(SessionQueue feed) {
        this.feed = feed;
        this.cap =
                feed.schedule().cap() == 0 ? Integer.MAX_VALUE : feed.schedule().cap();
        this.runSeed = feed.schedule().seed();
    }

    @Override
    public synchronized @Nullable Exchange take(long nowNanos) {
        if (hasLaterTurnDue(nowNanos)) {
            return laterTurns.remove();
        }
        SessionQueue.Ready next = active < cap ? feed.take(nowNanos) : null;
        if (next == null) {
            return null;
        }
        SessionTemplate.ActiveSession talk = next.outgoing().begin(next.row(), runSeed);
        active++;
        if (next.row().turns > 0) {
            next.row().conversationsAtStart = ++activeConversations;
        }
        owners.put(next.row(), new Active(talk));
        return talk.first();
    }

    @Override
    public synchronized boolean hasDue(long nowNanos) {
        // The feed is asked even when the cap is full, since that is how it learns that its duration has ended.
        return hasLaterTurnDue(nowNanos) || (feed.hasDue(nowNanos) && active < cap);
    }

    private boolean hasLaterTurnDue(long nowNanos) {
        if (nowNanos >= feed.sendUntilNanos()) {
            dropLaterTurns();
        }
        return !laterTurns.isEmpty() && laterTurns.element().row().dueNanos <= nowNanos;
    }

    @Override
    public synchronized void ended(RequestRow row) {
        feed.ended(row);
        Active owner = requireNonNull(owners.remove(row));
        owner.pending--;
        owner.failed |= row.failure != null;
        if (owner.failed && owner.pending > 0) {
            int waiting = laterTurns.size();
            laterTurns.removeIf(turn -> owners.remove(turn.row(), owner));
            owner.pending -= waiting - laterTurns.size();
        }
        for (Exchange turn : owner.failed || closed ? List.<Exchange>of() : owner.talk.after(row)) {
            owner.pending++;
            owners.put(turn.row(), owner);
            laterTurns.add(turn);
            if (turn.row().dueNanos > row.endNanos) {
                feed.alarms().set(turn.row().dueNanos);
            }
        }
        if (owner.pending == 0) {
            active--;
            activeConversations -= row.turns > 0 ? 1 : 0;
        }
    }

    @Override
    public synchronized boolean isDrained() {
        return feed.isDrained() && (closed || active == 0);
    }

    @Override
    public synchronized void close() {
        dropLaterTurns();
        feed.close();
    }

    private void dropLaterTurns() {
        closed = true;
        laterTurns.clear();
    }

    @Override
    public void startHelpers(CompletableFuture<Long> origin, Runnable wake, StopSignal stop) {
        Threads.start("streamgauge-feed", () -> feed.keepFilled(stop));
        Threads.start("streamgauge-pacer", () -> feed.alarms().ring(origin.join(), wake, stop));
    }

    @Override
    public int timesEmpty() {
        return feed.timesEmpty();
    }

    @Override
    public Optional<Throwable> failure() {
        return feed.failure();
    }
}

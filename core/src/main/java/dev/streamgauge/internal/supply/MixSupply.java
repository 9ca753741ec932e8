package dev.streamgauge.internal.supply;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the requests of a mix of workloads to the event loops. The workloads take turns, so that a backlog in one
 * does not delay the others.
 */
public final class MixSupply implements RequestSupply {
    private final Map<String, RequestSupply> byName;
    private final List<RequestSupply> parts;
    private final AtomicInteger turn = new AtomicInteger();

    public MixSupply(Map<String, RequestSupply> byName) {
        this.byName = byName;
        this.parts = List.copyOf(byName.values());
    }

    @Override
    public @Nullable Exchange take(long nowNanos) {
        int first = turn.getAndIncrement();
        Exchange next = null;
        for (int i = 0; next == null && i < parts.size(); i++) {
            next = parts.get(Math.floorMod(first + i, parts.size())).take(nowNanos);
        }
        return next;
    }

    @Override
    public boolean hasDue(long nowNanos) {
        boolean any = false;
        for (int i = 0; !any && i < parts.size(); i++) {
            any = parts.get(i).hasDue(nowNanos);
        }
        return any;
    }

    @Override
    public void ended(RequestRow row) {
        requireNonNull(byName.get(row.part)).ended(row);
    }

    @Override
    public boolean isDrained() {
        return parts.stream().allMatch(RequestSupply::isDrained);
    }

    @Override
    public void close() {
        parts.forEach(RequestSupply::close);
    }

    @Override
    public void startBackgroundThreads(
            CompletableFuture<Long> origin, Runnable wake, @Nullable ScheduledExecutorService timer, StopSignal stop) {
        parts.forEach(part -> part.startBackgroundThreads(origin, wake, timer, stop));
    }

    @Override
    public int timesEmpty() {
        return parts.stream().mapToInt(RequestSupply::timesEmpty).sum();
    }

    @Override
    public Optional<Throwable> failure() {
        return parts.stream().flatMap(part -> part.failure().stream()).findFirst();
    }
}

package dev.streamgauge.internal.supply;

import static dev.streamgauge.internal.plan.WorkloadSettings.WITHOUT_REPEATS;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.result.Finding;
import dev.streamgauge.workload.WorkloadException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Draws a run's requests from its {@link RequestFactory}, warm-ups first, and starts the dataset over if it runs out.
 * It picks out this shard's share of the requests, and warns if repeated prompts were sent.
 */
public final class RequestSource {
    /** A dataset this small is replayed from memory; a larger one is read again. */
    private static final long MAX_CACHED_BYTES = 16 << 20;

    private final WorkloadPart workload;
    private final RequestFactory factory;
    private final long seed;
    private final List<SessionTemplate> cached = new ArrayList<>();
    private final AtomicLong firstPassSize = new AtomicLong();
    private final AtomicLong repeats = new AtomicLong();
    private Iterator<? extends SessionTemplate> requests;
    private long firstPassBytes;
    private long drawn;

    public RequestSource(WorkloadPart workload, long seed, RequestFactory factory, boolean reportsFindings) {
        this.workload = workload;
        this.seed = seed;
        this.factory = factory;
        this.requests = factory.pass(seed, reportsFindings);
        if (!requests.hasNext()) {
            throw new WorkloadException("The dataset (" + workload.dataset().description() + ") gave no requests"
                    + (workload.maxModelLen() > 0 ? " that fit a context of " + workload.maxModelLen() : "")
                    + "; it needs at least one");
        }
    }

    /**
     * Returns one shard's requests from the position {@code start} on. The other shards' requests are made too, because
     * each request depends on those before it.
     */
    public Supplier<Optional<SessionTemplate>> from(long start, Shard shard) {
        AtomicLong given = new AtomicLong();
        return () -> {
            long wanted = start + shard.positionOf(given.getAndIncrement());
            while (drawn < wanted) {
                next();
            }
            return next();
        };
    }

    private Optional<SessionTemplate> next() {
        drawn++;
        if (repeats.get() == 0 && requests.hasNext()) {
            SessionTemplate next = requests.next();
            firstPassSize.incrementAndGet();
            firstPassBytes += next.bytesHeld();
            if (firstPassBytes <= MAX_CACHED_BYTES) {
                cached.add(next);
            } else {
                cached.clear();
            }
            return Optional.of(next);
        }
        if (workload.get(WITHOUT_REPEATS)) {
            return Optional.empty();
        }
        long repeat = repeats.getAndIncrement();
        if (!cached.isEmpty()) {
            return Optional.of(cached.get((int) (repeat % cached.size())));
        }
        if (!requests.hasNext()) {
            requests = factory.pass(seed, false);
        }
        return Optional.of(requests.next());
    }

    /**
     * Warns if prompts were repeated. Requests are made in advance, so only the number sent shows whether a repeat
     * reached the server.
     */
    public Optional<Finding> repeatsAmong(long sent) {
        String message = "The dataset has "
                + Text.count(firstPassSize.get(), "usable " + workload.dataset().session().noun)
                + " and the run sent " + Text.count(sent)
                + ", so prompts were repeated. A prefix cache makes those faster.";
        boolean repeated = repeats.get() > 0 && sent > firstPassSize.get();
        return repeated ? Optional.of(Finding.warning(Finding.Kind.REPEATED_PROMPTS, message)) : Optional.empty();
    }
}

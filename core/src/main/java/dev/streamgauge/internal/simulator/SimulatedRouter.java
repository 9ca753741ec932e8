package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.metric.Role;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the simulator's workers for each request, and serves the routes that list them. It has three policies, to which it maps a real router's
 * names: to take turns, to take the least loaded worker, and to follow the prefix cache.
 */
final class SimulatedRouter {
    /** A worker that has less of a prompt than this share in its cache is no better than any other. */
    private static final double MIN_CACHED_SHARE = 0.3;

    private static final Pattern WORKER_PAGE = Pattern.compile("GET /workers/([1-9]\\d{0,2})/metrics");

    private final boolean isFleet;
    private final List<SimulatedWorker> workers;
    private final List<SimulatedWorker> takingPrompts;
    private final List<SimulatedWorker> decoding;
    private final boolean followsCache;
    private final boolean takesTurns;
    private long requests;

    /** The policy is null for a single server, which lists no workers. */
    SimulatedRouter(List<SimulatedWorker> workers, @Nullable String policy) {
        this.isFleet = policy != null;
        this.workers = workers;
        this.takingPrompts =
                workers.stream().filter(worker -> worker.role != Role.DECODE).toList();
        this.decoding =
                workers.stream().filter(worker -> worker.role == Role.DECODE).toList();
        this.followsCache = policy != null && policy.matches(".*(cache|kv|hash|sticky).*");
        this.takesTurns = policy == null || policy.matches("round.robin|random");
    }

    /** Returns the worker that reads a new request's prompt. */
    SimulatedWorker choose(IOSupplier<int[]> tokensOfPrompt) throws IOException {
        requests++;
        if (followsCache && takingPrompts.size() > 1) {
            int[] prompt = tokensOfPrompt.get();
            ToIntFunction<SimulatedWorker> cached =
                    worker -> worker.cache == null ? 0 : worker.cache.tokensHeldOf(prompt);
            SimulatedWorker best = Collections.max(takingPrompts, Comparator.comparingInt(cached));
            if (cached.applyAsInt(best) > MIN_CACHED_SHARE * prompt.length) {
                return best;
            }
        }
        return next(takingPrompts, requests);
    }

    /** Workers with the same load take turns. */
    private SimulatedWorker next(List<SimulatedWorker> alike, long turn) {
        SimulatedWorker chosen = alike.get((int) (turn % alike.size()));
        for (int i = 1; i < alike.size() && !takesTurns; i++) {
            SimulatedWorker other = alike.get((int) ((turn + i) % alike.size()));
            chosen = other.load() < chosen.load() ? other : chosen;
        }
        return chosen;
    }

    /** Has the worker begin a reply. {@code generator} makes the reply, and is given what to call when that has ended. */
    Generation serve(
            SimulatedWorker first, ParsedRequest request, Function<Consumer<Generation>, Generation> generator) {
        if (first.role == Role.WORKER) {
            Generation whole = generator.apply(ended -> first.metrics.answered(
                    request, request.outputTokens(), ended.queueNanos(), ended.prefillNanos(), ended.decodeNanos()));
            first.engine.accept(whole);
            return whole;
        }
        long turn = requests;
        HandedOverReply reply = new HandedOverReply(request, first, () -> next(decoding, turn), generator);
        first.engine.accept(reply.prefill());
        return reply.generation;
    }

    /** Returns the metrics page at this method and path, if there is one. A real router has no page of all its workers either. */
    Optional<String> metricsPage(String route) {
        if (!isFleet) {
            return route.equals("GET /metrics")
                    ? Optional.of(workers.get(0).metrics.page())
                    : Optional.empty();
        }
        return Text.found(WORKER_PAGE, route).stream()
                .flatMap(number -> workers.stream().skip(Integer.parseInt(number) - 1L))
                .findFirst()
                .map(worker -> worker.metrics.page());
    }

    /** Returns the list of workers in vllm-router's format, or empty if the simulator is a single server. */
    Optional<String> listing(String host) {
        if (!isFleet) {
            return Optional.empty();
        }
        List<?> listed = IntStream.range(0, workers.size())
                .mapToObj(i -> Json.object()
                        .with("url", "http://" + host + "/workers/" + (i + 1))
                        .with(
                                "worker_type",
                                workers.get(i).role == Role.WORKER
                                        ? "regular"
                                        : workers.get(i).role.toString())
                        .with("is_healthy", true))
                .toList();
        return Optional.of(Json.toText(Map.of("workers", listed)));
    }
}

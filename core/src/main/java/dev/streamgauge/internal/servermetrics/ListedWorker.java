package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.metric.Role;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One worker in the list that vllm-router and sglang-router give of theirs. */
public record ListedWorker(String url, Role role, boolean isHealthy) {
    public static final String ROUTE = "/workers";

    private static final int MAX_WORKERS = 256;

    /** Reads the JSON of {@link #ROUTE}. A worker with several data-parallel ranks is listed once for each, and is returned once. */
    public static List<ListedWorker> in(@Nullable Object json) {
        Map<String, ListedWorker> byUrl = new TreeMap<>();
        for (Object entry : Json.listAt(json, "workers")) {
            if (Json.at(entry, "url") instanceof String listed
                    && listed.matches("https?://[\\w.:\\[\\]/-]{1,200}(@\\d+)?")) {
                String url = listed.replaceFirst("/?(@\\d+)?$", "");
                Role role = Stream.of(Role.PREFILL, Role.DECODE)
                        .filter(each -> each.toString().equals(Json.at(entry, "worker_type")))
                        .findFirst()
                        .orElse(Role.WORKER);
                byUrl.putIfAbsent(url, new ListedWorker(url, role, Objects.equals(Json.at(entry, "is_healthy"), true)));
            }
        }
        return byUrl.values().stream()
                .sorted(Comparator.comparing(ListedWorker::role))
                .limit(MAX_WORKERS)
                .toList();
    }
}

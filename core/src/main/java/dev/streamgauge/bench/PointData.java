package dev.streamgauge.bench;

import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Point}. */
record PointData(
        String benchmark,
        Map<String, String> params,
        List<List<RunResult>> forks,
        @Nullable String whyUnfinished) implements Point {
    static String nameOf(String benchmark, Map<String, String> params) {
        return benchmark
                + (params.isEmpty()
                        ? ""
                        : params.entrySet().stream().map(Object::toString).collect(Collectors.joining(", ", "[", "]")));
    }

    static Stream<RunResult> runsOf(Point point) {
        return point.forks().stream().flatMap(List::stream);
    }

    @Override
    public String name() {
        return nameOf(benchmark, params);
    }

    @Override
    public Optional<String> failure() {
        return Optional.ofNullable(whyUnfinished)
                .or(() -> runsOf(this)
                        .filter(run -> !run.isComplete())
                        .findFirst()
                        .map(run -> "a run is incomplete"));
    }

    @Override
    public boolean isClean() {
        return failure().isEmpty() && runsOf(this).allMatch(run -> run.failed() == 0);
    }

    @Override
    public Optional<Estimate> estimate(Metric metric) {
        return Estimate.of(
                metric,
                forks.stream()
                        .map(fork -> fork.stream()
                                .filter(RunResult::isComplete)
                                .flatMapToDouble(run -> run.scores().get(metric).stream())
                                .toArray())
                        .toList());
    }

    @Override
    public String toString() {
        return name();
    }
}

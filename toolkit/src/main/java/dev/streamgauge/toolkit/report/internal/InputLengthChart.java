package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Chart.Mark;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Draws the median TTFT against the length of the input, whether that varies within a run or from one point to the next. */
final class InputLengthChart {
    private static final int MAX_BINS = 20;
    private static final int MIN_REQUESTS_IN_A_BIN = 5;
    private static final int MAX_CURVES = 8;

    /** Lengths that differ by less than this factor are one length, give or take the tokenizer. */
    private static final double MIN_SPREAD = 1.25;

    private InputLengthChart() {}

    static Optional<Chart> of(List<ReportPoint> points) {
        Function<ReportPoint, List<String>> traits = point -> List.of(point.series, point.load, point.value("model"));
        List<Integer> varying = IntStream.range(0, 3)
                .filter(i -> i == 0
                        || points.stream()
                                        .map(point -> traits.apply(point).get(i))
                                        .distinct()
                                        .count()
                                > 1)
                .boxed()
                .toList();
        List<Chart.Series> curves = points.stream()
                .collect(Copies.groupedBy(
                        point -> ReportPoint.joined(Text.join(", ", varying, traits.apply(point)::get))))
                .entrySet()
                .stream()
                .map(alike -> new Chart.Series(
                        alike.getKey(),
                        alike.getValue().stream()
                                .flatMap(point -> marksOf(point).stream())
                                .sorted(Comparator.comparingDouble(Mark::x))
                                .toList()))
                .filter(curve -> !curve.marks().isEmpty()
                        && curve.marks().get(curve.marks().size() - 1).x()
                                > MIN_SPREAD * curve.marks().get(0).x())
                .limit(MAX_CURVES)
                .toList();
        return curves.isEmpty()
                ? Optional.empty()
                : Optional.of(new Chart(
                        "TTFT against input length",
                        "",
                        Chart.Kind.CURVES,
                        "Input length (tok)",
                        "TTFT median (ms)",
                        curves));
    }

    /** Sorts a point's requests into bins of equal size. Requests of one length are never parted. */
    private static List<Mark> marksOf(ReportPoint point) {
        List<RequestResult> requests = point.data.runs().stream()
                .flatMap(run -> run.requests().stream())
                .filter(request -> request.isSuccessful()
                        && request.ttft().isPresent()
                        && request.inputTokens().isPresent())
                .sorted(Comparator.comparingInt(InputLengthChart::lengthOf))
                .toList();
        int size = Math.max(MIN_REQUESTS_IN_A_BIN, requests.size() / MAX_BINS);
        if (!requests.isEmpty()
                && lengthOf(requests.get(requests.size() - 1)) <= MIN_SPREAD * lengthOf(requests.get(0))) {
            size = requests.size();
        }
        List<Mark> marks = new ArrayList<>();
        int start = 0;
        for (int end = 1; end <= requests.size(); end++) {
            boolean isFull = end - start >= size
                    && requests.size() - end >= MIN_REQUESTS_IN_A_BIN
                    && lengthOf(requests.get(end)) > lengthOf(requests.get(end - 1));
            if (isFull || end == requests.size()) {
                marks.add(markOf(requests.subList(start, end), point));
                start = end;
            }
        }
        return marks;
    }

    private static Mark markOf(List<RequestResult> bin, ReportPoint point) {
        long[] nanos = bin.stream()
                .mapToLong(request -> request.ttft().orElseThrow().toNanos())
                .sorted()
                .toArray();
        double medianMillis = (nanos[(nanos.length - 1) / 2] + nanos[nanos.length / 2]) / 2e6;
        return new Mark(
                lengthOf(bin.get(bin.size() / 2)),
                medianMillis,
                "",
                point.description() + ", " + Text.count(bin.size(), "request"));
    }

    private static int lengthOf(RequestResult request) {
        return request.inputTokens().orElseThrow();
    }
}

package dev.streamgauge.internal.compare;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Marks the runs that a sweep took from its folder, so that a verdict can say how old they are. The mark is never stored. */
public final class ReusedRuns {
    private static final String DATE_KEY = "reused.measuredAt";
    private static final DateTimeFormatter DATE =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private ReusedRuns() {}

    public static Summary mark(Summary run, Instant measuredAt) {
        Map<String, String> mark = Map.of(DATE_KEY, DATE.format(measuredAt));
        return run instanceof MeasuredRun measured
                ? measured.marked(mark)
                : Summaries.plus(run, mark, Map.of(), List.of());
    }

    /** Marks the runs that began before the command did, in results that were read back from a folder. */
    public static Point markOlder(Point point, Instant commandStart) {
        UnaryOperator<Summary> marked =
                run -> run instanceof RunResult measured && measured.startedAt().isBefore(commandStart)
                        ? mark(run, measured.startedAt())
                        : run;
        List<List<Summary>> forks = point.forks().stream()
                .map(fork -> fork.stream().map(marked).toList())
                .toList();
        return new PointData(
                point.benchmark(), point.params(), forks, ((PointData) point).unfinished(), point.profiles());
    }

    /** Returns words to follow a point's name, or an empty string if all of its runs are new. */
    public static String remark(Point point) {
        List<String> dates = PointData.runsOf(point)
                .flatMap(run -> Stream.ofNullable(run.metadata().get(DATE_KEY)))
                .toList();
        String share = dates.size() < PointData.runsOf(point).count() ? "partly " : "";
        return dates.isEmpty() ? "" : " (" + share + "reused from " + Collections.min(dates) + ")";
    }
}

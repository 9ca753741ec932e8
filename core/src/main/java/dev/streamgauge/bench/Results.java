package dev.streamgauge.bench;

import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.compare.ResultsData;
import dev.streamgauge.internal.folder.BaselineFile;
import dev.streamgauge.internal.folder.RunCache;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.sweep.RunStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Every point of a sweep. Immutable. {@code toString} gives the table. Streamgauge implements this. */
public interface Results {
    /**
     * Reads the folder of an earlier sweep, or a recorded baseline's file. The samples of a sweep that would fill the heap stay on disk,
     * and are read when they are asked for.
     *
     * @throws IOException naming the file and the place in it
     */
    static Results load(Path folder) throws IOException {
        return BaselineFile.recognizes(folder)
                ? of(BaselineFile.read(folder))
                : RunStore.load(
                        folder, SweepIndex.entries(SweepIndex.open(folder.resolve(SweepIndex.NAME))), new RunCache());
    }

    /** Gathers points, such as some chosen from several sweeps. */
    static Results of(List<Point> points) {
        return new ResultsData(List.copyOf(points), ResultsData.DEFAULT_METRICS);
    }

    /** Every point, those that failed or were skipped included. */
    List<Point> points();

    /**
     * Returns the same points with each run cut to its steady state, for a frontier, a report or a gate. A point counts as failed if any of
     * its runs had no steady state.
     */
    default Results steady() {
        return of(points().stream().map(PointData::steadyOf).toList());
    }

    /** Finds a point by its full name. */
    default Optional<Point> find(String name) {
        return points().stream().filter(point -> point.name().equals(name)).findFirst();
    }

    /**
     * The one point that has all of these parameters or benchmark names: {@code point("tritonGemm=true", "concurrency=4")}.
     *
     * @throws IllegalArgumentException if there are more, or none
     */
    Point point(String... labels);
}

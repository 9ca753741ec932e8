package dev.streamgauge.internal.sweep;

import static dev.streamgauge.internal.plan.ClientSettings.SLO;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.judge.Criteria;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.Counts.Slot;
import dev.streamgauge.server.LaunchException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Measures the points of a grid, a gate, a search or a tuning, and keeps their folder locked until it is closed. It
 * runs the grid loop itself, gives undecided points more runs within their budget, and then takes their profiles; a
 * search and the tuner call {@link #measure} from loops of their own. A run that the folder already holds is taken from
 * there, so an interrupted loop resumes by asking for the same points again. Consecutive points share a server if they
 * can, and after an interrupt nothing more is measured.
 */
public final class Experiment implements AutoCloseable {
    private final RunStore store;
    private final ProgressLines progress;
    private final IterationRunner runner;
    private final Set<SweepPoint> points = new LinkedHashSet<>();
    private final Map<Object, Map<String, String>> environmentByServer = new HashMap<>();
    private boolean hasMoreToDo;
    private boolean isGrid;
    private boolean hasEnded;
    private boolean isUnderWay;

    /** Locks the folder until it is closed. */
    public Experiment(SweepFolder folder, ProgressLines progress) {
        this.store = new RunStore(folder, points);
        this.progress = progress;
        this.runner = new IterationRunner(store, progress, points);
    }

    /** For points that differ only in how hard they load one server, which then needs no warm-up after its first. */
    public void warmEachServerOnce() {
        runner.warmsEachPoint = false;
    }

    /** Whether it resumes a sweep that the folder holds, or reuses a finished one. */
    public boolean reusesFolder() {
        return store.reusesFolder();
    }

    /** Leaves the sweep unfinished when this is closed, so that the next one in its folder resumes it. */
    public void leaveUnfinished() {
        hasMoreToDo = true;
    }

    /** Measures the grid, and then gives each undecided point more runs, a round at a time, until it is decided or its budget is spent. */
    void measureUntilDecided(List<SweepPoint> grid, Criteria criteria) throws IOException {
        List<SweepPoint> open = new ArrayList<>(
                SweepPoint.byServer(grid).stream().flatMap(List::stream).toList());
        open.removeIf(point -> !point.canBeExtended()
                || (criteria.gate() == null && point.subject.judging().get(SLO).isEmpty()));
        open.stream().map(SweepPoint::announceBudget).distinct().forEach(progress.output);
        measureGrid(grid);
        while (!open.isEmpty() && !Thread.currentThread().isInterrupted()) {
            List<Point> all = grid.stream().map(SweepPoint::result).toList();
            for (SweepPoint point : List.copyOf(open)) {
                Counts more =
                        point.unfinished == null && !Thread.currentThread().isInterrupted()
                                ? point.extended(criteria.remedyFor(point.result(), all))
                                        .orElse(null)
                                : null;
                if (more == null) {
                    open.remove(point);
                } else {
                    progress.undecided(point);
                    measure(point, more.forks(), more.iterations());
                }
            }
        }
    }

    /** Measures each point as often as it declares. Forks are the outer loop, so that a drifting machine favours no point. */
    private void measureGrid(List<SweepPoint> grid) throws IOException {
        addAll(grid);
        List<SweepPoint> ordered =
                SweepPoint.byServer(grid).stream().flatMap(List::stream).toList();
        int maxForks = grid.stream()
                .mapToInt(point -> point.declaredCounts().forks())
                .max()
                .orElse(0);
        for (int fork = 1; fork <= maxForks; fork++) {
            for (SweepPoint point : ordered) {
                measure(
                        point,
                        Math.min(fork, point.declaredCounts().forks()),
                        point.declaredCounts().iterations());
            }
        }
    }

    /** Lists all the points in the folder's index from the start, and checks their stored runs before any server starts. */
    private void addAll(List<SweepPoint> grid) throws IOException {
        grid.forEach(point -> point.planAtLeast(
                point.declaredCounts().forks(), point.declaredCounts().iterations()));
        points.addAll(grid);
        isGrid = true;
        for (List<SweepPoint> sharing : SweepPoint.byServer(grid)) {
            try {
                for (SweepPoint point : sharing) {
                    restore(point);
                }
            } catch (LaunchException e) {
                // A sweep's other servers may well be installed, but a program that is missing is the caller's mistake.
                if (sharing.get(0).subject.launcher().isEmpty()) {
                    throw e;
                }
                sharing.forEach(point -> runner.fail(point, e));
            }
        }
        begin();
        progress.resumed(grid);
    }

    /** Gives the point at least so many forks and iterations, from the folder or by measuring, and returns all of its runs. */
    public Point measure(SweepPoint point, int forks, int iterations) {
        if (point.planAtLeast(forks, iterations)) {
            takeStoredRuns(point);
        }
        for (Slot slot : new Counts(forks, 0, iterations).slots().toList()) {
            if (!point.runs.containsKey(slot)
                    && point.unfinished == null
                    && !Thread.currentThread().isInterrupted()) {
                runner.run(point, slot);
            }
        }
        return point.result();
    }

    private void takeStoredRuns(SweepPoint point) {
        try {
            if (points.add(point)) {
                restore(point);
            } else {
                store.restoreRuns(point, progress);
            }
            if (isUnderWay) {
                store.saveIndex();
            } else {
                begin();
            }
        } catch (IOException e) {
            // A disk that fills must not cost the answer that the runs so far can give.
            if (points.stream().allMatch(each -> each.runs.isEmpty())) {
                throw unusableFolder(e);
            }
            progress.saveFailed(e);
        }
    }

    private void restore(SweepPoint point) throws IOException {
        if (store.keepsRuns()) {
            Measurable subject = point.subject;
            Map<String, String> environment =
                    environmentByServer.computeIfAbsent(subject.serverKey(), key -> subject.environment());
            store.restore(point, environment, progress);
        }
    }

    private void begin() throws IOException {
        store.begin(progress);
        isUnderWay = true;
    }

    /** Whether the last of so many runs has been measured or stored. The engine is not asked anything to find that out. */
    public boolean holds(SweepPoint point, int forks, int iterations) {
        Slot last = new Slot(forks, iterations);
        return point.runs.containsKey(last) || store.hasFile(point, last);
    }

    /** Ends the measuring, and then gives each point that finished one more run under each profiler. */
    void profile(List<ProfilerSpec> profilers) {
        endMeasuring();
        Profiles.take(List.copyOf(points), profilers, store, progress);
    }

    /** Every point that has been asked for. */
    public Results results() {
        return Results.of(points.stream().map(SweepPoint::result).toList());
    }

    private void endMeasuring() {
        runner.stop();
        if (isUnderWay && !hasEnded) {
            hasEnded = true;
            progress.finished(store.keptEarlierIndex());
        }
    }

    /** A search and a tuner expect some of their points to fail, but a grid with a failed point or check has something left to measure. */
    private boolean isFinished() {
        boolean lacksSomething = isGrid
                && points.stream()
                        .anyMatch(point -> !point.isSkipped()
                                && (point.unfinished != null
                                        || !Judge.failedChecksOf(point.result()).isEmpty()));
        return !hasMoreToDo && !lacksSomething && !Thread.currentThread().isInterrupted();
    }

    @Override
    public void close() {
        try (store) {
            endMeasuring();
            if (isUnderWay && isFinished()) {
                runner.saving(store::end);
            }
        }
    }

    static IllegalArgumentException unusableFolder(IOException cause) {
        return new IllegalArgumentException(
                "The output folder cannot be used: " + Text.reason(cause)
                        + ". Put that right, or choose another folder",
                cause);
    }
}

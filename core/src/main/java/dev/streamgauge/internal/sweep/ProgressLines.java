package dev.streamgauge.internal.sweep;

import dev.streamgauge.bench.Profile;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.scenario.Counts.Slot;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Prints an experiment's progress as JMH does: a line for each step and, for a grid, an estimate of the time that is left. */
public class ProgressLines {
    private final Metric shownMetric;
    final Consumer<String> output;
    private final long startNanos = System.nanoTime();

    /** Empty unless all the points are known from the start. */
    private List<SweepPoint> points = List.of();

    private long stepsDone;

    public ProgressLines(Metric shownMetric, Consumer<String> output) {
        this.shownMetric = shownMetric;
        this.output = output;
    }

    void olderSweepSetAside(Path folder) {
        output.accept("# The folder held a sweep of an earlier release, which cannot be resumed. Its runs are now in "
                + folder);
    }

    void setAside(SweepPoint point, Path folder) {
        output.accept("# Measuring " + point + " again; its earlier runs are now in " + folder);
    }

    void damaged(Path runFile) {
        output.accept("# WARNING: " + runFile + " is empty or cut short, so that run is measured again");
    }

    void resumed(List<SweepPoint> planned) {
        points = planned;
        long reused = points.stream().mapToLong(point -> point.runs.size()).sum();
        if (reused > 0) {
            output.accept("# Reusing " + Text.count(reused, "iteration") + "; "
                    + points.stream().filter(SweepPoint::isWhole).count() + " of " + Text.count(points.size(), "point")
                    + " need no more");
        }
    }

    protected void serverStarting(int fork, int waitingPoints, boolean isAlreadyRunning) {
        if (!isAlreadyRunning) {
            output.accept(
                    "# Starting a server for fork " + fork + ", to measure " + Text.count(waitingPoints, "point"));
        }
    }

    void serverStopFailed(String why) {
        output.accept("# WARNING: the server did not stop cleanly: " + why);
    }

    void trialBeginning(SweepPoint point, int fork) {
        output.accept("");
        if (points.isEmpty()) {
            output.accept("# Benchmark: " + point + (fork > 1 ? ", fork " + fork : ""));
            return;
        }
        long stepsLeft = points.stream()
                .flatMapToInt(each -> IntStream.rangeClosed(fork, each.counts.forks())
                        .map(later -> each.missing(later).size())
                        .filter(left -> left > 0)
                        .map(left -> left + each.counts.warmups()))
                .sum();
        String remaining = stepsDone == 0 ? "unknown" : clock((System.nanoTime() - startNanos) / stepsDone * stepsLeft);
        output.accept("# Benchmark: " + point);
        output.accept("# Run progress: " + Text.decimals(100.0 * stepsDone / (stepsDone + stepsLeft), 2)
                + "% complete, ETA " + remaining);
        output.accept("# Fork: " + fork + " of " + point.counts.forks());
    }

    void undecided(SweepPoint point) {
        output.accept("# Measuring " + point + " more, to narrow its interval");
    }

    /** Only a program's warm-up is announced, since a load's is reported when it ends. */
    void warmingUp(SweepPoint point) {}

    /** Only a program's run is announced. */
    void measuring(SweepPoint point, Slot slot) {}

    void warmedUp(int number, Summary run) {
        report("# Warmup Iteration " + number, run);
    }

    void measured(Slot slot, Summary run) {
        report("Iteration " + slot.iteration(), run);
    }

    private void report(String label, Summary run) {
        stepsDone++;
        // Embeddings and scores have no output, and count inputs in its place.
        boolean isPooling = shownMetric.equals(Metric.OUTPUT_THROUGHPUT)
                && run.scores().get(shownMetric).isEmpty()
                && run.scores().get(Metric.INPUT_THROUGHPUT).isPresent();
        Metric shown = isPooling ? Metric.INPUT_THROUGHPUT : shownMetric;
        OptionalDouble score = run.scores().get(shown);
        long failed = (long) run.scores().get(Metric.FAILED_REQUESTS).orElse(0);
        output.accept(label + ": "
                + (score.isPresent() ? Text.decimals(score.getAsDouble(), 2) + " " + shown.unit() : "no " + shown)
                + (failed > 0 ? ", " + Text.count(failed, "failed request") : "")
                + (run.has(Finding.Kind.SIMULATED) ? " (simulated)" : ""));
    }

    void evaluated(Summary found) {
        found.toString().lines().forEach(line -> output.accept("# " + line));
    }

    void failed(SweepPoint point, String why) {
        output.accept("<failure> " + point + ": " + why);
    }

    void saveFailed(IOException cause) {
        output.accept("# WARNING: cannot save to the output folder: " + Text.reason(cause));
    }

    void finished(boolean keptEarlierIndex) {
        if (keptEarlierIndex) {
            output.accept(
                    "# WARNING: nothing was measured, so the output folder still holds the results of an earlier sweep.");
        }
        output.accept((Thread.currentThread().isInterrupted() ? "# Run interrupted." : "# Run complete.")
                + " Total time: " + clock(System.nanoTime() - startNanos));
    }

    void profiling(SweepPoint point, ProfilerSpec profiler) {
        output.accept("");
        output.accept("# Profiling " + point + " with " + profiler + ", in a fork that is not scored");
    }

    void profiled(Profile profile) {
        profile.toString().lines().forEach(line -> output.accept("# " + line));
    }

    private static String clock(long nanos) {
        Duration time = Duration.ofNanos(nanos);
        return String.format(Locale.ROOT, "%02d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart());
    }
}

package dev.streamgauge.internal.sweep;

import static dev.streamgauge.internal.plan.ServerSettings.GPU_COUNT;

import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.judge.Criteria;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.Counts.Slot;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs programs to their ends, each several times and in turn, into a folder like a runner's. Each run is a fork. */
public record ProgramSweep(List<Job> jobs, int runs, List<ProfilerSpec> profilers, Consumer<String> output) {
    /**
     * One point.
     *
     * @param skipped why it is not to run; null if it is
     * @param warmsUp whether one run of its benchmark, with no profiler, comes first to fill the caches of disks and compilers
     */
    public record Job(
            String benchmark,
            Map<String, String> params,
            Program program,
            @Nullable String skipped,
            boolean warmsUp) {}

    /** Runs each job as often as stated. With no folder it makes a temporary one, since programs write files. */
    public Results run(SweepFolder target) {
        return run(target, Criteria.OBJECTIVES, true);
    }

    /** A gate gives an undecided job more runs, unless the user has stated their number and no budget. */
    public Results run(SweepFolder target, Criteria criteria, boolean areRunsStated) {
        Path folder = target.path() != null ? target.path() : temporaryFolder();
        Set<String> warmed = new HashSet<>();
        List<SweepPoint> points = new ArrayList<>();
        for (Job job : jobs) {
            LaunchSpec launch = job.program().launch(Path.of("/scratch"));
            String script = Launchers.of(launch).plan().toShellScript();
            String id = Digests.of(Json.toText(List.of(
                    PointData.nameOf(job.benchmark(), job.params()),
                    script,
                    launch.find(GPU_COUNT).orElse(0))));
            Measurable subject = new MeasuredProgram(
                    job.program(),
                    folder.resolve(id),
                    () -> job.warmsUp() && warmed.add(job.benchmark()),
                    criteria.settingsOfPoints());
            points.add(new SweepPoint(
                    id,
                    job.benchmark(),
                    job.params(),
                    new Counts(runs, 0, 1),
                    new Counts(areRunsStated ? runs : -1, 0, 1),
                    subject,
                    job.skipped()));
        }
        try (Experiment experiment = new Experiment(target.at(folder), new ProgramProgress(folder, output))) {
            Profiles.check(points, profilers);
            experiment.measureUntilDecided(points, criteria);
            experiment.profile(profilers);
            return experiment.results();
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    private static Path temporaryFolder() {
        try {
            return Files.createTempDirectory("streamgauge-");
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "No temporary folder can be made (" + Text.reason(e) + "); name an output folder", e);
        }
    }

    private static UncheckedIOException unusable(Path folder, IOException cause) {
        return new UncheckedIOException(
                "Cannot use the folder " + folder + ": " + Text.reason(cause) + ". The runs that are there are kept",
                cause);
    }

    /** Speaks of runs, since a program has no server to fork. */
    private static final class ProgramProgress extends ProgressLines {
        private final Path folder;

        ProgramProgress(Path folder, Consumer<String> output) {
            super(Metric.PROCESS_WALL_TIME, output);
            this.folder = folder;
        }

        @Override
        void resumed(List<SweepPoint> points) {
            points.forEach(point -> point.counts
                    .slots()
                    .filter(point.runs::containsKey)
                    .forEach(slot -> output.accept("# Reusing run " + slot.fork() + " of " + point)));
        }

        @Override
        void trialBeginning(SweepPoint point, int fork) {}

        @Override
        void warmingUp(SweepPoint point) {
            output.accept("# Warm-up of " + point.benchmark + ", with no profiler");
        }

        @Override
        void measuring(SweepPoint point, Slot slot) {
            output.accept("# Run " + slot.fork() + " of " + point.counts.forks() + ": " + point);
        }

        @Override
        void measured(Slot slot, Summary run) {
            output.accept(Stream.of(Metric.PROCESS_WALL_TIME, Metric.OUTPUT_THROUGHPUT)
                    .flatMap(metric -> run.scores().get(metric).stream()
                            .mapToObj(value -> Text.figure(value) + " " + metric.unit()))
                    .collect(Collectors.joining(", ", "Run " + slot.fork() + ": ", "")));
        }

        /** Programs write their own files there too, so there is no point in going on without the folder. */
        @Override
        void saveFailed(IOException cause) {
            throw unusable(folder, cause);
        }

        @Override
        void finished(boolean keptEarlierIndex) {}

        @Override
        void profiling(SweepPoint point, ProfilerSpec profiler) {
            output.accept("# Profiling with " + profiler + ", in a run that is not scored");
        }
    }
}

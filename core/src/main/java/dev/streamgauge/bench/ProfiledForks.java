package dev.streamgauge.bench;

import dev.streamgauge.bench.internal.ProfileFolder;
import dev.streamgauge.internal.Text;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.internal.LaunchSettings;
import dev.streamgauge.server.internal.Launchers;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The extra forks that profilers get, once everything has been measured. Nothing that goes wrong here costs a point. */
final class ProfiledForks {
    private final List<Profiler> profilers;
    private final RunStore store;
    private final Consumer<String> output;

    ProfiledForks(List<Profiler> profilers, RunStore store, Consumer<String> output) {
        this.profilers = profilers;
        this.store = store;
        this.output = output;
    }

    /** Finds a profiler that cannot work now, and not after hours of measuring. */
    void check(List<PlannedPoint> points) {
        for (Profiler profiler : profilers) {
            points.stream().filter(point -> point.failure == null).forEach(point -> {
                Launcher profiled = profiler.applyTo(
                        point.scenario.target.launcher(), Path.of("profiles").toAbsolutePath());
                LaunchSettings settings = Launchers.get().settingsOf(profiled).orElseThrow();
                settings.missingWrapper(System.getenv()).ifPresent(why -> {
                    throw LaunchException.missing(why);
                });
            });
        }
    }

    void run(List<PlannedPoint> points) {
        for (PlannedPoint point : points) {
            for (Profiler profiler : profilers) {
                if (point.failure == null && !Thread.currentThread().isInterrupted()) {
                    point.profiles.add(profile(point, profiler));
                }
            }
        }
    }

    private Profile profile(PlannedPoint point, Profiler profiler) {
        Path folder = Path.of("");
        try {
            folder = ProfileFolder.in(store.homeOf(point), profiler);
            Optional<ProfileFolder> earlier = ProfileFolder.load(folder).filter(ProfileFolder::succeeded);
            if (earlier.isPresent()) {
                return earlier.get();
            }
            output.accept("");
            output.accept("# Profiling " + point.scenario + " with " + profiler + ", in a fork that is not scored");
            Profile profile = ProfileFolder.finish(folder, record(point, profiler, ProfileFolder.prepare(folder)));
            profile.toString().lines().forEach(line -> output.accept("# " + line));
            return profile;
        } catch (IOException e) {
            return new ProfileFolder(
                    folder, List.of(), List.of(failed("its folder cannot be used: " + Text.reason(e))));
        }
    }

    private static List<Finding> record(PlannedPoint point, Profiler profiler, Path folder) {
        Workload workload = profiler.workloadFor(point.scenario.workload);
        try (RunningServer server =
                profiler.applyTo(point.scenario.target.launcher(), folder).start()) {
            RunResult run;
            try {
                point.scenario.setUp.accept(server);
                server.run(workload);
                LoadTest test = point.scenario.options.apply(server.loadTest(workload));
                run = profiler.window().map(test::observe).orElse(test).run();
            } finally {
                point.scenario.tearDown.accept(server);
            }
            List<Finding> findings = new ArrayList<>(
                    run.findings().stream().filter(ProfileFolder::isFailure).toList());
            if (!run.isComplete() || run.failed() > 0) {
                findings.add(failed(run.findings().get(0).message()));
            }
            findings.add(
                    Finding.note(
                            Finding.Kind.PROFILED,
                            Text.count(run.successful(), "request") + " with "
                                    + Text.count(run.outputTokens(), "output token")
                                    + (profiler.window().isPresent()
                                            ? " were profiled, after a warm-up."
                                            : " were profiled, together with the server's start and a warm-up of the same size.")));
            return findings;
        } catch (RuntimeException | AssertionError e) {
            return List.of(failed(Sweep.clean(Text.reason(e))));
        }
    }

    private static Finding failed(String why) {
        return Finding.warning(Finding.Kind.PROFILER_FAILED, "Profiling failed: " + why);
    }
}

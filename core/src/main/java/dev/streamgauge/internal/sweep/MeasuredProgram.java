package dev.streamgauge.internal.sweep;

import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.deploy.ToolRun;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.internal.scenario.Counts.Slot;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.RunningServer;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Measures a program for a point of a sweep, by running it to its end once for each fork. It also runs the program for
 * a warm-up or under a profiler, and identifies the installation and files that stored runs must match.
 *
 * @param home the point's folder
 * @param needsWarmup asked before each run
 */
record MeasuredProgram(Program program, Path home, BooleanSupplier needsWarmup, Settings judging)
        implements Measurable {
    @Override
    public Map<String, String> environment() {
        LaunchSpec launch = program.launch(home);
        launch.requireWrapper();
        Map<String, String> environment = new TreeMap<>(Launchers.of(launch).identify());
        // A script, a dataset or a profiler can change under the same command.
        Stream.concat(
                        launch.wrapper().stream()
                                .flatMap(word -> Programs.find(word, System.getenv()).stream())
                                .map(Path::toFile),
                        launch.arguments().stream().map(File::new))
                .filter(File::isFile)
                .forEach(file -> environment.put("the file " + file, Programs.stamp(file)));
        return environment;
    }

    @Override
    public Optional<Summary> reuse(Slot slot, Summary stored) {
        return Optional.of(stored);
    }

    @Override
    public Trial trial(int fork, @Nullable RunningServer none) {
        Path scratch = home.resolve("run-" + fork).toAbsolutePath();
        LaunchSpec launch = program.launch(scratch);
        return new Trial() {
            @Override
            public void setUp() {
                // If this fails, so does the program or the saving of its run, with the reason.
                scratch.toFile().mkdirs();
            }

            @Override
            public int warmups() {
                return needsWarmup.getAsBoolean() ? 1 : 0;
            }

            @Override
            public Optional<Summary> warmUp(int number) {
                new ToolRun(launch.withWrapper(launch.wrapper().stream()
                                .takeWhile(word -> !word.equals("rocprofv3"))
                                .toList()))
                        .run();
                return Optional.empty();
            }

            @Override
            public Summary measure(int iteration, double lengthFactor, Optional<Path> noJournal) {
                return program.read(new ToolRun(launch).run(), scratch);
            }

            @Override
            public void tearDown() {
                // This removes the folder only if the program left nothing in it.
                scratch.toFile().delete();
            }
        };
    }

    @Override
    public void requireProfilable(ProfilerSpec profiler) {
        program.profiled(profiler, home).requireWrapper();
    }

    @Override
    public List<Finding> profile(ProfilerSpec profiler, Path folder) {
        new ToolRun(program.profiled(profiler, folder)).run();
        return List.of();
    }
}

package dev.streamgauge.cli;

import dev.streamgauge.bench.Runner;
import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.cli.internal.GateFlags;
import dev.streamgauge.cli.internal.LaunchOptions;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Baseline;
import dev.streamgauge.internal.judge.GateSpec;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.sweep.ScenarioSweep;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Format;
import dev.streamgauge.toolkit.internal.SettingFlags;
import dev.streamgauge.toolkit.report.Report;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Runs a benchmark class for {@link RunCommand}, when that command is given a class name in place of a recipe. */
record ClassRun(String name, CommandSpec command, Terminal terminal) {
    private static final Set<String> SUPPORTED_FLAGS = Set.of(
            "--class-path",
            "--param",
            "--only",
            "--forks",
            "--iterations",
            "--out",
            "--afresh",
            "--reuse",
            "--slo",
            "--max-failure-rate",
            "--allow-undecided",
            "--budget-forks",
            "--budget-requests",
            "--budget-time",
            "--dry-run",
            "--simulate",
            "--profiler",
            "--baseline",
            "--record",
            "--fail-on-regression",
            "--beyond-noise",
            "--debug");

    /** Returns whether the argument looks like a Java class name and is not an existing file. */
    static boolean isClassName(Path typed) {
        return typed.toString().matches("([a-z]\\w*\\.)*[A-Z][\\w$]*[a-z][\\w$]*") && !Files.exists(typed);
    }

    ExitStatus run(
            @Nullable String classPath,
            List<String> params,
            LaunchOptions launch,
            List<String> only,
            @Nullable Integer iterations,
            boolean simulate,
            GateFlags gate)
            throws IOException {
        for (OptionSpec flag : command.commandLine().getParseResult().matchedOptions()) {
            if (!SUPPORTED_FLAGS.contains(flag.longestName())) {
                throw new IllegalArgumentException(
                        flag.longestName() + " is for recipes; a benchmark class sets that in its own code");
            }
        }
        String searchPath =
                classPath != null ? classPath : terminal.variable("CLASSPATH").orElse(".");
        try (URLClassLoader loader = new URLClassLoader(urlsOf(searchPath), ClassRun.class.getClassLoader())) {
            Runner runner = Runner.of(Class.forName(name, true, loader)).onProgress(terminal::tell);
            runner = SettingValues.set(runner, "--forks", launch.forks, Runner::forks);
            runner = SettingValues.set(runner, "--iterations", iterations, Runner::iterations);
            if (launch.out != null) {
                runner = runner.out(launch.out);
            }

            if (simulate) {
                runner = runner.simulate();
            }
            for (Map.Entry<String, String> param :
                    SettingValues.pairs("--param", params).entrySet()) {
                runner = runner.param(param.getKey(), param.getValue().split(",", -1));
            }
            return run(
                    Specs.of(runner)
                            .withFolder(Specs.of(runner).folder().reusing(launch.reuse()))
                            .withJudging(gate.judging(SettingFlags.givenTo(command)))
                            .withOnly(only.stream()
                                    .map(regex -> SettingValues.pattern("--only", regex))
                                    .toList())
                            .withProfilers(
                                    launch.profilers().stream().map(Specs::of).toList())
                            .withPrintsTable(false),
                    launch.dryRun,
                    gate);
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(
                    "There is no file " + name + ", and no such class in " + searchPath
                            + "; give a class with its package, and its folder or jar with --class-path",
                    e);
        } catch (LinkageError e) {
            throw new IllegalArgumentException(
                    "Cannot load " + name + ": " + Objects.requireNonNullElse(e.getCause(), e)
                            + "; put all that it needs in --class-path, and use a Java as new as its compiler",
                    e);
        }
    }

    private ExitStatus run(RunnerSpec runner, boolean isDryRun, GateFlags flags) throws IOException {
        ScenarioSweep sweep = new ScenarioSweep(runner);
        Path baseline = flags.baseline;
        if (baseline == null && (flags.records || flags.allowedLoss != null)) {
            throw new IllegalArgumentException(
                    "--record and --fail-on-regression are for a baseline; add --baseline FILE.json");
        } else if (isDryRun) {
            terminal.print(sweep.dryRun());
            return ExitStatus.SUCCEEDED;
        }
        double allowed =
                SettingValues.percent("--fail-on-regression", Objects.requireNonNullElse(flags.allowedLoss, "10"));
        GateSpec gate = new GateSpec(Map.of(Metric.OUTPUT_THROUGHPUT, allowed));
        ScenarioSweep.Judged gated = terminal.interruptibly(() -> baseline == null
                ? sweep.runJudged()
                : sweep.runGated(
                        gate,
                        new Baseline(
                                baseline, flags.records || Baseline.at(baseline).records(), "--record")));
        terminal.print(Format.TEXT.write(Specs.of(Report.of(gated.results()))
                .withVerdicts(gated.verdicts())
                .document()));
        gated.verdicts().having(Verdicts.Status.NOTE).forEach(advice -> terminal.tell(advice.text()));
        return ExitStatus.of(gated.verdicts());
    }

    /** Parses a class path. As for the {@code java} command, {@code lib/*} means every jar in that folder. */
    private static URL[] urlsOf(String searchPath) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : searchPath.split(File.pathSeparator, -1)) {
            File[] files = entry.endsWith("*")
                    ? new File(entry.replace("*", ".")).listFiles((folder, each) -> each.endsWith(".jar"))
                    : new File[] {new File(entry)};
            for (File file : Objects.requireNonNullElse(files, new File[0])) {
                urls.add(file.toURI().toURL());
            }
        }
        return urls.toArray(URL[]::new);
    }
}

package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.cli.internal.GateFlags;
import dev.streamgauge.cli.internal.LaunchOptions;
import dev.streamgauge.cli.internal.PointFlags;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.load.LiveMetrics;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.toolkit.cluster.internal.ShardFiles;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Format;
import dev.streamgauge.toolkit.format.internal.RecipeFile;
import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import dev.streamgauge.toolkit.internal.LiveFlags;
import dev.streamgauge.toolkit.internal.SettingFlags;
import dev.streamgauge.toolkit.recipe.internal.DryRun;
import dev.streamgauge.toolkit.recipe.internal.RecipeOutcome;
import dev.streamgauge.toolkit.recipe.internal.RecipePlan;
import dev.streamgauge.toolkit.recipe.internal.RecipeRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * Implements {@code run}, which runs a recipe or the plan of a stored result. It passes a benchmark class to {@link
 * ClassRun}.
 */
@Command(
        name = "run",
        description =
                "Runs a recipe: TensorRT-LLM's perf YAML, an InferenceX master file, a shell note, a rocprofv3 job file, or our own YAML. Or runs a benchmark class, or a result's plan again.")
final class RunCommand implements Subcommand {
    @Parameters(
            paramLabel = "FILE",
            description =
                    "A recipe, whose format is told from its content, a result file, or the name of a class with @Benchmark methods.")
    Path file = Path.of("");

    @Mixin
    LaunchOptions launch = new LaunchOptions();

    @Option(names = "--json", description = "With --dry-run: an array with an object for each point.")
    boolean json;

    @Option(names = "--yaml", description = "With --dry-run: the same points as a recipe in our own YAML.")
    boolean yaml;

    @Option(
            names = "--base-url",
            paramLabel = "URL",
            description = "Result files: send the load to this running server, in place of the plan's.")
    private @Nullable String baseUrl;

    @Option(
            names = "--trust-plan",
            description = "Result files: let the plan start a program, send your API key, and call other machines.")
    boolean trustsPlan;

    @Mixin
    PointFlags points = new PointFlags();

    @Option(
            names = "--iterations",
            paramLabel = "N",
            description = "Measured runs in each fork. Default: the recipe's; 1 for other tools'.")
    @Nullable
    Integer iterations;

    @Option(
            names = "--server-arg",
            paramLabel = "WORDS",
            description = "Add to every server's arguments, as in --server-arg='--block-size 64'.")
    List<String> serverArgs = new ArrayList<>();

    @Option(names = "--simulate", description = "A fast simulator stands in for each server.")
    boolean simulate;

    @Option(names = "--max-requests", paramLabel = "N", description = "Cap each point's requests, and its warm-ups.")
    private @Nullable Integer maxRequests;

    @Option(
            names = "--filter-name",
            paramLabel = "REGEX",
            description = "Job files: keep the jobs whose names start with a match.")
    List<String> filterName = new ArrayList<>();

    @Option(names = "--filter-group", paramLabel = "REGEX", description = "Job files: the same for groups.")
    List<String> filterGroup = new ArrayList<>();

    @Option(
            names = "--filter-rocprofv3",
            paramLabel = "REGEX",
            description = "Job files: the same for the labels of flag sets.")
    List<String> filterRocprof = new ArrayList<>();

    @Option(
            names = "--filter-benchmark",
            split = ",",
            paramLabel = "MODE",
            description = "Job files: keep these modes.")
    List<String> filterMode = new ArrayList<>();

    @Mixin
    GateFlags gate = new GateFlags();

    @Option(
            names = "--class-path",
            paramLabel = "PATH",
            description = "Benchmark classes: their folders and jars. Default: CLASSPATH, or this folder.")
    @Nullable
    String classPath;

    @Option(
            names = "--param",
            paramLabel = "NAME=A,B",
            description = "Benchmark classes: replace the values of a @Param field.")
    List<String> params = new ArrayList<>();

    @Mixin
    LiveFlags live = new LiveFlags();

    @Option(
            names = "--shard",
            paramLabel = "I/N",
            description = "Run only this part, from 0. auto reads Slurm's or Kubernetes's variables.")
    @Nullable
    String shard;

    @Spec
    CommandSpec spec;

    RecipePlan plan() throws IOException {
        return plan(UnaryOperator.identity());
    }

    private RecipePlan plan(UnaryOperator<LoadTest> loadTestCustomizer) throws IOException {
        Settings given = SettingFlags.givenTo(spec);
        RecipeOptions options = points.options(launch.where)
                .forks(launch.forks)
                .iterations(iterations)
                .serverArgs(serverArgs)
                .supervision(given.only(ServerSettings.SUPERVISION))
                .simulate(simulate)
                .maxRequests(maxRequests)
                .profilers(launch.profilers())
                .jobFilters(new RecipeOptions.JobFilters(filterName, filterGroup, filterRocprof, filterMode))
                .out(launch.out)
                .reuse(launch.reuse())
                .baseline(gate.baseline)
                .records(gate.records)
                .isTyped(true)
                .allowedLoss(gate.allowedLoss)
                .client(gate.judging(given).plus(given.only(ClientSettings.TIMEOUTS)))
                .baseUrl(baseUrl)
                .trustsPlan(trustsPlan)
                .loadTestCustomizer(loadTestCustomizer)
                .build();
        return RecipePlan.of(RecipeFile.load(file), options, !launch.dryRun);
    }

    @Override
    public List<Setting<?>> settings() {
        return SettingGroup.allOf(
                ClientSettings.OBJECTIVES, ClientSettings.BUDGET, ClientSettings.TIMEOUTS, ServerSettings.SUPERVISION);
    }

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        if (classPath != null && Files.isRegularFile(file)) {
            throw new IllegalArgumentException(
                    "--class-path is for a benchmark class; for a recipe, list your engine's jar in the variable STREAMGAUGE_PLUGINS");
        }
        if (classPath != null || ClassRun.isClassName(file)) {
            return new ClassRun(file.toString(), spec, terminal)
                    .run(classPath, params, launch, points.only, iterations, simulate, gate);
        }
        if (!params.isEmpty()) {
            throw new IllegalArgumentException(
                    "--param is for a benchmark class; choose a recipe's points with --only");
        }
        if (json && !launch.dryRun) {
            throw new IllegalArgumentException(
                    "--json shows a plan, so add --dry-run; for results as JSON, use report --format json on the --out folder");
        }
        if (yaml && (json || !launch.dryRun)) {
            throw new IllegalArgumentException(
                    json
                            ? "--yaml and --json are two forms of one plan; leave one out"
                            : "--yaml shows a plan, so add --dry-run");
        }
        try (LiveMetrics metrics = launch.dryRun ? null : live.serve(terminal::tell)) {
            return run(
                    plan(test ->
                            LiveFlags.observing(test, metrics).onProgress(ProgressDisplay.forSweep(terminal, false))),
                    terminal);
        }
    }

    private ExitStatus run(RecipePlan plan, Terminal terminal) throws IOException {
        Shard parsedShard = shard == null ? null : ShardFiles.parse(shard, terminal::variable);
        if (launch.dryRun) {
            DryRun shown = new DryRun(plan, Objects.requireNonNullElse(parsedShard, Shard.WHOLE));
            if (json) {
                terminal.print(shown.json());
                Copies.joined(plan.notes(), shown.verdicts()).forEach(terminal::tell);
            } else {
                terminal.print(yaml ? shown.yaml() : shown.text());
            }
            return ExitStatus.SUCCEEDED;
        }
        if (launch.out == null) {
            terminal.tell("# Nothing is saved; --out DIR keeps the results, and lets a rerun resume.");
        }
        RecipeRun run = new RecipeRun(plan, terminal::tell);
        return terminal.interruptibly(() -> parsedShard == null ? Optional.of(run.run()) : run.run(parsedShard))
                .map(outcome -> show(outcome, terminal))
                .orElse(ExitStatus.SUCCEEDED);
    }

    static ExitStatus show(RecipeOutcome outcome, Terminal terminal) {
        Document report = Specs.of(outcome.report()).document();
        terminal.print(Format.TEXT.write(report));
        outcome.comparison().map(comparison -> Specs.of(comparison).document()).ifPresent(comparison -> {
            comparison.findings.removeAll(report.findings);
            terminal.print("\n" + Format.TEXT.write(comparison));
        });
        if (!outcome.script().isEmpty()) {
            terminal.print("\n# The best server's command\n" + outcome.script());
        }
        if (terminal.interrupt().isDone()) {
            terminal.tell(
                    "Interrupted. With the same --out, running it again keeps what finished and measures the rest.");
            return ExitStatus.FAILED;
        }
        if (!outcome.toString().isEmpty()) {
            terminal.tell("\n" + outcome + "\n" + "The run " + ExitStatus.of(outcome.verdicts()).outcome + ".");
        }
        return ExitStatus.of(outcome.verdicts());
    }
}

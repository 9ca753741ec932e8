package dev.streamgauge.cli;

import dev.streamgauge.bench.Results;
import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.ResultTable;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.SampleSizes;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.toolkit.cluster.internal.BatchScript;
import dev.streamgauge.toolkit.cluster.internal.ShardFiles;
import dev.streamgauge.toolkit.cluster.internal.ShardMerger;
import dev.streamgauge.toolkit.internal.OutputFiles;
import dev.streamgauge.toolkit.plan.internal.Endpoints;
import dev.streamgauge.toolkit.plan.internal.ParsedLoad;
import dev.streamgauge.toolkit.recipe.internal.RecipeOutcome;
import dev.streamgauge.toolkit.recipe.internal.RecipePlan;
import dev.streamgauge.toolkit.recipe.internal.RecipeRun;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Unmatched;

/** Implements {@code submit}, which runs a recipe or a load as shards on a Slurm cluster and merges the results. */
@Command(
        name = "submit",
        customSynopsis = "streamgauge submit [OPTIONS] [SBATCH OPTIONS] -- (run | bench serve) ... --out DIR",
        description =
                "Submits a recipe or a load to Slurm, follows it and merges it. Options that are not listed here go to sbatch.")
final class SubmitCommand implements Subcommand {
    private static final String RESERVED_SBATCH_OPTIONS =
            "--array -a --wait -W --wrap --requeue --ntasks -n --ntasks-per-node --clusters -M";

    @Option(
            names = "--shards",
            paramLabel = "N",
            description = "For run: the number of jobs. Default: one for each server, or set of compared servers.")
    @Nullable
    Integer shards;

    @Option(
            names = {"--nodes", "-N"},
            paramLabel = "N",
            description = "For bench serve: the machines that send load. Default 2.")
    private @Nullable Integer nodes;

    @Option(
            names = "--recheck",
            description =
                    "For run: submit finished shards too. They measure nothing again, but refuse if the engine or the GPU has changed.")
    boolean recheck;

    @Option(names = "--no-exclusive", description = "Share nodes with other jobs, which can disturb the figures.")
    boolean shared;

    @Option(
            names = "--program",
            paramLabel = "FILE",
            description = "The streamgauge command on the nodes. Default: this JVM and jar, at the same paths.")
    private @Nullable String program;

    @Option(names = "--dry-run", description = "Print the batch scripts, and submit nothing.")
    boolean dryRun;

    @Unmatched
    List<String> sbatchOptions = new ArrayList<>();

    private final List<String> inner;
    private final Function<List<String>, Object> parser;

    /** {@code inner} is what follows {@code --}, and the parser gives the command that those words would run. */
    SubmitCommand(List<String> inner, Function<List<String>, Object> parser) {
        this.inner = inner;
        this.parser = parser;
    }

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        if (new Arguments(inner).has("--shard", "--dry-run", "--help")) {
            throw new IllegalArgumentException(
                    "submit chooses --shard itself, and takes --dry-run and --help before the --");
        }
        if (new Arguments(sbatchOptions).has(RESERVED_SBATCH_OPTIONS.split(" "))) {
            throw new IllegalArgumentException(
                    "submit sets the array, the tasks and requeueing itself, waits by itself and follows one cluster; leave those out of sbatch's options");
        }
        Object command = inner.isEmpty() ? this : parser.apply(inner);
        if (command instanceof RunCommand run && nodes == null) {
            return submitRecipe(run, terminal);
        }
        if (command instanceof BenchServeCommand load && shards == null) {
            return submitLoad(load, terminal);
        }
        throw new IllegalArgumentException(
                "submit takes `[--shards N] -- run FILE --out DIR`, or `[--nodes N] -- bench serve ... --out DIR`");
    }

    private ExitStatus submitRecipe(RunCommand run, Terminal terminal) throws IOException {
        Path out = run.launch.out;
        if (out == null) {
            throw new IllegalArgumentException("shards need a folder that they all share; add --out DIR after the --");
        }
        RecipePlan plan = run.plan();
        Function<Results, RecipeOutcome> judge = new RecipeRun(plan, terminal::tell).judge();
        int count = Math.min(
                plan.groupCount(),
                Checks.atLeast("--shards", Objects.requireNonNullElse(shards, plan.groupCount()), 1));
        String digest = plan.digest();
        List<Integer> all = IntStream.range(0, count).boxed().toList();
        List<Integer> unfinished = all.stream()
                .filter(index -> !ShardMerger.isFinished(out, new Shard(index, count), digest))
                .toList();
        SweepFolder.Reuse reuse =
                recheck && run.launch.reuse() != SweepFolder.Reuse.NONE ? SweepFolder.Reuse.ALL : run.launch.reuse();
        boolean measuresAll =
                reuse == SweepFolder.Reuse.NONE || (reuse == SweepFolder.Reuse.UNFINISHED && unfinished.isEmpty());
        List<Integer> submitted = recheck || measuresAll ? all : unfinished;
        record Size(int nodes, int gpus) {}
        Map<Size, List<Integer>> missingBySize = submitted.stream()
                .collect(Collectors.groupingBy(
                        index -> new Size(plan.nodesOf(new Shard(index, count)), plan.gpusOf(new Shard(index, count))),
                        () -> new TreeMap<>(Comparator.comparingInt(Size::nodes).thenComparingInt(Size::gpus)),
                        Collectors.toList()));
        terminal.tell(submitted.size() + " of " + Text.count(count, "shard") + " to run"
                + (submitted.size() < count
                        ? ". The others are reused, with no look at whether the engine or the GPUs have changed since; --recheck looks"
                        : ""));
        BatchScript.Request request =
                request(reuse == run.launch.reuse() ? inner : Copies.plus(inner, "--reuse"), out, terminal);
        List<BatchScript> scripts = missingBySize.entrySet().stream()
                .map(each -> request.array(
                        each.getValue(),
                        count,
                        each.getKey().nodes(),
                        each.getKey().gpus()))
                .toList();
        if (dryRun) {
            return show(scripts, terminal);
        }
        // If everything is to be measured again, a shard that then never starts must not count as finished.
        ShardMerger.forgetOtherPlans(out, count, measuresAll ? "" : digest);
        submit(scripts, out, terminal);
        return RunCommand.show(judge.apply(new ShardMerger(out).sweep()), terminal);
    }

    private ExitStatus submitLoad(BenchServeCommand command, Terminal terminal) throws IOException {
        int count = Checks.atLeast("--nodes", Objects.requireNonNullElse(nodes, 2), 1);
        // Errors that every shard would hit are reported now, before any job waits in the queue.
        if (command.sweep.isSweep()) {
            throw new IllegalArgumentException(
                    "submit shares out one run of one load; to share out a sweep, submit a recipe");
        }
        Endpoints.of(command.options().shared(), terminal.environment());
        ResultTable table = command.flags.report.table();
        ParsedLoad load = command.options().read();
        WorkloadSpec workload = load.workload();
        SampleSizes.requireEnough(workload, 1, load.client());
        workload.requireShardable(count);
        Path out = command.flags.requireShardable(workload);
        if (!ShardFiles.in(out).isEmpty()) {
            throw new IllegalArgumentException(out
                    + " holds the shards of an earlier load. They are never run again, since a late shard would corrupt the measurement;"
                    + " see them with merge, or use another --out");
        }
        List<BatchScript> scripts = List.of(request(inner, out, terminal).load(count));
        if (dryRun) {
            return show(scripts, terminal);
        }
        submit(scripts, out, terminal);
        return MergeCommand.merge(out, Settings.NONE, result -> ((MeasuredRun) result).render(table), terminal);
    }

    private static ExitStatus show(List<BatchScript> scripts, Terminal terminal) {
        terminal.print(Text.join("\n", scripts, BatchScript::shown));
        return ExitStatus.SUCCEEDED;
    }

    private static void submit(List<BatchScript> scripts, Path out, Terminal terminal) throws IOException {
        OutputFiles.requireWritableFolder("--out", out.resolve("logs"));
        if (!scripts.isEmpty()) {
            new Slurm(terminal).run(scripts);
            terminal.tell("The jobs have ended; their logs are in " + out.resolve("logs"));
        }
        if (ShardFiles.in(out).isEmpty()) {
            throw new LaunchException(
                    "No shard left a result in " + out + ". See the logs, and check that the nodes share that folder");
        }
    }

    private BatchScript.Request request(List<String> arguments, Path out, Terminal terminal) {
        List<String> command = Copies.joined(program != null ? List.of(program) : thisProgram(), arguments);
        if (shared && sbatchOptions.stream().noneMatch(option -> option.startsWith("--mem"))) {
            terminal.tell("On a shared node a job gets the site's default memory; add --mem if that is too little.");
        }
        int maxCpus = shared ? new Slurm(terminal).minCpusPerNode() : 0;
        return new BatchScript.Request(command, out, !shared, maxCpus, sbatchOptions);
    }

    private static List<String> thisProgram() {
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        List<String> flags = ManagementFactory.getRuntimeMXBean().getInputArguments();
        // A single jar is started with -jar, because only its manifest enables native access.
        List<String> start = classPath.contains(File.pathSeparator)
                ? List.of("-cp", classPath, "dev.streamgauge.cli.Main")
                : List.of("-jar", classPath);
        return Copies.joined(
                List.of(java.toString()),
                flags.stream().filter(flag -> flag.startsWith("-X")).toList(),
                start);
    }
}

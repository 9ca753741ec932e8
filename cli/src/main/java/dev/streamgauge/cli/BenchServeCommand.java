package dev.streamgauge.cli;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Fronts;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.ResultTable;
import dev.streamgauge.internal.run.LoadSpec;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.spec.Shard;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.internal.store.Verdicts;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LiveMetrics;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.cluster.internal.Rendezvous;
import dev.streamgauge.toolkit.cluster.internal.ShardFiles;
import dev.streamgauge.toolkit.internal.LiveFlags;
import dev.streamgauge.toolkit.internal.OutputFiles;
import dev.streamgauge.toolkit.recipe.internal.DryRun;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.toolkit.vllm.internal.ServeFlags;
import dev.streamgauge.toolkit.vllm.internal.SweepFlags;
import dev.streamgauge.toolkit.vllm.internal.TypedCommand;
import dev.streamgauge.toolkit.vllm.internal.VllmResultJson;
import dev.streamgauge.workload.Workload;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** One load test, called as {@code vllm bench serve} is. */
@Command(name = "serve", description = "Runs one load test. It takes the flags of `vllm bench serve`.")
final class BenchServeCommand implements Subcommand {
    @Mixin
    ServeFlags flags = new ServeFlags();

    @Mixin
    SweepFlags sweep = new SweepFlags();

    @Mixin
    LiveFlags live = new LiveFlags();

    @Option(
            names = "--dry-run",
            description = "Check the flags and the dataset, show what would be sent, and send nothing.")
    boolean dryRun;

    @Option(
            names = "--compare",
            arity = "2",
            paramLabel = "FILE",
            description = "Compare two results, as the compare command does, and send nothing.")
    List<Path> compared = new ArrayList<>();

    @Spec
    CommandSpec spec;

    @Override
    public int run(Terminal terminal) throws IOException {
        if (!compared.isEmpty()) {
            Checks.require(
                    compared.size() == 2, "--compare", "given " + compared.size() + " files", "it once, with two");
            terminal.print(Report.load(compared.get(1))
                    .against(Report.load(compared.get(0)))
                    .toString());
            return Terminal.SUCCEEDED;
        }
        sweep.search().ifPresent(load -> load.workloadAt(flags, load.lowest()));
        sweep.objectives();
        List<SweepFlags.Load> loads = sweep.loads(flags);
        if (dryRun) {
            return showPlan(loads, terminal);
        }
        if (!loads.isEmpty() && (flags.shards.shard != null || flags.shards.startAt != null)) {
            throw new IllegalArgumentException(
                    "--shard and --start-at are for one run of one load; to share out a sweep, use a recipe and run --shard");
        }
        loads.stream().findFirst().ifPresent(first -> first.applyTo(flags));
        Workload workload = flags.workload();
        ResultTable table = flags.report.table();
        double maxFailureRate = flags.maxFailureRate.share();
        flags.report.requireWritable(terminal::tell);
        Shard shard = flags.shards.shard == null ? null : ShardFiles.parse(flags.shards.shard, terminal::variable);
        // The server has one profiler, however many shards call it.
        flags.profile &= shard == null || shard.index() == 0;
        Closeable claim = shard == null ? () -> {} : ShardFiles.claim(flags.requireShardable(), shard);
        try (claim;
                LiveMetrics metrics = live.serve(terminal::tell)) {
            return measure(workload, table, maxFailureRate, shard, metrics, terminal);
        }
    }

    private int measure(
            Workload workload,
            ResultTable table,
            double maxFailureRate,
            @Nullable Shard shard,
            @Nullable LiveMetrics metrics,
            Terminal terminal)
            throws IOException {
        Path file = null;
        RunResult result;
        try (RunningServer server = flags.simulate
                        ? Simulator.create()
                                .prefixCaching(Fronts.specOf(workload).dataset().reusesPrefixes())
                                .start()
                        : RunningServer.of(flags.target.address(), () -> {});
                ProgressDisplay progress = new ProgressDisplay(terminal, flags.report.quiet)) {
            Endpoint endpoint = flags.target.configure(server.endpoint(), terminal.environment());
            String command = TypedCommand.of(spec, Set.of("--shard", "--start-at", "--out"));
            if (!sweep.loads(flags).isEmpty()) {
                return new ServeSweep(flags, sweep, metrics, terminal).run(endpoint, command);
            }
            LoadTest test = flags.configure(LoadTest.of(endpoint, workload)).metadata("command", command);
            test = Fronts.around(startingTogether(test, shard, terminal), LoadTest.class);
            if (!flags.report.quiet) {
                terminal.tell("Preparing to measure " + (flags.simulate ? "the simulator" : server.endpoint())
                        + " with " + Fronts.specOf(workload).dataset().description());
            }
            file = fileFor(shard);
            test = file == null ? test : test.journal(Journal.beside(file));
            result = LiveFlags.observing(test, metrics)
                    .onProgress(progress)
                    .stopOn(terminal.interrupt())
                    .run();
        }
        terminal.out().print(((MeasuredRun) result).render(table));
        terminal.out().flush();
        Verdicts verdicts = ServeSweep.judged(Point.of(result), sweep.objectives());
        verdicts.lines().forEach(terminal::tell);
        if (shard != null && Files.exists(requireNonNull(file))) {
            // A file system whose locks do not reach other machines has let this shard run twice. With both files,
            // merge says so.
            file = OutputFiles.unused(file.resolveSibling(""), shard.fileStem() + "-again");
        }
        return Terminal.status(save(result, file, terminal)
                && verdicts.passed()
                && terminal.passes(result, maxFailureRate)
                && !result.has(Finding.Kind.PROFILER_FAILED));
    }

    private int showPlan(List<SweepFlags.Load> loads, Terminal terminal) {
        for (SweepFlags.Load load : loads.isEmpty() ? List.of(new SweepFlags.Load(null, null, null)) : loads) {
            load.applyTo(flags);
            terminal.print(DryRun.ofOneLoad(flags));
        }
        return Terminal.SUCCEEDED;
    }

    /** Has the test wait for {@code --start-at}, or else for the other shards if it is one. */
    private LoadSpec startingTogether(LoadTest test, @Nullable Shard own, Terminal terminal) {
        Instant given = flags.shards.startAt == null ? null : instant(flags.shards.startAt);
        if (own == null) {
            return given == null ? Fronts.specOf(test) : Fronts.specOf(test).withStart(() -> given);
        }
        Path out = flags.requireShardable();
        Duration timeout = SettingValues.time("--shard-timeout", flags.shards.shardTimeout);
        Rendezvous meeting = new Rendezvous(out, own, timeout, terminal.interrupt()::isDone);
        LoadTest share = test.metadata("start.clockOffsetMillis", Text.decimals(meeting.clockOffsetMillis(), 3));
        return Fronts.specOf(share).withShard(own).withStart(() -> {
            terminal.startMeasuring();
            terminal.tell("Shard " + own + " is ready, and waits for " + (given == null ? "the others" : given));
            return given == null ? meeting.await() : given;
        });
    }

    private static Instant instant(String text) {
        try {
            return text.matches("\\d{10}")
                    ? Instant.ofEpochSecond(Long.parseLong(text))
                    : OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            String fix = "use a time with its zone, such as 2026-01-31T12:00:00Z, or seconds since 1970";
            throw SettingValues.bad("--start-at", text, fix);
        }
    }

    /** Null if the result is not kept. */
    private @Nullable Path fileFor(@Nullable Shard shard) {
        Path out = flags.report.out;
        return out == null
                ? null
                : shard == null
                        ? OutputFiles.unused(out, "streamgauge-" + VllmResultJson.date(Instant.now()))
                        : ShardFiles.fileOf(out, shard);
    }

    private boolean save(RunResult result, @Nullable Path file, Terminal terminal) {
        VllmResultJson json = new VllmResultJson(result, flags);
        boolean ours = file == null || terminal.save(file, result::save);
        if (ours && file != null) {
            Journal.discard(file);
        }
        boolean theirs = !flags.report.savesVllmJson() || terminal.save(json.file(""), json::saveTo);
        return ours && theirs;
    }
}

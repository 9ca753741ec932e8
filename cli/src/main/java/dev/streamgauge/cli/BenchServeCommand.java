package dev.streamgauge.cli;

import static dev.streamgauge.internal.plan.ClientSettings.ALLOW_UNDECIDED;
import static dev.streamgauge.internal.plan.ClientSettings.ITERATION;
import static dev.streamgauge.internal.plan.ClientSettings.KEEP_DETAILS;
import static dev.streamgauge.internal.plan.ClientSettings.PROFILE;
import static dev.streamgauge.internal.plan.ClientSettings.SHARD;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Point;
import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.judge.Budget;
import dev.streamgauge.internal.judge.Criteria;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.run.LoadSpec;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.spec.SampleSizes;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.internal.sweep.WorkloadChecks;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LiveMetrics;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.cluster.internal.Rendezvous;
import dev.streamgauge.toolkit.cluster.internal.ShardFiles;
import dev.streamgauge.toolkit.internal.LiveFlags;
import dev.streamgauge.toolkit.internal.OutputFiles;
import dev.streamgauge.toolkit.internal.SettingFlags;
import dev.streamgauge.toolkit.plan.internal.Endpoints;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import dev.streamgauge.toolkit.plan.internal.ParsedLoad;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.toolkit.vllm.internal.RecordedCommand;
import dev.streamgauge.toolkit.vllm.internal.ServeFlags;
import dev.streamgauge.toolkit.vllm.internal.SweepFlags;
import dev.streamgauge.toolkit.vllm.internal.VllmResultJson;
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
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Implements {@code bench serve}, which runs a load test with the flags of {@code vllm bench serve}. It passes sweeps
 * and searches to {@link ServeSweep}.
 */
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
    public List<Setting<?>> settings() {
        return LoadOptions.FLAGS;
    }

    LoadOptions options() {
        LoadOptions options = LoadOptions.ofFlags(SettingFlags.givenTo(spec));
        return flags.simulate ? options.simulated() : options;
    }

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        if (!compared.isEmpty()) {
            Checks.require(
                    compared.size() == 2, "--compare", "given " + compared.size() + " files", "it once, with two");
            terminal.print(Report.load(compared.get(1))
                    .against(Report.load(compared.get(0)))
                    .toString());
            return ExitStatus.SUCCEEDED;
        }
        LoadOptions options = options();
        List<SweepFlags.SweptLoad> loads = sweep.loads(options);
        // This throws now if the table's flags are wrong.
        flags.report.table();
        Endpoint configured = Endpoints.suitedTo(
                loads.get(0).load().workload(),
                Endpoints.of(options.shared(), terminal.environment()),
                options.shared());
        if (sweep.isSweep() && (flags.shards.shard != null || flags.shards.startAt != null)) {
            throw new IllegalArgumentException(
                    "--shard and --start-at are for one run of one load; to share out a sweep, use a recipe and run --shard");
        }
        ParsedLoad first = loads.get(0).load();
        Shard shard = flags.shards.shard == null ? null : ShardFiles.parse(flags.shards.shard, terminal::variable);
        if (!sweep.isSweep() && !isExtensible(first)) {
            SampleSizes.requireEnough(first.workload(), 1, first.client());
        }
        if (dryRun) {
            sweep.shown();
            sweep.search(options)
                    .ifPresent(
                            searched -> terminal.print(
                                    "A search for the highest " + searched.kind() + " from "
                                            + Text.plain(searched.lowest()) + " to " + Text.plain(searched.highest())
                                            + " that meets the objectives. It chooses how many requests each run has, and begins with this load.\n"));
            loads.forEach(each -> showPlan(each.load(), configured, terminal));
            return ExitStatus.SUCCEEDED;
        }
        flags.report.requireWritable(first.client().get(KEEP_DETAILS), terminal::tell);
        Closeable claim = shard == null ? () -> {} : ShardFiles.claim(flags.requireShardable(first.workload()), shard);
        try (claim;
                LiveMetrics metrics = live.serve(terminal::tell);
                RunningServer simulator = flags.simulate
                        ? Simulator.create()
                                .prefixCaching(first.workload().anyDataset(DatasetSpec::reusesPrefixes))
                                .start()
                        : null) {
            Endpoint endpoint = simulator == null
                    ? configured
                    : Endpoints.configure(simulator.endpoint(), options.shared(), terminal.environment());
            String command = RecordedCommand.of(spec, Set.of("--shard", "--start-at", "--out"));
            if (sweep.isSweep()) {
                return new ServeSweep(options, flags.report, sweep, metrics, terminal).run(loads, endpoint, command);
            }
            LoadSpec test = testWithStartTime(first, endpoint, shard, terminal).withFact("command", command);
            test = Specs.of(LiveFlags.observing(Specs.wrap(test, LoadTest.class), metrics));
            return shard == null
                    ? runUntilDecided(test, isExtensible(first), options, terminal)
                    : runShard(test, shard, options, terminal);
        }
    }

    /** Whether a load may be measured again while its objectives are undecided. */
    private boolean isExtensible(ParsedLoad load) {
        return load.objectives().hasLimits()
                && load.workload().isLengthOpen()
                && flags.shards.shard == null
                && flags.shards.startAt == null;
    }

    /** Measures the load. If it is extensible, ever longer runs follow until all of them together decide its objectives. */
    private ExitStatus runUntilDecided(LoadSpec given, boolean isExtensible, LoadOptions options, Terminal terminal) {
        Budget budget = Budget.of(given.settings());
        LoadSpec test = given;
        if (isExtensible) {
            // As an iteration it is judged together with any later runs, and so is not refused for being short.
            test = given.withWorkload(budget.fitted(given.workload())).with(ITERATION, given.get(ITERATION));
            terminal.tell(budget.announcement("the load", Text.count(budget.forks(), "run")));
        }
        List<RunResult> runs = new ArrayList<>();
        boolean isSaved = true;
        for (LoadSpec next = test; ; ) {
            Path file = fileFor(null);
            RunResult result = measure(next, file, terminal);
            runs.add(result);
            isSaved &= save(result, options, file, runs.size() == 1 ? "" : "-run" + runs.size(), terminal);
            Point point = Point.of("run", Map.of(), List.of(runs));
            OptionalDouble factor = isExtensible && !terminal.interrupt().isDone()
                    ? Criteria.nextLengthFactor(point)
                    : OptionalDouble.empty();
            if (factor.isEmpty()) {
                return terminal.conclude(Judge.byStoredObjectives(List.of(point)))
                        .provided(isSaved);
            }
            terminal.tell(
                    "# The objectives are still undecided, so a longer run follows. All the runs are judged together.");
            next = test.withWorkload(test.workload().lengthened(factor.getAsDouble()))
                    .with(ITERATION, test.get(ITERATION) + runs.size());
        }
    }

    /** A shard has only a part of the requests, so what it cannot decide is left to {@code merge}. */
    private ExitStatus runShard(LoadSpec test, Shard shard, LoadOptions options, Terminal terminal) {
        Path file = requireNonNull(fileFor(shard));
        RunResult result = measure(test, file, terminal);
        Objectives objectives = Objectives.of(test.settings().with(ALLOW_UNDECIDED, true));
        ExitStatus status = terminal.conclude(Judge.ofEvery(List.of(Point.of(result)), point -> objectives));
        if (Files.exists(file)) {
            // This shard ran twice, because the file system's locks do not reach other machines. Both files are kept,
            // so that
            // merge reports the duplicate.
            file = OutputFiles.unused(file.resolveSibling(""), shard.fileStem() + "-again");
        }
        return status.provided(save(result, options, file, "", terminal));
    }

    /** Runs the test, and prints its table. */
    private RunResult measure(LoadSpec planned, @Nullable Path file, Terminal terminal) {
        RunResult result;
        try (ProgressDisplay progress = new ProgressDisplay(terminal, flags.report.quiet)) {
            if (!flags.report.quiet) {
                terminal.tell(
                        "Preparing to measure " + (flags.simulate ? "the simulator" : planned.endpoint()) + " with "
                                + Text.join(
                                        " and ",
                                        planned.workload().parts(),
                                        part -> part.dataset().description()));
            }
            LoadTest test = Specs.wrap(planned, LoadTest.class);
            LoadTest journalled = file == null ? test : test.journal(Journal.beside(file));
            result =
                    journalled.onProgress(progress).stopOn(terminal.interrupt()).run();
        }
        terminal.out().print(((MeasuredRun) result).render(flags.report.table()));
        terminal.out().flush();
        return result;
    }

    /** Prints what would be sent. This reads the dataset and the tokenizer, but calls no server. */
    private void showPlan(ParsedLoad load, Endpoint endpoint, Terminal terminal) {
        WorkloadChecks.requireReadable(List.of(load.workload()));
        String servers = flags.simulate
                ? "the simulator"
                : Text.join(" and ", Specs.of(endpoint).servers(), Object::toString);
        terminal.print(Text.oneLine(
                        "To " + servers + ": "
                                + PlanText.workload(load.workload().plan()),
                        2000) + "\n");
        load.findings().forEach(terminal::tell);
    }

    /**
     * Builds the test. It waits for {@code --start-at} if that was given; otherwise a shard waits for the other shards.
     */
    private LoadSpec testWithStartTime(ParsedLoad load, Endpoint endpoint, @Nullable Shard shard, Terminal terminal)
            throws IOException {
        Instant startAt = flags.shards.startAt == null ? null : parseStartTime(flags.shards.startAt);
        // The server has one profiler, however many shards call it.
        Settings client = shard == null || shard.index() == 0
                ? load.client()
                : load.client().without(PROFILE);
        LoadSpec test = new ParsedLoad(load.workload(), client, load.findings())
                .applyTo(LoadSpec.of(Specs.of(endpoint), load.workload()));
        if (shard == null) {
            return startAt == null ? test : test.withStart(() -> startAt);
        }
        Path out = flags.requireShardable(load.workload());
        Duration timeout = SettingValues.time("--shard-timeout", flags.shards.shardTimeout);
        Rendezvous rendezvous = new Rendezvous(out, shard, timeout, terminal.interrupt()::isDone);
        LoadSpec share = test.withFact("start.clockOffsetMillis", Text.decimals(rendezvous.clockOffsetMillis(), 3));
        long textSalt = startAt == null ? ShardFiles.textSaltIn(out) : startAt.toEpochMilli();
        return share.withTextSalt(textSalt).with(SHARD, shard).withStart(() -> {
            terminal.startMeasuring();
            terminal.tell("Shard " + shard + " is ready, and waits for " + (startAt == null ? "the others" : startAt));
            return startAt == null ? rendezvous.await() : startAt;
        });
    }

    private static Instant parseStartTime(String text) {
        try {
            return text.matches("\\d{10}")
                    ? Instant.ofEpochSecond(Long.parseLong(text))
                    : OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            String fix = "use a time with its zone, such as 2026-01-31T12:00:00Z, or seconds since 1970";
            throw SettingValues.bad("--start-at", text, fix);
        }
    }

    /** Returns the file for the result, or null if {@code --out} was not given. */
    private @Nullable Path fileFor(@Nullable Shard shard) {
        Path out = flags.report.out;
        if (out == null) {
            return null;
        }
        return shard == null
                ? OutputFiles.unused(out, "streamgauge-" + VllmResultJson.date(Instant.now()))
                : ShardFiles.fileOf(out, shard);
    }

    private boolean save(RunResult result, LoadOptions options, @Nullable Path file, String suffix, Terminal terminal) {
        VllmResultJson json = new VllmResultJson(result, options, flags.report);
        boolean isSaved = file == null || terminal.save(file, result::save);
        if (isSaved && file != null) {
            Journal.discard(file);
        }
        boolean isSavedForVllm = !flags.report.savesVllmJson() || terminal.save(json.file(suffix), json::saveTo);
        return isSaved && isSavedForVllm;
    }
}

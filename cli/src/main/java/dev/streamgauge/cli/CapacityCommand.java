package dev.streamgauge.cli;

import dev.streamgauge.bench.Capacity;
import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.cli.internal.ViewFlags;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.judge.Sizing;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.imported.internal.Demand;
import dev.streamgauge.toolkit.internal.SloFlag;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.toolkit.report.internal.CapacityPage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code capacity}, which estimates from stored results how many GPUs a demand needs. */
@Command(
        name = "capacity",
        description =
                "Says how many GPUs a demand needs, and what they cost, from measured points that met the objectives.")
final class CapacityCommand implements Subcommand {
    @Parameters(arity = "1..*", paramLabel = "RESULTS", description = "Files or folders, ours or another tool's.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--demand",
            required = true,
            paramLabel = "AMOUNT",
            description =
                    "Requests a second, as in 100; users, as in 500users; or a trace, whose busiest minute counts.")
    String demand = "";

    @Option(
            names = "--demand-lengths",
            paramLabel = "IN:OUT",
            description =
                    "The mean tokens of the demand's prompts and replies. Lighter points are left out. Default: the trace's.")
    private @Nullable String demandLengths;

    @Option(
            names = "--allow-undecided",
            description = "Size from points that look as if they meet the objectives, though that is not shown.")
    boolean allowsUndecided;

    @Option(
            names = "--gpu-price",
            required = true,
            paramLabel = "PER_HOUR",
            description = "What one GPU costs for an hour, in any currency.")
    double gpuPrice;

    @Option(names = "--gpus", paramLabel = "N", description = "A replica's GPUs, where the results lack it.")
    private @Nullable Integer gpus;

    @Option(
            names = "--headroom",
            paramLabel = "SHARE",
            description = "How much of each replica is kept free, as 0.2 or 20%%. Default: none.")
    String headroom = "0";

    @Mixin
    SloFlag slo = new SloFlag();

    @Mixin
    OutputFlags output = new OutputFlags();

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        Report report = SettingValues.set(Report.load(files.toArray(Path[]::new)), "--gpus", gpus, Report::gpus);
        CapacityPage page = new CapacityPage(Specs.of(report));
        Demand wanted = demandLengths == null
                ? Demand.parse(demand)
                : Demand.parse(demand).withLengths(demandLengths);
        Capacity capacity = SettingValues.set(
                wanted.applyTo(Capacity.of(page.results())), "--gpu-price", gpuPrice, Capacity::gpuPrice);
        capacity = SettingValues.set(capacity, "--gpus", gpus, Capacity::gpus);
        capacity = SettingValues.set(
                capacity, "--headroom", SettingValues.share("--headroom", headroom), Capacity::headroom);
        Objectives given = slo.objectives(ViewFlags.metricsOf(report));
        // Results of formats 1 and 2 store their objectives only with their folder's verdict.
        Map<Metric, Double> limits = Copies.joined(Specs.of(report).verdicts().objectives(), given.limits());
        Sizing sizing = Specs.of(capacity).withObjectives(new Objectives(limits, 0, allowsUndecided));
        output.write(page.document(sizing, wanted), Specs.of(report).files(), terminal);
        if (!sizing.options().isEmpty()) {
            return ExitStatus.SUCCEEDED;
        }
        boolean couldPass = !sizing.withObjectives(new Objectives(limits, 0, true))
                .options()
                .isEmpty();
        return couldPass ? ExitStatus.UNDECIDED : ExitStatus.FAILED;
    }
}

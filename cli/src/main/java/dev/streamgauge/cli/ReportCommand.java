package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.cli.internal.ViewFlags;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.internal.SloFlag;
import dev.streamgauge.toolkit.report.Report;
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

/** Implements {@code report}, which shows stored results from Streamgauge or from other tools. */
@Command(name = "report", description = "Shows results: ours, other tools' JSON, or pasted tables.")
final class ReportCommand implements Subcommand {
    @Parameters(arity = "1..*", paramLabel = "FILE", description = "Files or folders.")
    List<Path> files = new ArrayList<>();

    @Mixin
    OutputFlags output = new OutputFlags();

    @Mixin
    ViewFlags view = new ViewFlags();

    @Option(
            names = "--history",
            description = "Show each point over the nights that the files hold, and where a figure shifted.")
    boolean isHistory;

    @Option(
            names = "--requests",
            description = "Write a line for each request in place of the report. The --format is csv or jsonl.")
    boolean exportsRequests;

    @Mixin
    SloFlag slo = new SloFlag();

    @Option(
            names = "--gpu-price",
            paramLabel = "PER_HOUR",
            description = "Show each point's cost, and draw it against speed.")
    private @Nullable Double gpuPrice;

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        Report report = view.applyTo(Report.load(files.toArray(Path[]::new)));
        if (exportsRequests) {
            boolean hasOtherFlags = isHistory
                    || gpuPrice != null
                    || view.choosesFigures()
                    || slo.objectives(ViewFlags.metricsOf(report)).hasLimits();
            if (hasOtherFlags) {
                throw new IllegalArgumentException(
                        "--requests writes every field of every request, so it goes only with --format, --output and --steady; leave the other flags out");
            }
            Specs.of(report).findings().forEach(terminal::tell);
            output.writeRequests(report.results().points(), Specs.of(report).files(), terminal);
            return ExitStatus.SUCCEEDED;
        }
        for (Map.Entry<Metric, Double> limit :
                slo.objectives(ViewFlags.metricsOf(report)).limits().entrySet()) {
            report = report.slo(limit.getKey(), limit.getValue());
        }
        report = SettingValues.set(report, "--gpu-price", gpuPrice, Report::gpuPrice);
        if (isHistory) {
            report = report.history();
        }
        output.write(Specs.of(report).document(), Specs.of(report).files(), terminal);
        return ExitStatus.SUCCEEDED;
    }
}

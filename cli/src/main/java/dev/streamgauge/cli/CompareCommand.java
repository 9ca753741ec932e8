package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.cli.internal.ViewFlags;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code compare}, which shows two sets of results side by side and can fail on a regression. */
@Command(name = "compare", description = "Compares B with A, or the two runs or series in one file.")
final class CompareCommand implements Subcommand {
    @Parameters(
            index = "0..1",
            arity = "1..2",
            paramLabel = "FILE",
            description = "A and B, each a file or a folder; or one that holds both.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--fail-on-regression",
            paramLabel = "PERCENT",
            description =
                    "Exit 1 if output throughput, or each --metric, is worse by more than this, or cannot be compared; exit 3 if that is undecided.")
    private @Nullable String allowedLoss;

    @Option(names = "--beyond-noise", description = "Judge the change by its interval, as every gate does.")
    boolean isBeyondNoise;

    @Option(names = "--allow-undecided", description = "Let a change pass that the evidence does not decide.")
    boolean allowsUndecided;

    @Mixin
    OutputFlags output = new OutputFlags();

    @Mixin
    ViewFlags view = new ViewFlags();

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        if ((isBeyondNoise || allowsUndecided) && allowedLoss == null) {
            throw new IllegalArgumentException((isBeyondNoise ? "--beyond-noise" : "--allow-undecided")
                    + " is for a gate; add --fail-on-regression PERCENT");
        }
        Report first = Report.load(files.get(0));
        Report report = view.applyTo(
                files.size() == 1 ? first.compared() : Report.load(files.get(1)).against(first));
        Verdicts gate = allowedLoss == null
                ? null
                : Specs.of(report).gate(SettingValues.percent("--fail-on-regression", allowedLoss), allowsUndecided);
        boolean isImported = Specs.of(first).found().stream()
                .allMatch(found -> found.point().runs().isEmpty());
        if (gate != null && isImported && files.size() > 1 && Files.isSameFile(files.get(0), files.get(1))) {
            throw SettingValues.bad("B", files.get(1), "that is also A, so the gate cannot fail; name the new results");
        }
        output.write(
                Specs.of(report)
                        .withVerdicts(gate == null ? Verdicts.NONE : gate)
                        .document(),
                Specs.of(report).files(),
                terminal);
        if (gate == null) {
            return ExitStatus.SUCCEEDED;
        }
        return terminal.conclude(gate);
    }
}

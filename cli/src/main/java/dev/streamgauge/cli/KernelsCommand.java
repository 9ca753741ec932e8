package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.kernel.internal.KernelData;
import dev.streamgauge.toolkit.kernel.internal.KernelFiles;
import dev.streamgauge.toolkit.kernel.internal.KernelPages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code kernels}, which shows the GPU time of each kernel in a profile, or compares two profiles. */
@Command(
        name = "kernels",
        description = "Shows the kernels of a torch or rocprofv3 profile, or the difference between two.")
final class KernelsCommand implements Subcommand {
    @Parameters(
            index = "0..1",
            arity = "1..2",
            paramLabel = "FILE",
            description =
                    "A, and B to compare it with; each a file or a folder. A text with two tables is compared with itself.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--group",
            paramLabel = "NAME=REGEX",
            description = "Count the kernels whose names hold a match as one.")
    List<String> groups = new ArrayList<>();

    @Option(
            names = "--rank",
            paramLabel = "N",
            description = "Only this table of each, from 0. Default: every one, never summed.")
    private @Nullable Integer rank;

    @Option(names = "--top", paramLabel = "N", description = "Rows to show. Default 20; CSV and JSON have them all.")
    int rows = KernelPages.DEFAULT_ROWS;

    @Mixin
    OutputFlags output = new OutputFlags();

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        Checks.atLeast("--top", rows, 1);
        List<KernelData> a = read(files.get(0));
        List<KernelData> b = files.size() > 1 ? read(files.get(1)) : List.of();
        Document document;
        if (b.isEmpty()) {
            // Two pasted tables are compared. The tables of a folder, or of the devices in a trace, are ranks.
            boolean twoPasted = a.size() == 2
                    && !Files.isDirectory(files.get(0))
                    && !a.get(0).name().contains(", device ");
            document = twoPasted
                    ? KernelPages.difference(a.subList(0, 1), a.subList(1, 2), rows)
                    : KernelPages.of(a, rows);
        } else if (a.size() == b.size()) {
            document = KernelPages.difference(a, b, rows);
        } else {
            throw new IllegalArgumentException(files.get(0) + " has " + Text.count(a.size(), "table") + " and "
                    + files.get(1) + " has " + b.size() + ", and ranks are never summed; choose one with --rank");
        }
        for (String group : SettingValues.pairs("--group", groups).keySet()) {
            if (Stream.concat(a.stream(), b.stream())
                    .allMatch(table -> table.kernel(group).isEmpty())) {
                document.findings.add(
                        Finding.warning(Finding.Kind.PROFILED, "The group " + group + " matches no kernel."));
            }
        }
        output.write(document, files, terminal);
        return ExitStatus.SUCCEEDED;
    }

    private List<KernelData> read(Path file) throws IOException {
        List<KernelData> tables = new ArrayList<>(KernelFiles.load(file));
        SettingValues.pairs("--group", groups)
                .forEach((name, regex) -> tables.replaceAll(table -> table.group(name, regex)));
        return rank == null ? tables : List.of(tables.get(Checks.between("--rank", rank, 0, tables.size() - 1)));
    }
}

package dev.streamgauge.cli;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.toolkit.cluster.internal.Merge;
import dev.streamgauge.toolkit.imported.internal.ResultFiles;
import dev.streamgauge.toolkit.internal.Flags;
import dev.streamgauge.toolkit.internal.OutputFiles;
import dev.streamgauge.toolkit.internal.ShareConverter;
import dev.streamgauge.toolkit.internal.Terminal;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.toolkit.vllm.internal.BenchServeCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Joins shards into an ordinary result. */
@Command(name = "merge", description = "Joins the shards in a folder into one result there, and prints it.")
final class MergeCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "The shards' --out.")
    Path folder = Path.of("");

    @Option(
            names = "--max-failure-rate",
            converter = ShareConverter.class,
            paramLabel = "SHARE",
            description = "Exit 1 if more than this share fails, such as 0.05 or 5%%. Default 0.")
    double maxFailureRate;

    /** How a load is printed. */
    Function<RunResult, String> table = RunResult::toString;

    private final Terminal terminal;

    MergeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        Flags.share("--max-failure-rate", maxFailureRate);
        Merge merge = new Merge(folder);
        if (merge.isLoad()) {
            RunResult result = merge.load();
            terminal.print(table.apply(result));
            terminal.err().println("Saved " + folder.resolve(ResultFiles.MERGED));
            return BenchServeCommand.passes(result, maxFailureRate, terminal) ? Terminal.SUCCEEDED : Terminal.FAILED;
        }
        Results results = merge.sweep();
        terminal.print(Report.of(results).render("text"));
        boolean saved = OutputFiles.save(
                folder.resolve("report.html"), file -> Report.of(results).save(file), terminal);
        boolean nothingRan =
                results.points().stream().allMatch(point -> point.forks().isEmpty());
        List<Point> unfinished = results.points().stream()
                .filter(point -> point.failure()
                                .filter(why -> nothingRan || !point.isSkipped())
                                .isPresent()
                        || point.runs().stream().anyMatch(run -> run.failureRate() > maxFailureRate))
                .toList();
        if (!unfinished.isEmpty()) {
            terminal.err().println("error: the result is incomplete at " + Text.oneLine(unfinished.toString(), 400));
        }
        return saved && unfinished.isEmpty() ? Terminal.SUCCEEDED : Terminal.FAILED;
    }
}

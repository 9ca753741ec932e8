package dev.streamgauge.cli;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.toolkit.cluster.internal.ShardMerger;
import dev.streamgauge.toolkit.imported.internal.ResultFiles;
import dev.streamgauge.toolkit.internal.SettingFlags;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Implements {@code merge}, which joins shards into one result and judges it by the shards' objectives. */
@Command(
        name = "merge",
        description =
                "Joins the shards in a folder into one result there, prints it, and judges it by the shards' objectives.")
final class MergeCommand implements Subcommand {
    @Parameters(paramLabel = "DIR", description = "The shards' --out.")
    Path folder = Path.of("");

    @Spec
    CommandSpec spec;

    @Override
    public List<Setting<?>> settings() {
        return ClientSettings.OBJECTIVES.all();
    }

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        return merge(folder, SettingFlags.givenTo(spec), RunResult::toString, terminal);
    }

    /**
     * Merges and judges the shards in a folder. {@code objectives} are added to the stored objectives, and {@code
     * table} renders the result if the shards are parts of one load.
     */
    static ExitStatus merge(Path folder, Settings objectives, Function<RunResult, String> table, Terminal terminal)
            throws IOException {
        ShardMerger merge = new ShardMerger(folder);
        List<Point> points;
        boolean isSaved = true;
        if (merge.isLoad()) {
            RunResult result = merge.load();
            terminal.print(table.apply(result));
            terminal.tell("Saved " + folder.resolve(ResultFiles.MERGED));
            points = List.of(Point.of(result));
        } else {
            Results results = merge.sweep();
            terminal.print(Report.of(results).render("text"));
            isSaved = terminal.save(folder.resolve("report.html"), Report.of(results)::save);
            points = results.points();
        }
        Verdicts verdicts = Judge.ofEvery(
                points, point -> Objectives.of(PointData.planOf(point).client().mergedWith(objectives)));
        return terminal.conclude(verdicts).provided(isSaved);
    }
}

package dev.streamgauge.toolkit.vllm.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.measure.ResultTable;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Latency;
import dev.streamgauge.toolkit.internal.OutputFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Declares the flags of {@code bench serve} that say which figures to print and where to save the results. It checks
 * their values, makes the table of the chosen metrics and percentiles, and checks that the output folders are writable.
 */
public final class ReportFlags {
    @Option(
            names = "--percentile-metrics",
            paramLabel = "LIST",
            description = "Any of ttft,tpot,itl,e2el. Default ttft,tpot,itl.")
    String metrics = "ttft,tpot,itl";

    @Option(names = "--metric-percentiles", paramLabel = "LIST", description = "Such as 50,90,99.9. Default 99.")
    String percentiles = "99";

    @Option(names = "--out", paramLabel = "DIR", description = "Write Streamgauge's own result file there.")
    public @Nullable Path out;

    @Option(names = "--save-result", description = "Write vLLM's result JSON.")
    boolean saveResult;

    @Option(names = "--append-result", description = "Add vLLM's result JSON to the file as a new line.")
    boolean appendResult;

    @Option(names = "--result-dir", paramLabel = "DIR", description = "The folder for vLLM's result JSON.")
    Path resultDir = Path.of("");

    @Option(
            names = "--result-filename",
            paramLabel = "NAME",
            description = "Default: from the label, load, model and date.")
    @Nullable
    Path resultFilename;

    @Option(names = "--disable-tqdm", description = "Show no progress.")
    public boolean quiet;

    public ResultTable table() {
        List<String> named =
                List.of(metrics.split(",", -1)).stream().map(String::strip).toList();
        List<String> known =
                ResultTable.LATENCIES.stream().map(Latency::toString).toList();
        named.forEach(name -> SettingValues.oneOf("--percentile-metrics", name, known));
        List<Latency> latencies = ResultTable.LATENCIES.stream()
                .filter(each -> named.contains(each.toString()))
                .toList();
        List<Double> percents = Arrays.stream(percentiles.split(",", -1))
                .map(text -> SettingValues.number("--metric-percentiles", text))
                .distinct()
                .toList();
        if (percents.stream().anyMatch(percent -> percent < 0 || percent > 100)) {
            throw SettingValues.bad("--metric-percentiles", percentiles, "use numbers from 0 to 100");
        }
        percents.forEach(
                percent -> SettingValues.named("--metric-percentiles", () -> Checks.statedPercentile(percent)));
        return new ResultTable(latencies, percents);
    }

    public boolean savesVllmJson() {
        return saveResult || appendResult;
    }

    public void requireWritable(boolean saveDetailed, Consumer<String> notes) {
        if (out != null) {
            OutputFiles.requireWritableFolder("--out", out);
        }
        if (!savesVllmJson()) {
            if (resultFilename != null || !resultDir.toString().isEmpty() || (saveDetailed && out == null)) {
                notes.accept("note: vLLM's result JSON is written only with --save-result");
            }
            return;
        }
        Path file = resultDir
                .resolve(resultFilename == null ? Path.of("result.json") : resultFilename)
                .toAbsolutePath();
        if (Files.isDirectory(file)) {
            throw SettingValues.bad("--result-filename", file, "that is a folder; name a file");
        }
        if (!Files.exists(file) || Files.isRegularFile(file)) {
            OutputFiles.requireWritableFolder("--result-dir", requireNonNull(file.getParent()));
        }
    }
}

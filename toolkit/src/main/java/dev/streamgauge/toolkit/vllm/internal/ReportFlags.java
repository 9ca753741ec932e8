package dev.streamgauge.toolkit.vllm.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.ResultTable;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.toolkit.internal.OutputFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What to print and save. */
public final class ReportFlags {
    @Option(
            names = "--percentile-metrics",
            paramLabel = "LIST",
            description = "Any of ttft,tpot,itl,e2el. Default ttft,tpot,itl.")
    String metrics = "ttft,tpot,itl";

    @Option(names = "--metric-percentiles", paramLabel = "LIST", description = "Such as 50,90,99.9. Default 99.")
    String percentiles = "99";

    @Option(
            names = "--goodput",
            arity = "1..*",
            paramLabel = "NAME:MS",
            description = "Limits on ttft, tpot and e2el, such as ttft:500 tpot:50.")
    List<String> goodput = new ArrayList<>();

    @Option(names = "--out", paramLabel = "DIR", description = "Write Streamgauge's own result file there.")
    public @Nullable Path out;

    @Option(names = "--save-result", description = "Write vLLM's result JSON.")
    boolean saveResult;

    @Option(names = "--save-detailed", description = "Keep each reply's text and gaps in the result files.")
    boolean saveDetailed;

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

    @Option(
            names = "--metadata",
            arity = "0..*",
            paramLabel = "KEY=VALUE",
            description = "Recorded in the result files.")
    List<String> metadata = new ArrayList<>();

    @Option(names = "--label", description = "Recorded, and starts the default file name.")
    @Nullable
    String label;

    @Option(names = "--disable-tqdm", description = "Show no progress.")
    public boolean quiet;

    public ResultTable table() {
        List<String> named = Copies.mapped(List.of(metrics.split(",", -1)), String::strip);
        List<String> known = Copies.mapped(ResultTable.LATENCIES, Latency::toString);
        named.forEach(name -> SettingValues.oneOf("--percentile-metrics", name, known));
        List<Latency> latencies = Copies.filtered(ResultTable.LATENCIES, each -> named.contains(each.toString()));
        List<Double> percents = Arrays.stream(percentiles.split(",", -1))
                .map(text -> SettingValues.number("--metric-percentiles", text))
                .distinct()
                .toList();
        if (percents.stream().anyMatch(percent -> percent < 0 || percent > 100)) {
            throw SettingValues.bad("--metric-percentiles", percentiles, "use numbers from 0 to 100");
        }
        return new ResultTable(latencies, percents, limits(goodput));
    }

    /** A warning if some replies lack a figure that the limits are on. */
    Optional<Finding> unjudgedGoodput(RunResult result) {
        long whole = result.requests().stream()
                .filter(request -> request.isSuccessful() && request.ttft().isEmpty())
                .count();
        String message = Text.count(whole) + " of " + Text.count(result.successful())
                + " replies were not streamed, so they have no TTFT or TPOT."
                + " For goodput their whole latency is held to the TTFT limit, and any TPOT limit passes. Stream, or limit only e2el.";
        return Optional.of(Finding.warning(Finding.Kind.SETUP, message))
                .filter(warning -> whole > 0 && String.join(" ", goodput).matches(".*(ttft|tpot):.*"));
    }

    static @Nullable Goodput limits(List<String> goodput) {
        Goodput limits = Goodput.limits();
        for (String limit :
                goodput.stream().flatMap(Pattern.compile("\\s+")::splitAsStream).toList()) {
            String[] parts = limit.split(":", 2);
            if (parts.length < 2) {
                throw SettingValues.bad("--goodput", limit, "use a name, a colon and milliseconds, such as ttft:500");
            }
            Duration time = SettingValues.millis("--goodput", SettingValues.quantity("--goodput", parts[1], "ms"));
            limits = switch (SettingValues.oneOf("--goodput", parts[0], "ttft", "tpot", "e2el")) {
                case "ttft" -> limits.ttft(time);
                case "tpot" -> limits.tpot(time);
                default -> limits.e2el(time);
            };
        }
        return goodput.isEmpty() ? null : limits;
    }

    Map<String, String> metadata() {
        Map<String, String> pairs = SettingValues.pairs("--metadata", metadata);
        pairs.replaceAll((key, value) -> Secrets.shown(key, Secrets.withoutInline(value)));
        return pairs;
    }

    public boolean savesVllmJson() {
        return saveResult || appendResult;
    }

    public void requireWritable(Consumer<String> notes) {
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

    /** Works the goodput out from the limits that a result records, if it has any. */
    public static RunResult withGoodput(RunResult run) {
        Map<Metric, Double> scores = new LinkedHashMap<>();
        BiConsumer<Metric, RunResult> judge =
                (metric, judged) -> Optional.ofNullable(run.metadata().get(metric.name()))
                        .map(text -> limits(List.of(text)))
                        .ifPresent(limits -> scores.put(metric, judged.goodput(limits)));
        judge.accept(Metric.GOODPUT, run);
        run.parts().forEach(part -> judge.accept(Metric.GOODPUT.ofPart(part), run.part(part)));
        return Summaries.plus(run, Map.of(), scores, List.of());
    }
}

package dev.streamgauge.toolkit.offline.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.ToolRun;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import dev.streamgauge.toolkit.internal.Lines;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Reads the throughputs and token counts that {@code vllm bench throughput} prints, wherever they are in a program's
 * log. It warns if the counts differ from the lengths that were asked for.
 */
public final class ThroughputLog {
    private static final Map<Metric, Pattern> FIGURES = new LinkedHashMap<>();

    static {
        FIGURES.put(Metric.REQUEST_THROUGHPUT, Pattern.compile("Throughput: (\\d{1,15}\\.?\\d*) requests/s"));
        FIGURES.put(Metric.TOTAL_THROUGHPUT, Pattern.compile("requests/s, (\\d{1,15}\\.?\\d*) (?:total )?tokens/s"));
        FIGURES.put(Metric.OUTPUT_THROUGHPUT, Pattern.compile("tokens/s, (\\d{1,15}\\.?\\d*) output tokens/s"));
        FIGURES.put(Metric.INPUT_TOKENS, Pattern.compile("Total num prompt tokens:\\s+(\\d{1,15})"));
        FIGURES.put(Metric.OUTPUT_TOKENS, Pattern.compile("Total num output tokens:\\s+(\\d{1,15})"));
    }

    private ThroughputLog() {}

    /**
     * Returns the program's resource usage with the metrics that it printed. It warns if the token counts differ from
     * the requested lengths.
     */
    public static Summary read(ToolRun.Finished finished, Arguments asked) {
        Map<Metric, Double> figures = new LinkedHashMap<>();
        List<Finding> findings = new ArrayList<>();
        try (Lines lines = new Lines(
                new InputStreamReader(new FileInputStream(finished.log().toFile()), UTF_8))) {
            for (String next = lines.next(); next != null; next = lines.next()) {
                String line = next;
                FIGURES.forEach((metric, pattern) -> pattern.matcher(line)
                        .results()
                        .forEach(match -> figures.put(metric, Double.valueOf(match.group(1)))));
            }
        } catch (IOException e) {
            findings.add(Finding.warning(
                    Finding.Kind.SETUP,
                    "The log " + finished.log() + " cannot be read for its throughput: " + Text.reason(e) + "."));
        }
        Map.of(Metric.INPUT_TOKENS, "input", Metric.OUTPUT_TOKENS, "output").forEach((metric, side) -> {
            double planned = (double) asked.tokens("--num-prompts").orElse(0)
                    * asked.tokens("--" + side + "-len").orElse(0);
            if (planned > 0
                    && !asked.has("--random-range-ratio")
                    && Math.abs(figures.getOrDefault(metric, planned) - planned) > 0.02 * planned) {
                findings.add(Finding.warning(
                        side.equals("input") ? Finding.Kind.INPUT_MISMATCH : Finding.Kind.SHORT_OUTPUTS,
                        "It ran " + Text.count(Math.round(figures.getOrDefault(metric, planned)), side + " token")
                                + " where " + Text.count(Math.round(planned))
                                + " were asked for. From 0.14, some vLLM releases obey only --random-" + side
                                + "-len."));
            }
        });
        return Summaries.plus(finished.usage(), Map.of(), figures, findings);
    }
}

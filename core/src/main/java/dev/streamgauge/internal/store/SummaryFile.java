package dev.streamgauge.internal.store;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.ListedSummary;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the file of a {@link Summary} that has no samples. Result files use its JSON for scores and findings
 * too. It also tells which kind of Streamgauge file a path holds.
 */
public final class SummaryFile {
    public static final String KIND = "streamgauge-summary";

    /** The metadata key that lists the settings that had no effect on the engine's version or card. */
    public static final String DROPPED_KEY = "server.dropped";

    /**
     * The first release recorded a dropped setting only in a finding. This pattern must keep matching the wording in
     * those files.
     */
    private static final Pattern DROPPED_IN_RELEASE_1 = Pattern.compile("(?s)^Dropped (.+?), (?:which|because) .*");

    private SummaryFile() {}

    public static void write(Summary summary, Path file) throws IOException {

        Json.Fields fields = Json.document(KIND, StoredFormat.VERSION)
                .with("plan", RunPlan.of(summary).fields())
                .with("metadata", summary.metadata())
                .with("scores", scoresAsJson(Summaries.figures(summary.scores())))
                .with("findings", findingsAsJson(summary.findings()));
        Json.save(file, fields);
    }

    /**
     * Returns the file's kind, or null if it cannot be read. It reads no further than that field, which Streamgauge
     * writes first, and leaves any error for the file's reader to report.
     */
    public static @Nullable String kindOf(Path file) {
        try (InputStream in = InputFiles.open(file);
                JsonParser parser = Json.FACTORY.createParser(in)) {
            parser.nextToken();
            while (parser.nextToken() == JsonToken.FIELD_NAME
                    && !parser.currentName().equals("kind")) {
                parser.nextToken();
                parser.skipChildren();
            }
            return parser.nextTextValue();
        } catch (IOException e) {
            return null;
        }
    }

    public static Summary read(Path file) throws IOException {
        JsonFields top = JsonFields.load(file).ofKind(KIND, StoredFormat.VERSION);
        return new ListedSummary(
                Scores.of(scores(top, "scores")), StoredFormat.planIn(top), metadata(top), findings(top));
    }

    public static List<?> scoresAsJson(Map<Metric, Double> scores) {
        return scores.entrySet().stream()
                .map(score -> Json.object()
                        .with("name", score.getKey().name())
                        .with("unit", score.getKey().unit())
                        .with("higherIsBetter", score.getKey().isHigherBetter())
                        .with("value", score.getValue()))
                .toList();
    }

    public static List<?> findingsAsJson(List<Finding> findings) {
        return findings.stream()
                .map(finding -> Json.object()
                        .with("kind", finding.kind().name())
                        .with("warning", finding.isWarning())
                        .with("message", finding.message()))
                .toList();
    }

    public static Map<Metric, Double> scores(JsonFields top, String field) throws IOException {
        Map<Metric, Double> scores = new LinkedHashMap<>();
        for (JsonFields score : top.objects(field)) {
            scores.put(metricOf(score), score.number("value"));
        }
        return scores;
    }

    public static Metric metricOf(JsonFields score) throws IOException {
        String name = score.text("name");
        if (name.isBlank()) {
            throw score.wrong("name", "a metric's name");
        }
        return score.flag("higherIsBetter")
                ? Metric.higherIsBetter(name, score.text("unit"))
                : Metric.lowerIsBetter(name, score.text("unit"));
    }

    /** Reads the metadata, and adds {@link #DROPPED_KEY} where a file of the first release lacks it. */
    static Map<String, String> metadata(JsonFields top) throws IOException {
        List<String> dropped = findings(top).stream()
                .filter(finding -> finding.kind().equals(Finding.Kind.TRANSLATED))
                .flatMap(finding -> Text.found(DROPPED_IN_RELEASE_1, finding.message()).stream())
                .toList();
        Map<String, String> stored = top.texts("metadata");
        if (dropped.isEmpty() || stored.containsKey(DROPPED_KEY)) {
            return stored;
        }
        return Copies.plus(stored, DROPPED_KEY, String.join("; ", new TreeSet<>(dropped)));
    }

    public static List<Finding> findings(JsonFields top) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (JsonFields finding : top.objects("findings")) {
            Finding.Kind kind = Finding.Kind.named(finding.text("kind"));
            String message = finding.text("message");
            findings.add(finding.flag("warning") ? Finding.warning(kind, message) : Finding.note(kind, message));
        }
        return findings;
    }
}

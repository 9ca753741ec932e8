package dev.streamgauge.toolkit.imported.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.internal.store.RunFileWriter;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.Summary;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON result file and passes each record to the importer for its format. The file may hold one object, an
 * array or a sequence of objects. Per-request arrays are skipped, so their size does not matter.
 */
public final class JsonResults {
    /** Python writes a bare Infinity or NaN. */
    public static final JsonFactory LENIENT = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private static final Set<String> NESTED =
            Set.of("server_info", "results", "n-samples", "n-shot", "higher_is_better", "streamgauge_findings");
    /** Matches the fields in which GuideLLM, AIPerf and trtllm-bench nest their results. */
    private static final Pattern NESTED_BY_OTHERS = Pattern.compile(
            "benchmarks|records|input_config|engine|machine|(world|request)_info|performance|streaming_metrics"
                    + "|ttft|.*_(latency|throughput|count|length|duration|token)|total_[io]sl");

    private static final Set<String> SKIPPED_FIELDS = Set.of("requests", "cumulative_distribution_function", "pdf");

    private static final Pattern START = Pattern.compile("\\s*(\\{\\s*[\"}]|\\[\\s*\\{|[\\[{]\\s*$)");
    private static final int PEEK_LENGTH = 4096;

    private JsonResults() {}

    /** Returns the runs in a file. The list is empty if the file is not JSON, or is JSON but not a result. */
    public static List<Summary> read(Path file) throws IOException {
        Optional<List<Summary>> runs;
        try (BufferedReader text = InputFiles.reader(file)) {
            runs = looksLikeJson(peek(text)) ? read(text, 1) : Optional.of(List.of());
        } catch (IOException e) {
            String cut = Text.reason(e).contains("end-of-input") ? ". The file is cut short" : "";
            throw new IOException("Cannot read " + file + ": " + Json.problem(e) + cut, e);
        }
        return runs.isPresent() ? runs.get() : List.of(Summary.load(file));
    }

    /** Returns the runs in a text, or nothing if the text is in Streamgauge's own format, which has its own reader. */
    static Optional<List<Summary>> read(Reader text, int firstLine) throws IOException {
        List<Summary> runs = new ArrayList<>();
        try (JsonParser parser = LENIENT.createParser(text)) {
            int firstNonResultLine = 0;
            Set<Integer> lines = new HashSet<>();
            while (Json.nextRecord(parser)) {
                int line = firstLine - 1 + parser.currentTokenLocation().getLineNr();
                Map<String, @Nullable Object> fields = fields(parser);
                if (isOurs(fields)) {
                    return Optional.empty();
                }
                int before = runs.size();
                convert(
                        line,
                        fields,
                        () -> new ImportedRun(
                                line, lines.add(line) ? Integer.toString(line) : line + "#" + (runs.size() + 1)),
                        runs);
                if (runs.size() == before && firstNonResultLine == 0) {
                    firstNonResultLine = line;
                }
            }
            if (firstNonResultLine > 0 && !runs.isEmpty()) {
                throw new IOException("line " + firstNonResultLine
                        + ": this is not a result, though others in the file are; remove it");
            }
        }
        return Optional.of(runs);
    }

    /** Returns the start of a text without consuming it. */
    public static String peek(BufferedReader text) throws IOException {
        char[] start = new char[PEEK_LENGTH];
        text.mark(PEEK_LENGTH);
        int length = Math.max(0, text.read(start));
        text.reset();
        return new String(start, 0, length);
    }

    public static boolean looksLikeJson(String start) {
        return START.matcher(start).lookingAt();
    }

    private static boolean isOurs(Map<String, @Nullable Object> fields) {
        return Stream.of(RunFileWriter.KIND, SummaryFile.KIND, Journal.KIND)
                .anyMatch(kind -> kind.equals(fields.get("kind")));
    }

    private static Map<String, @Nullable Object> fields(JsonParser parser) throws IOException {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            parser.skipChildren();
            return fields;
        }
        while (!isOurs(fields) && parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            if (parser.nextToken().isScalarValue() || NESTED.contains(name)) {
                fields.put(name, Json.read(parser));
            } else if (NESTED_BY_OTHERS.matcher(name.toLowerCase(Locale.ROOT)).matches()
                    && (parser.isExpectedStartObjectToken() || name.equalsIgnoreCase("benchmarks"))) {
                fields.put(name.toLowerCase(Locale.ROOT), pruned(parser));
            } else {
                parser.skipChildren();
            }
        }
        return fields;
    }

    /** Reads a value without its per-request records, which are most of a GuideLLM report. */
    private static @Nullable Object pruned(JsonParser parser) throws IOException {
        if (parser.isExpectedStartArrayToken()) {
            List<@Nullable Object> items = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(pruned(parser));
            }
            return items;
        } else if (!parser.isExpectedStartObjectToken()) {
            return Json.read(parser);
        }
        Json.Fields fields = Json.object();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName().toLowerCase(Locale.ROOT);
            parser.nextToken();
            if (SKIPPED_FIELDS.contains(name)) {
                parser.skipChildren();
            } else {
                fields.put(name, pruned(parser));
            }
        }
        return fields;
    }

    private static void convert(
            int line, Map<String, @Nullable Object> fields, Supplier<ImportedRun> next, List<Summary> runs)
            throws IOException {
        Node file = new Node(line, "", fields);
        List<Node> benchmarks = file.at("benchmarks").items().stream()
                .filter(GuideLlmJson::recognizes)
                .toList();
        for (Node benchmark : benchmarks) {
            runs.add(GuideLlmJson.convert(next.get(), benchmark));
        }
        if (!benchmarks.isEmpty()) {
            return;
        }
        ImportedRun run = next.get();
        if (fields.get("results") instanceof Map && fields.containsKey("n-shot")) {
            runs.add(LmEvalJson.convert(run, fields));
        } else if (AiPerfJson.recognizes(file)) {
            AiPerfJson.read(run, file);
            runs.add(run.finish("AIPerf JSON"));
        } else if (TrtLlmBenchJson.recognizes(file)) {
            TrtLlmBenchJson.read(run, file);
            runs.add(run.finish("trtllm-bench JSON"));
        } else {
            new ServingJson(run, fields).convert().ifPresent(runs::add);
        }
    }
}

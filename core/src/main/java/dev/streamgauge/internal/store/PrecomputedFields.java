package dev.streamgauge.internal.store;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.PrecomputedFigures;
import dev.streamgauge.internal.samples.RequestLatency;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.result.Latency;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.io.output.CountingOutputStream;

/**
 * Writes and reads the fields of a result file that repeat what its rows give: its figures, and its sorted latencies. They are believed
 * only if the file still ends as it was written, and if its figures were defined as this release defines them.
 */
public final class PrecomputedFields {
    /** This must rise whenever any figure is worked out differently from the same rows. */
    static final int VERSION = 1;

    static final String FIGURES = "precomputed";
    private static final String LATENCIES = "latencySteps";
    private static final Pattern ENDING = Pattern.compile("(?s).*,\"bytesBefore\":(\\d{1,18})}\n");
    private static final int ENDING_BYTES = 40;

    /** The time to the first answer is left out, because it usually repeats the TTFT. */
    private static final List<Latency> STORED = List.of(
            Latency.TTFT,
            Latency.TPOT,
            Latency.E2EL,
            Latency.TTFT_FROM_DUE,
            Latency.E2EL_FROM_DUE,
            Latency.CONVERSATION);

    private PrecomputedFields() {}

    /** Each latency's samples are written in rising order, as the steps from one to the next. */
    static void write(MeasuredRun run, WindowWriter writer) throws IOException {
        PrecomputedFigures figures = run.precomputed();
        writer.field(
                FIGURES,
                Json.object()
                        .with("version", VERSION)
                        .with("rows", figures.rows())
                        .with("parts", figures.parts())
                        .with("successful", figures.successful())
                        .with("failed", figures.failed())
                        .with("cancelled", figures.cancelled())
                        .with("inputTokens", figures.inputTokens())
                        .with("outputTokens", figures.outputTokens())
                        .with("whyNoSteadyState", figures.whyNoSteadyState())
                        .with("scores", SummaryFile.scoresAsJson(figures.scores())));
        writer.json().writeObjectFieldStart(LATENCIES);
        // The latencies of a sampled run are histograms, which its totals hold.
        for (Latency latency : run.window().totals() == null ? STORED : List.<Latency>of()) {
            Samples samples = (Samples) latency.of(run);
            writer.numbers(
                    latency.toString(),
                    IntStream.range(0, samples.distinctValues())
                            .mapToLong(i -> samples.valueAt(i) - (i == 0 ? 0 : samples.valueAt(i - 1))));
        }
        writer.json().writeEndObject();
    }

    /** Writes the last field, which says where in the file it stands. */
    static void writeEnding(JsonGenerator json, CountingOutputStream out) throws IOException {
        json.flush();
        json.writeNumberField("bytesBefore", out.getByteCount());
    }

    /** Returns whether the file ends where it says that it does. One that was cut short, edited or compressed does not. */
    public static boolean endsAsWritten(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            byte[] tail = new byte[(int) Math.min(ENDING_BYTES, in.length())];
            long start = in.length() - tail.length;
            in.seek(start);
            in.readFully(tail);
            String text = new String(tail, StandardCharsets.ISO_8859_1);
            Matcher ending = ENDING.matcher(text);
            return ending.matches() && Long.parseLong(ending.group(1)) == start + text.lastIndexOf(',');
        }
    }

    /** Returns empty if a release with other definitions wrote them. */
    static Optional<PrecomputedFigures> figuresIn(JsonFields top) throws IOException {
        JsonFields stored = top.object(FIGURES);
        if (stored.whole("version", 1, Integer.MAX_VALUE) != VERSION) {
            return Optional.empty();
        }
        return Optional.of(new PrecomputedFigures(
                count(stored, "rows"),
                stored.list("parts").stream().map(String::valueOf).toList(),
                count(stored, "successful"),
                count(stored, "failed"),
                count(stored, "cancelled"),
                stored.whole("inputTokens", 0, Long.MAX_VALUE),
                stored.whole("outputTokens", 0, Long.MAX_VALUE),
                stored.text("whyNoSteadyState"),
                SummaryFile.scores(stored, "scores")));
    }

    private static int count(JsonFields stored, String name) throws IOException {
        return (int) stored.whole(name, 0, Integer.MAX_VALUE);
    }

    /** Reads the latencies, ITL among them, by their names. The parser must stand just after the figures. */
    static Map<String, Samples> latenciesIn(JsonParser parser) throws IOException {
        Map<String, Samples> latencies = new HashMap<>();
        enter(parser, LATENCIES);
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            long[] values = integers(parser);
            for (int i = 1; i < values.length; i++) {
                values[i] += values[i - 1];
            }
            latencies.put(name, Samples.ofSorted(RequestLatency.titleOf(name), values));
        }
        enter(parser, "itl");
        parser.nextValue();
        double sumNanos = parser.getDoubleValue();
        parser.nextToken();
        long[] nanos = integers(parser);
        parser.nextToken();
        latencies.put("itl", Samples.counted("ITL", nanos, integers(parser), sumNanos));
        return latencies;
    }

    private static void enter(JsonParser parser, String name) throws IOException {
        if (!name.equals(parser.nextFieldName()) || parser.nextToken() != JsonToken.START_OBJECT) {
            throw new JsonParseException(parser, "\"" + name + "\" is not where it was written");
        }
    }

    private static long[] integers(JsonParser parser) throws IOException {
        LongStream.Builder values = LongStream.builder();
        for (parser.nextToken(); parser.nextToken() == JsonToken.VALUE_NUMBER_INT; ) {
            values.add(parser.getLongValue());
        }
        return values.build().toArray();
    }

    /** Returns whether a reader of the rows has no use for this field. */
    static boolean isRedundant(String field) {
        return field.equals(FIGURES) || field.equals(LATENCIES);
    }
}

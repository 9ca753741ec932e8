package dev.streamgauge.internal.store;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.Interner;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.measure.ServedWork;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a result file for {@code RunResult.load}. It also reads the journal of a run that ended before it could save
 * its result.
 */
public final class RunFileReader {
    private RunFileReader() {}

    public static RunResult read(Path file) throws IOException {
        try (InputStream in = InputFiles.open(file);
                JsonParser parser = Json.FACTORY.createParser(in)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw notAResultFile();
            }
            WindowReader first = WindowReader.of(parser, "the top level", StoredFormat.VERSION);
            return new MeasuredRun(
                    Journal.KIND.equals(first.fields().value("kind"))
                            ? Journal.read(first, parser)
                            : result(first, parser));
        } catch (IOException e) {
            throw new IOException("Cannot read the result " + file + ": " + Json.problem(e), e);
        }
    }

    /**
     * Reads a run's figures, and leaves its samples on disk until they are asked for. Returns empty if the file has no precomputed
     * figures that can be believed, in which case {@link #read} gives the run or the reason.
     */
    public static Optional<MeasuredRun> readWithoutSamples(Path file, Interner names) {
        try {
            return PrecomputedFields.endsAsWritten(file) ? withoutSamples(file, names) : Optional.empty();
        } catch (IOException unusable) {
            return Optional.empty();
        }
    }

    private static Optional<MeasuredRun> withoutSamples(Path file, Interner names) throws IOException {
        JsonFields top;
        try (JsonParser parser = Json.FACTORY.createParser(file.toFile())) {
            top = headerOf(parser, name -> !name.equals("figures")).ofKind(RunFileWriter.KIND, StoredFormat.VERSION);
        }
        long from = top.has("fromNanos") ? top.whole("fromNanos", 0, WindowReader.MAX_NANOS) : 0;
        long duration = top.whole("durationNanos", 0, WindowReader.MAX_NANOS);
        RunData header = dataOf(new WindowReader(top, List.of()), Window.EMPTY.spanning(from, from + duration));
        Instant startedAt = header.startedAt();
        return PrecomputedFields.figuresIn(top)
                .map(figures -> MeasuredRun.onDisk(
                        header, figures, () -> latenciesIn(file, startedAt), () -> samplesIn(file, startedAt), names));
    }

    /** Reads the wanted fields, up to and including the precomputed figures. */
    private static JsonFields headerOf(JsonParser parser, Predicate<String> isWanted) throws IOException {
        Map<String, @Nullable Object> values = new HashMap<>();
        parser.nextToken();
        for (String name = "";
                !name.equals(PrecomputedFields.FIGURES) && parser.nextToken() == JsonToken.FIELD_NAME; ) {
            name = parser.currentName();
            parser.nextToken();
            if (isWanted.test(name)) {
                values.put(name, Json.read(parser));
            } else {
                parser.skipChildren();
            }
        }
        return new JsonFields("the top level", values);
    }

    /** Reads the precomputed latencies of a run that was loaded from this file, or saved to it. */
    public static Map<String, Samples> latenciesIn(Path file, Instant startedAt) {
        try (JsonParser parser = Json.FACTORY.createParser(file.toFile())) {
            requireSameRun(
                    file, new WindowReader(headerOf(parser, "startedAt"::equals), List.of()).startedAt(), startedAt);
            return PrecomputedFields.latenciesIn(parser);
        } catch (IOException e) {
            throw samplesLost(e);
        }
    }

    /** Reads the samples of a run that was loaded from this file, or saved to it. */
    public static Window samplesIn(Path file, Instant startedAt) {
        try {
            RunResult run = read(file);
            requireSameRun(file, run.startedAt(), startedAt);
            return ((MeasuredRun) run).window();
        } catch (IOException e) {
            throw samplesLost(e);
        }
    }

    private static void requireSameRun(Path file, Instant found, Instant expected) throws IOException {
        if (!found.equals(expected)) {
            throw new IOException(file + " now holds another run");
        }
    }

    private static UncheckedIOException samplesLost(IOException cause) {
        return new UncheckedIOException(
                Text.reason(cause) + ". A large sweep's samples stay on disk, so load its folder again", cause);
    }

    private static RunData result(WindowReader reader, JsonParser parser) throws IOException {
        JsonFields top = reader.fields();
        if (!RunFileWriter.KIND.equals(top.value("kind")) || !top.has("schemaVersion")) {
            throw notAResultFile();
        }
        if (parser.nextToken() != null) {
            throw new JsonParseException(parser, "more follows the result; a file holds one run");
        }
        top.list("requests");
        long duration = top.whole("durationNanos", 0, WindowReader.MAX_NANOS);
        Window window = reader.window(duration);
        long from = fromNanos(top, window);
        return dataOf(reader, window.spanning(from, from + duration));
    }

    private static RunData dataOf(WindowReader reader, Window window) throws IOException {
        JsonFields top = reader.fields();
        return new RunData(
                reader.startedAt(),
                top.flag("complete"),
                window,
                StoredFormat.planIn(top),
                SummaryFile.metadata(top),
                SummaryFile.scores(top, "observed"),
                SummaryFile.findings(top),
                reader.readings(),
                top.has("slice") ? slice(top.object("slice")) : null,
                top.has("served") ? served(top.object("served")) : null);
    }

    /**
     * Formats 1 and 2 did not store the start of the window. In those formats, a merged run that kept every row counted
     * from its first send.
     */
    private static long fromNanos(JsonFields top, Window window) throws IOException {
        if (top.has("fromNanos")) {
            return top.whole("fromNanos", 0, WindowReader.MAX_NANOS);
        }
        boolean isOldMerge = !top.has("plan") && top.object("metadata").has("shards") && window.totals() == null;
        return isOldMerge
                ? window.rows().stream().mapToLong(row -> row.sentNanos).min().orElse(0)
                : 0;
    }

    private static Slice slice(JsonFields stored) throws IOException {
        for (Slice.Kind kind : EnumSet.range(Slice.Kind.PART, Slice.Kind.STEADY)) {
            if (kind.key().equals(stored.text("kind"))) {
                return new Slice(kind, stored.text("which"));
            }
        }
        throw stored.wrong("kind", "part, turn, replica, adapter, stage or steady");
    }

    private static ServedWork served(JsonFields stored) throws IOException {
        return new ServedWork(stored.number("requests"), stored.number("inputTokens"), stored.number("outputTokens"));
    }

    private static IOException notAResultFile() {
        return new IOException("it has no \"kind\": \"" + RunFileWriter.KIND
                + "\" and \"schemaVersion\". Use a file from RunResult.save or --out");
    }
}

package dev.streamgauge.internal.store;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.measure.ServedWork;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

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
        return new RunData(
                reader.startedAt(),
                top.flag("complete"),
                window.spanning(from, from + duration),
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
        for (Slice.Kind kind : Slice.Kind.values()) {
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

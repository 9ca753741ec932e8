package dev.streamgauge.internal.trace;

import com.fasterxml.jackson.core.JsonParser;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Reads the objects of a JSON trace one at a time, each with its line number for error messages. It also parses the
 * times, token counts and hash ids that all JSON formats have.
 */
final class JsonRecords implements Closeable {
    private final JsonParser parser;
    private final String idsKey;
    private final Timestamps timestamps = new Timestamps(false);

    JsonRecords(Path file, String idsKey) throws IOException {
        this.parser = Json.FACTORY.createParser(InputFiles.open(file));
        this.idsKey = idsKey;
    }

    /** Returns the next object, or null at the end of the file. */
    @Nullable
    JsonFields next() throws IOException {
        return Json.nextRecord(parser)
                ? new JsonFields("line " + parser.currentTokenLocation().getLineNr(), Json.read(parser, idsKey))
                : null;
    }

    /** Reads a field that holds either a date with a time, or a number in the given unit. */
    long nanos(JsonFields record, String key, long unitNanos) throws IOException {
        long written =
                record.value(key) instanceof String text ? timestamps.nanosOf(text.strip()) : Timestamps.UNREADABLE;
        if (written != Timestamps.UNREADABLE) {
            return written;
        }
        double nanos = record.number(key) * unitNanos;
        if (nanos < 0 || nanos > 4e18) {
            throw record.wrong(
                    key,
                    "a time from 0, in units of " + Text.plain(unitNanos / 1e9)
                            + " s; if its unit is another, give that");
        }
        return Math.round(nanos);
    }

    static int tokens(JsonFields record, String key) throws IOException {
        return (int) record.whole(key, 0, TraceRow.MAX_INPUT_TOKENS);
    }

    long[] ids(JsonFields record) throws IOException {
        Object ids = record.value(idsKey);
        if (ids != null && !(ids instanceof long[])) {
            throw record.wrong(idsKey, "a list of ids");
        }
        return ids == null ? TraceRow.Blocks.NONE.ids() : (long[]) ids;
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}

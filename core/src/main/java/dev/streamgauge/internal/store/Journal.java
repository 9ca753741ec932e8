package dev.streamgauge.internal.store;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.control.JitWarmable;
import dev.streamgauge.internal.measure.Audit;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.MetricSample;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.samples.WindowAccumulator;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Appends each window of a running test to a file, so that the measurements survive if the process is killed. The first
 * line describes the run, and each later line is one window in JSON. This class also reads a journal back as an
 * incomplete run, which it audits, and deletes a journal once its result has been saved.
 */
public record Journal(Path file) implements Observer, JitWarmable {
    public static final String KIND = "streamgauge-journal";
    public static final String ENDING = ".journal";

    /** Returns the journal's path for a run whose result will be saved in this file. */
    public static Path beside(Path result) {
        return result.resolveSibling(String.valueOf(result.getFileName()).replaceFirst("\\.json$", "") + ENDING);
    }

    /** Whether the file is a journal whose run went on to save its result. */
    public static boolean isSuperseded(Path file) {
        return file.toString().endsWith(ENDING) && Files.exists(resultOf(file));
    }

    private static Path resultOf(Path journal) {
        return journal.resolveSibling(FilenameUtils.removeExtension(String.valueOf(journal.getFileName())) + ".json");
    }

    /**
     * Deletes the journal of a result that has been saved. A failure does no harm, since readers ignore a journal that
     * has a result.
     */
    public static void discard(Path result) {
        FileUtils.deleteQuietly(beside(result).toFile());
    }

    @Override
    public Consumer<RunResult> begin(Observation run) {
        Appender appender = new Appender(file, run);
        run.eachWindow(window -> appender.append(((MeasuredRun) window).data()));
        return result -> appender.close();
    }

    @Override
    public void warmUp(RunData sample) throws IOException {
        try (JsonGenerator json = Json.FACTORY.createGenerator(OutputStream.nullOutputStream())) {
            writeLine(json, MeasuredRun.ofWindow(sample).data());
        }
    }

    private static void writeLine(JsonGenerator json, RunData data) throws IOException {
        WindowWriter writer = new WindowWriter(json, true);
        json.writeStartObject();
        writer.field("toNanos", data.window().toNanos());
        writer.field("findings", SummaryFile.findingsAsJson(data.findings()));
        writer.writeReadings(data.readings());
        writer.write(data.window());
        json.writeEndObject();
        json.writeRaw('\n');
        json.flush();
    }

    private static final class Appender {
        private final Path file;
        private final Observation run;
        private @Nullable JsonGenerator json;
        private boolean hasFailed;
        private boolean hasHeader;

        Appender(Path file, Observation run) {
            this.file = file;
            this.run = run;
            try {
                Path folder =
                        Folders.create(requireNonNull(file.toAbsolutePath().getParent()));
                if (Files.isRegularFile(file) && Files.size(file) > 0) {
                    Files.move(file, file.resolveSibling("failed-" + UUID.randomUUID() + "-" + file.getFileName()));
                }
                // A channel would close when the thread is interrupted, which is how a run is cancelled.
                json = Json.FACTORY.createGenerator(
                        new BufferedOutputStream(new FileOutputStream(file.toFile()), 1 << 16));
                json.setRootValueSeparator(null);
                Folders.sync(folder);
            } catch (IOException e) {
                fail(e, 0);
            }
        }

        void append(RunData data) {
            if (json == null || hasFailed) {
                return;
            }

            try {
                if (!hasHeader) {
                    hasHeader = true;
                    // The journal now reserves the result's name against other runs. Release the claim on that name, so
                    // that a kill leaves only the journal behind.
                    AtomicFile.unclaim(resultOf(file));
                    Json.write(
                            json,
                            Json.document(KIND, StoredFormat.VERSION)
                                    .with("startedAt", data.startedAt().toString())
                                    .with("plan", data.plan().fields())
                                    .with("metadata", data.metadata()));
                    json.writeRaw('\n');
                }
                writeLine(json, data);
                // Windows come on the thread that runs the test, so no event loop waits for the disk.
                if (Files.isRegularFile(file)) {
                    Folders.sync(file);
                }
            } catch (IOException e) {
                fail(e, data.window().fromNanos());
            }
        }

        private void fail(IOException cause, long atNanos) {
            hasFailed = true;
            run.finding(Finding.note(
                    Finding.Kind.SETUP,
                    "The journal " + file + " could not be written from " + Text.clock(atNanos) + " on: "
                            + Text.reason(cause) + ". The run went on without it."));
        }

        void close() {
            // Closing must not finish a line that a failure has cut short.
            if (json != null) {
                IOUtils.closeQuietly((Closeable) json.getOutputTarget());
            }
            if (!hasHeader && Files.isRegularFile(file) && file.toFile().length() == 0) {
                FileUtils.deleteQuietly(file.toFile());
            }
        }
    }

    /** Reads the windows that follow the first line, up to one that is cut short. */
    static RunData read(WindowReader first, JsonParser parser) throws IOException {
        first.fields().checkVersion(StoredFormat.VERSION);
        WindowAccumulator accumulator = new WindowAccumulator();
        Set<Finding> findings = new LinkedHashSet<>();
        List<MetricSample> readings = new ArrayList<>();
        long toNanos = 0;
        try {
            for (int line = 2; parser.nextToken() == JsonToken.START_OBJECT; line++) {
                WindowReader reader = WindowReader.of(parser, "line " + line, StoredFormat.VERSION);
                toNanos = reader.fields().whole("toNanos", toNanos, WindowReader.MAX_NANOS);
                accumulator.add(reader.window(toNanos));
                findings.addAll(SummaryFile.findings(reader.fields()));
                readings.addAll(reader.readings());
            }
        } catch (JsonProcessingException halfWritten) {
            // The finding says where the journal ends.
        }
        findings.add(Finding.warning(
                Finding.Kind.INCOMPLETE,
                "The run did not end cleanly. This is its journal, which holds the requests that ended in its first "
                        + Text.time(toNanos)
                        + ", with ITL to two digits. The slowest requests are the likeliest to be missing."));
        Window all = accumulator.all();
        Window spanned = all.spanning(0, Math.max(toNanos, all.toNanos()));
        RunData run = RunData.of(first.startedAt(), false, spanned, StoredFormat.planIn(first.fields()))
                .plus(first.fields().texts("metadata"), Map.of(), List.copyOf(findings))
                .withReadings(readings);
        return run.plus(Map.of(), Map.of(), Audit.byPart(run, Protocols::factsOf));
    }
}

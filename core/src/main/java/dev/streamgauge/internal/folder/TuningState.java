package dev.streamgauge.internal.folder;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.store.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Saves a tuner's used budget and failed candidates beside its runs, so that a tuning that was killed can resume. */
public final class TuningState {
    private static final String KIND = "streamgauge-tuning";

    private final @Nullable Path file;
    private final Map<String, String> failures = new LinkedHashMap<>();
    private long startNanos = System.nanoTime();
    private int starts;

    /**
     * Loads any saved state. The state of a tuning that measured nothing is ignored, since the cause of its failures may have been fixed.
     */
    public TuningState(@Nullable Path path, boolean resumes, Consumer<String> warnings) throws IOException {
        this.file = path == null ? null : path.resolve("tuning.json");
        if (path == null
                || file == null
                || !resumes
                || !Files.exists(file)
                || SweepIndex.recover(path).isEmpty()) {
            return;
        }
        if (!RunFiles.isWholeJson(file)) {
            warnings.accept(
                    file + " is empty or cut short. The runs beside it are reused, and the budget is counted from now");
            return;
        }
        JsonFields saved = JsonFields.load(file).ofKind(KIND, StoredFormat.VERSION);
        if (saved.whole("schemaVersion", 1, StoredFormat.VERSION) < StoredFormat.VERSION) {
            // Its points had other ids, so they are all measured afresh and with a whole budget.
            return;
        }
        starts = (int) saved.whole("starts", 0, 1_000_000);
        startNanos -= saved.whole("spentNanos", 0, Duration.ofDays(366).toNanos());
        failures.putAll(saved.texts("failures"));
    }

    public int starts() {
        return starts;
    }

    public Duration spent() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    public void countStart() {
        starts++;
    }

    /** Returns a start to the budget, when it failed for a reason unrelated to the candidate's settings. */
    public void uncountStart() {
        starts = Math.max(0, starts - 1);
    }

    public @Nullable String failureOf(String pointId) {
        return failures.get(pointId);
    }

    public void failed(String pointId, String why) {
        failures.put(pointId, why);
    }

    public void save() throws IOException {
        if (file != null) {
            Json.save(
                    file,
                    Json.document(KIND, StoredFormat.VERSION)
                            .with("starts", starts)
                            .with("spentNanos", spent().toNanos())
                            .with("failures", failures));
        }
    }
}

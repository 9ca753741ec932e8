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

/** What a tuner has spent, and which settings failed, kept beside its runs so that neither is forgotten when it is killed. */
public final class TuningState {
    private static final String KIND = "streamgauge-tuning";

    private final @Nullable Path file;
    private final Map<String, String> failures = new LinkedHashMap<>();
    private long startNanos = System.nanoTime();
    private int starts;

    /** A record from a tuning that never measured anything is not taken up, since whatever stopped every start may have been put right. */
    public TuningState(SweepFolder folder, Consumer<String> warnings) throws IOException {
        Path home = folder.path();
        this.file = home == null ? null : home.resolve("tuning.json");
        if (home == null
                || file == null
                || folder.reuse() == SweepFolder.Reuse.NONE
                || !Files.exists(file)
                || SweepIndex.recover(home).isEmpty()) {
            return;
        }
        if (!RunFiles.isWholeJson(file)) {
            warnings.accept(
                    file + " is empty or cut short. The runs beside it are reused, and the budget is counted from now");
            return;
        }
        JsonFields kept = JsonFields.load(file).ofKind(KIND, StoredFormat.VERSION);
        if (kept.whole("schemaVersion", 1, StoredFormat.VERSION) < StoredFormat.VERSION) {
            // Its points had other ids, so they are all measured afresh and with a whole budget.
            return;
        }
        starts = (int) kept.whole("starts", 0, 1_000_000);
        startNanos -= kept.whole("spentNanos", 0, Duration.ofDays(366).toNanos());
        failures.putAll(kept.texts("failures"));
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

    /** For a start that failed for a reason that had nothing to do with its settings. */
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

package dev.streamgauge.internal.trace;

import static dev.streamgauge.internal.plan.DatasetSettings.*;

import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.FileDigest;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * Holds and checks the settings of a public {@code Trace}, and opens the trace for a replay. It also counts the trace's
 * items, and computes the digest by which a plan identifies the trace. A trace's prompts are written block by block,
 * and never become {@code Request} objects.
 */
public record TraceSpec(Settings settings) implements DatasetSpec {
    public TraceSpec {
        if (settings.has(TRACE_TO) && settings.get(TRACE_TO).compareTo(settings.get(TRACE_FROM)) <= 0) {
            throw new SettingException(
                    TRACE_TO.flag(),
                    "the window's end (" + TRACE_TO.flag() + ") is " + settings.written(TRACE_TO)
                            + "; use a time after its start",
                    null);
        }
    }

    public static TraceSpec of(Path path) {
        return new TraceSpec(Settings.of(DATASET, DatasetKind.TRACE).with(DATASET_PATH, path));
    }

    public Path path() {
        return settings.get(DATASET_PATH);
    }

    public JsonLayout layout() {
        return new JsonLayout(
                settings.find(TRACE_BLOCK_TOKENS).orElse(0),
                nanos(TRACE_TIME_UNIT, 0),
                settings.get(TRACE_TIME_KEY),
                settings.get(TRACE_INPUT_KEY),
                settings.get(TRACE_OUTPUT_KEY),
                settings.get(TRACE_IDS_KEY),
                settings.get(DATASET) == DatasetKind.TIMED_TRACE);
    }

    public TraceSelection selection() {
        return new TraceSelection(
                settings.get(TRACE_SPEED),
                nanos(TRACE_FROM, 0),
                nanos(TRACE_TO, Long.MAX_VALUE),
                nanos(TRACE_BUSIEST, 0),
                nanos(TRACE_MAX_GAP, Long.MAX_VALUE));
    }

    private long nanos(Setting<Duration> setting, long ifUnset) {
        return settings.find(setting).map(Duration::toNanos).orElse(ifUnset);
    }

    /** {@code contextTokens} is 0 for no limit; longer requests are left out. */
    public ReplayItems open(int contextTokens) {
        return new ReplayItems(new TraceFile(path(), layout()), selection(), contextTokens);
    }

    @Override
    public void check(Dataset.Context context) {
        open(0).close();
    }

    @Override
    public Session session() {
        return Session.TRACE_RECORD;
    }

    @Override
    public int defaultCount() {
        try (ReplayItems items = open(0)) {
            int count = 0;
            while (count < Integer.MAX_VALUE && items.next().isPresent()) {
                count++;
            }
            return Math.max(1, count);
        }
    }

    @Override
    public Optional<String> digest() {
        if (!Files.isDirectory(path())) {
            return FileDigest.of(path());
        }
        try {
            return Optional.of(Digests.of(Text.join(
                    "", TraceFile.filesIn(path()), file -> FileDigest.of(file).orElse(""))));
        } catch (IOException reportedWhenItIsRead) {
            return Optional.empty();
        }
    }
}

package dev.streamgauge.internal.samples;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the samples of one event loop, and hands them over as windows. The loop takes the lock once a request, and
 * another thread takes it only briefly to collect samples.
 */
public final class LoopSamples {
    private final GapHistogram gaps = GapHistogram.fine();
    private final Map<String, GapHistogram> gapsOfParts = new HashMap<>();
    private OpenWindow current = new OpenWindow();

    /** Holds the samples that have been added since the last {@link #cut}. */
    private static final class OpenWindow {
        final List<RequestRow> rows = new ArrayList<>();
        final GapHistogram gaps = GapHistogram.coarse();
        final PerSecond.Counter tokens = new PerSecond.Counter();
        final Map<String, OpenWindow> parts = new HashMap<>();

        Window window(long fromNanos, long toNanos) {
            Map<String, Window> ofParts = new TreeMap<>();
            parts.forEach((name, part) -> ofParts.put(name, part.window(0, 0)));
            return new Window(fromNanos, toNanos, rows, gaps.toSamples(), tokens.counted(), ofParts);
        }
    }

    /** Adds a request that has ended. The token times of its reply count only if the request succeeded. */
    public synchronized void add(RequestRow row, @Nullable TokenTimes times) {
        current.rows.add(row);
        OpenWindow part = row.part.isEmpty() ? null : current.parts.computeIfAbsent(row.part, name -> new OpenWindow());
        if (times != null && row.isSuccessful()) {
            add(row, times, current, gaps);
            if (part != null) {
                add(row, times, part, gapsOfParts.computeIfAbsent(row.part, name -> GapHistogram.fine()));
            }
        }
    }

    private static void add(RequestRow row, TokenTimes times, OpenWindow recent, GapHistogram allGaps) {
        times.addGapsTo(allGaps);
        times.addGapsTo(recent.gaps);
        times.spread(row, recent.tokens);
    }

    /**
     * Returns the requests that have ended since the last cut, and starts a new window. The window's gaps keep two
     * digits, which makes it small and quick to build.
     */
    public Window cut(long fromNanos, long toNanos) {
        OpenWindow fresh = new OpenWindow();
        OpenWindow taken;
        synchronized (this) {
            taken = current;
            current = fresh;
        }
        return taken.window(fromNanos, toNanos);
    }

    /** Returns a window that holds only the gaps of the whole run so far, to four digits. */
    public synchronized Window gaps() {
        Map<String, Window> ofParts = new TreeMap<>();
        gapsOfParts.forEach((name, own) -> ofParts.put(name, only(own, Map.of())));
        return only(gaps, ofParts);
    }

    private static Window only(GapHistogram gaps, Map<String, Window> parts) {
        return new Window(0, 0, List.of(), gaps.toSamples(), PerSecond.NONE, parts);
    }
}

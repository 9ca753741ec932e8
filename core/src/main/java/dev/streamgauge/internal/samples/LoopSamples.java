package dev.streamgauge.internal.samples;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers the samples of one event loop. Its lock is taken once a request, and by another thread only for a swap. */
public final class LoopSamples {
    private final GapHistogram gaps = GapHistogram.fine();
    private final Map<String, GapHistogram> gapsOfParts = new HashMap<>();
    private Uncut uncut = new Uncut();

    /** What has come since the last cut. */
    private static final class Uncut {
        final List<RequestRow> rows = new ArrayList<>();
        final GapHistogram gaps = GapHistogram.coarse();
        final PerSecond.Counter tokens = new PerSecond.Counter();
        final Map<String, Uncut> parts = new HashMap<>();

        Window window(long fromNanos, long toNanos) {
            Map<String, Window> ofParts = new TreeMap<>();
            parts.forEach((name, part) -> ofParts.put(name, part.window(0, 0)));
            return new Window(fromNanos, toNanos, rows, gaps.toSamples(), tokens.counted(), ofParts);
        }
    }

    /** {@code times} are those of its reply, and count only if it succeeded. */
    public synchronized void add(RequestRow row, @Nullable TokenTimes times) {
        uncut.rows.add(row);
        Uncut part = row.part.isEmpty() ? null : uncut.parts.computeIfAbsent(row.part, name -> new Uncut());
        if (times != null && row.isSuccessful()) {
            add(row, times, uncut, gaps);
            if (part != null) {
                add(row, times, part, gapsOfParts.computeIfAbsent(row.part, name -> GapHistogram.fine()));
            }
        }
    }

    private static void add(RequestRow row, TokenTimes times, Uncut recent, GapHistogram allGaps) {
        times.addGapsTo(allGaps);
        times.addGapsTo(recent.gaps);
        times.spread(row, recent.tokens);
    }

    /** Hands over what has ended since the last cut. Its gaps keep two digits, which makes it small and quick. */
    public Window cut(long fromNanos, long toNanos) {
        Uncut fresh = new Uncut();
        Uncut taken;
        synchronized (this) {
            taken = uncut;
            uncut = fresh;
        }
        return taken.window(fromNanos, toNanos);
    }

    /** A window of nothing but every gap so far, to four digits. */
    public synchronized Window gaps() {
        Map<String, Window> ofParts = new TreeMap<>();
        gapsOfParts.forEach((name, own) -> ofParts.put(name, only(own, Map.of())));
        return only(gaps, ofParts);
    }

    private static Window only(GapHistogram gaps, Map<String, Window> parts) {
        return new Window(0, 0, List.of(), gaps.toSamples(), PerSecond.NONE, parts);
    }
}

package dev.streamgauge.internal.samples;

import java.util.ArrayList;
import java.util.List;

/**
 * Merges a run's windows into one as they arrive. Beyond a limit it keeps totals and a sample of the rows, so that
 * memory stops growing with the number of requests. Only one thread at a time may write to it.
 */
public final class WindowAccumulator {
    private static final int HEAP_BYTES_PER_ROW = 384;
    private static final int MAX_ROWS =
            (int) Math.min(2_000_000, Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_ROW);
    private static final int SAMPLED_ROWS = 100_000;
    private static final int MAX_PENDING_WINDOWS = 900;

    private final int maxRows;
    private final int sampledRows;
    private final List<Window> pending = new ArrayList<>();
    private Window merged = Window.EMPTY;
    private long pendingRows;
    private long lastEndNanos;

    public WindowAccumulator() {
        this(MAX_ROWS, Math.min(SAMPLED_ROWS, MAX_ROWS / 4));
    }

    /** Past {@code maxRows} it keeps totals, and a sample of about {@code sampledRows} of each outcome at most. */
    public WindowAccumulator(int maxRows, int sampledRows) {
        this.maxRows = maxRows;
        this.sampledRows = sampledRows;
    }

    public void add(Window window) {
        pending.add(window);
        pendingRows += window.rows().size();
        lastEndNanos = Math.max(lastEndNanos, window.lastEndNanos());
        boolean isFull =
                merged.totals() == null ? merged.rows().size() + pendingRows > maxRows : pendingRows > sampledRows;
        if (isFull || pending.size() >= MAX_PENDING_WINDOWS) {
            mergePending(isFull);
        }
    }

    private void mergePending(boolean isFull) {
        merged = Window.merge(List.of(merged, Window.merge(pending)));
        pending.clear();
        pendingRows = 0;
        if (isFull || merged.totals() != null) {
            merged = merged.sampledTo(sampledRows);
        }
    }

    /** Returns the merged window, which runs from the origin until the last request ended. */
    public Window all() {
        mergePending(false);
        return merged.spanning(0, lastEndNanos);
    }
}

package dev.streamgauge.internal.samples;

import java.util.ArrayList;
import java.util.List;

/** Joins a run's windows as they come, in memory that stops growing with its requests. One writer at a time. */
public final class WindowAccumulator {
    private static final int HEAP_BYTES_PER_ROW = 384;
    private static final int MAX_ROWS =
            (int) Math.min(2_000_000, Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_ROW);
    private static final int SAMPLED_ROWS = 100_000;
    private static final int MAX_WINDOWS = 900;

    private final int mostRows;
    private final int sampledRows;
    private final List<Window> waiting = new ArrayList<>();
    private Window joined = Window.EMPTY;
    private long waitingRows;
    private long lastEndNanos;

    public WindowAccumulator() {
        this(MAX_ROWS, Math.min(SAMPLED_ROWS, MAX_ROWS / 4));
    }

    /** Past {@code mostRows} it keeps totals, and a sample of about {@code sampledRows} of each outcome at most. */
    public WindowAccumulator(int mostRows, int sampledRows) {
        this.mostRows = mostRows;
        this.sampledRows = sampledRows;
    }

    public void add(Window window) {
        waiting.add(window);
        waitingRows += window.rows().size();
        lastEndNanos = Math.max(lastEndNanos, window.lastEndNanos());
        boolean isFull =
                joined.totals() == null ? joined.rows().size() + waitingRows > mostRows : waitingRows > sampledRows;
        if (isFull || waiting.size() >= MAX_WINDOWS) {
            join(isFull);
        }
    }

    private void join(boolean isFull) {
        joined = Window.merge(List.of(joined, Window.merge(waiting)));
        waiting.clear();
        waitingRows = 0;
        joined = isFull || joined.totals() != null ? joined.thinnedTo(sampledRows) : joined;
    }

    /** From the origin until the last request ended. */
    public Window all() {
        join(false);
        return joined.spanning(0, lastEndNanos);
    }
}

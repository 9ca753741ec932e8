package dev.streamgauge.cli;

import dev.streamgauge.internal.Text;
import dev.streamgauge.load.Progress;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latencies;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Shows a load test's progress on standard error. It redraws one line on an interactive terminal, and prints one line
 * each minute elsewhere.
 */
final class ProgressDisplay implements Consumer<Progress>, AutoCloseable {
    private static final int BAR_WIDTH = 10;
    private static final String CLEAR_LINE = "\r\033[K";

    /** Makes the terminal cut long lines, because a line that has wrapped cannot be redrawn. */
    private static final String NO_WRAP = "\033[?7l";

    private static final String WRAP = "\033[?7h";

    private final Terminal terminal;
    private final boolean quiet;
    private long shownSecond = -1;
    private String recentMetrics = "";

    ProgressDisplay(Terminal terminal, boolean quiet) {
        this.terminal = terminal;
        this.quiet = quiet;
    }

    /**
     * Returns a listener that prints a line after each whole minute. It never redraws, because a sweep prints lines of
     * its own.
     */
    static Consumer<Progress> forSweep(Terminal terminal, boolean quiet) {
        ProgressDisplay display = new ProgressDisplay(terminal, quiet);
        return progress -> {
            if (!quiet && progress.elapsed().toMinutes() > 0) {
                display.printOncePerMinute(progress);
            }
        };
    }

    @Override
    public void accept(Progress progress) {
        terminal.startMeasuring();
        if (progress.elapsed().isZero()) {
            shownSecond = -1;
        }
        if (quiet) {
            return;
        }
        if (!terminal.isInteractive()) {
            printOncePerMinute(progress);
            return;
        }
        if (progress.elapsed().toSeconds() != shownSecond) {
            shownSecond = progress.elapsed().toSeconds();
            recentMetrics = recentMetrics(progress);
        }
        terminal.err().print(CLEAR_LINE + NO_WRAP + bar(progress) + counts(progress) + recentMetrics + WRAP);
        terminal.err().flush();
    }

    private void printOncePerMinute(Progress progress) {
        if (progress.elapsed().toMinutes() != Math.floorDiv(shownSecond, 60)) {
            shownSecond = progress.elapsed().toSeconds();
            terminal.tell(counts(progress) + recentMetrics(progress));
        }
    }

    private static String bar(Progress progress) {
        if (progress.total().isEmpty()) {
            return "";
        }
        int filled = (int) ((long) BAR_WIDTH
                * (progress.successful() + progress.failed())
                / Math.max(1, progress.total().getAsInt()));
        return "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] ";
    }

    private static String counts(Progress progress) {
        return (progress.isWarmup() ? "warm-up " : "") + (progress.successful() + progress.failed())
                + (progress.total().isPresent() ? "/" + progress.total().getAsInt() : "") + " done, "
                + progress.failed() + " failed, " + progress.inFlight() + " in flight, "
                + Text.clock(TimeUnit.SECONDS.toNanos(progress.elapsed().toSeconds()));
    }

    private static String recentMetrics(Progress progress) {
        return progress.recent()
                .map(recent -> " | last " + Math.round(recent.duration().toMillis() / 1e3) + " s: "
                        + (recent.outputTokens() > 0
                                ? Text.figure(recent.outputThroughput()) + " tok/s"
                                : Text.figure(recent.requestThroughput()) + " req/s")
                        + (recent.ttft().isEmpty()
                                ? latency("E2EL", recent.e2el())
                                : latency("TTFT", recent.ttft()) + latency("TPOT", recent.tpot()))
                        + (recent.failed() > 0 ? ", " + recent.failed() + " failed" : "")
                        + (recent.has(Finding.Kind.SIMULATED) ? " (simulated)" : ""))
                .orElse("");
    }

    private static String latency(String name, Latencies samples) {
        return samples.isEmpty()
                ? ""
                : ", " + name + " p50 " + Text.time(samples.median().toNanos()) + " p99 "
                        + Text.time(samples.percentile(99).toNanos());
    }

    @Override
    public void close() {
        if (terminal.isInteractive() && !quiet) {
            terminal.err().print(CLEAR_LINE);
            terminal.err().flush();
        }
    }
}

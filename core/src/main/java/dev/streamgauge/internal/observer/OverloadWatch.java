package dev.streamgauge.internal.observer;

import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.steadystate.Overload;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Watches a run's windows for a server whose queue only grows. It then completes {@link #overloaded} exceptionally, so
 * that a run which stops on that stage ends with the reason. It also adds an overload warning to the result, unless the
 * audit has already done so.
 */
public final class OverloadWatch implements Observer {
    private static final long MIN_NANOS = Duration.ofSeconds(20).toNanos();
    private static final int ROWS_PER_WINDOW = 10;
    private static final int MAX_ROWS = 3_000;

    private final CompletableFuture<Boolean> overloaded = new CompletableFuture<>();
    private final Deque<RequestRow> recent = new ArrayDeque<>();
    private @Nullable String evidence;

    public CompletionStage<?> overloaded() {
        return overloaded;
    }

    @Override
    public Consumer<RunResult> begin(Observation run) {
        run.eachWindow(window -> {
            List<RequestRow> rows = ((MeasuredRun) window).window().rows();
            for (int i = 0; i < rows.size(); i += 1 + (rows.size() - 1) / ROWS_PER_WINDOW) {
                recent.add(rows.get(i));
            }
            while (recent.size() > MAX_ROWS) {
                recent.remove();
            }
            Overload.growthIn(List.copyOf(recent), MIN_NANOS).ifPresent(growth -> {
                if (overloaded.completeExceptionally(new IllegalStateException("the server was overloaded"))) {
                    evidence = growth;
                }
            });
        });
        // The audit sees the whole run, and usually reports the overload itself.
        return result -> {
            if (evidence != null && !result.has(Finding.Kind.OVERLOADED)) {
                run.finding(Finding.warning(Finding.Kind.OVERLOADED, "The server was overloaded: " + evidence + "."));
            }
            if (result.successful() > 1 && result.achievedRate().isEmpty()) {
                run.finding(Finding.note(
                        Finding.Kind.SETUP,
                        "The run was not watched for overload, since a load with no rate waits for the server."));
            }
        };
    }
}

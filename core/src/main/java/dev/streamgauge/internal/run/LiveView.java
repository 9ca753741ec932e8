package dev.streamgauge.internal.run;

import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.load.Progress;
import dev.streamgauge.result.RunResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reports a running phase's progress to the user's listener, and its one-second windows to the observers. */
final class LiveView implements Phase.Watcher {
    private static final int RECENT_WINDOWS = 10;
    private static final int MAX_RECENT_ROWS = 20_000;

    private final Consumer<Progress> listener;
    private final ResultAssembler results;
    private final @Nullable Observations observations;
    private final boolean isWarmup;
    private final OptionalInt total;
    private final Deque<Window> recent = new ArrayDeque<>();
    private Supplier<Optional<RunResult>> recentResult = Optional::empty;

    private record Snapshot(
            boolean isWarmup,
            int successful,
            int failed,
            int inFlight,
            OptionalInt total,
            Duration elapsed,
            Supplier<Optional<RunResult>> recentResult)
            implements Progress {
        @Override
        public Optional<RunResult> recent() {
            return recentResult.get();
        }
    }

    LiveView(
            LoadSpec test,
            ResultAssembler results,
            @Nullable Observations observations,
            boolean isWarmup,
            OptionalInt total) {
        this.listener = test.listener();
        this.results = results;
        this.observations = observations;
        this.isWarmup = isWarmup;
        this.total = total;
    }

    @Override
    public void progress(int succeeded, int failed, int inFlight, long elapsedNanos) {
        listener.accept(new Snapshot(
                isWarmup, succeeded, failed, inFlight, total, Duration.ofNanos(elapsedNanos), recentResult));
    }

    @Override
    public void window(Instant startedAt, Recorder.Cut cut, boolean simulated) {
        recent.add(cut.window());
        while (recent.size() > 1 && (recent.size() > RECENT_WINDOWS || recentRows() > MAX_RECENT_ROWS)) {
            recent.remove();
        }
        List<Window> shown = List.copyOf(recent);
        // The windows are merged only if the listener asks for them.
        recentResult = () -> Optional.of(
                MeasuredRun.ofWindow(results.ofWindow(startedAt, Window.merge(shown), Map.of(), simulated)));
        if (observations != null) {
            observations.window(results.ofWindow(startedAt, cut.window(), cut.client(), simulated));
        }
    }

    private int recentRows() {
        return recent.stream().mapToInt(window -> window.rows().size()).sum();
    }
}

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

/** Tells the progress listener and the observers how a phase is going. */
final class LiveView implements Phase.Watcher {
    private static final int RECENT_WINDOWS = 10;
    private static final int MAX_RECENT_ROWS = 20_000;

    private final Consumer<Progress> listener;
    private final ResultAssembler results;
    private final @Nullable Observations observations;
    private final boolean isWarmup;
    private final OptionalInt total;
    private final Deque<Window> recent = new ArrayDeque<>();
    private Supplier<Optional<RunResult>> lately = Optional::empty;

    private record Snapshot(
            boolean isWarmup,
            int successful,
            int failed,
            int inFlight,
            OptionalInt total,
            Duration elapsed,
            Supplier<Optional<RunResult>> lately)
            implements Progress {
        @Override
        public Optional<RunResult> recent() {
            return lately.get();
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
        listener.accept(
                new Snapshot(isWarmup, succeeded, failed, inFlight, total, Duration.ofNanos(elapsedNanos), lately));
    }

    @Override
    public void window(Instant startedAt, Recorder.Cut cut, boolean simulated) {
        recent.add(cut.window());
        while (recent.size() > 1
                && (recent.size() > RECENT_WINDOWS
                        || recent.stream()
                                        .mapToInt(window -> window.rows().size())
                                        .sum()
                                > MAX_RECENT_ROWS)) {
            recent.remove();
        }
        List<Window> shown = List.copyOf(recent);
        // They are joined only if somebody asks.
        lately = () -> Optional.of(
                MeasuredRun.ofWindow(results.ofWindow(startedAt, Window.merge(shown), Map.of(), simulated)));
        if (observations != null) {
            observations.window(results.ofWindow(startedAt, cut.window(), cut.client(), simulated));
        }
    }
}

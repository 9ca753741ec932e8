package dev.streamgauge.internal.simulator;

import io.netty.channel.EventLoop;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Generates the simulator's tokens with the same timing for every request, whatever the load. It replaces
 * {@link BatchEngine} when fixed timing is set.
 */
public final class FixedEngine implements Consumer<Sequence> {
    public record Timing(long ttftNanos, long betweenTokensNanos) {}

    private final EventLoop loop;
    private final Timing timing;
    private int running;

    FixedEngine(EventLoop loop, Timing timing) {
        this.loop = loop;
        this.timing = timing;
    }

    @Override
    public void accept(Sequence sequence) {
        running++;
        sequence.scheduled();
        generateAt(sequence, System.nanoTime() + timing.ttftNanos());
    }

    int running() {
        return running;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void generateAt(Sequence sequence, long dueNanos) {
        Runnable step = () -> {
            sequence.generate(timing.betweenTokensNanos() == 0 ? Integer.MAX_VALUE : 1);
            if (sequence.isFinished()) {
                running--;
            } else {
                generateAt(sequence, dueNanos + timing.betweenTokensNanos());
            }
        };
        loop.schedule(step, dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
}

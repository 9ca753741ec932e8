package dev.streamgauge.internal.simulator;

import io.netty.channel.EventLoop;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Runs a {@link BatchScheduler} in real time on the simulator's event loop. It is the simulator's engine unless fixed
 * timing is set.
 */
final class BatchEngine implements Consumer<Sequence> {
    private final EventLoop loop;
    private final BatchScheduler scheduler;
    private long stepEndsAt;
    private boolean stepping;

    BatchEngine(EventLoop loop, BatchScheduler scheduler) {
        this.loop = loop;
        this.scheduler = scheduler;
    }

    @Override
    public void accept(Sequence sequence) {
        scheduler.add(sequence);
        if (!stepping) {
            stepEndsAt = System.nanoTime();
            beginStep();
        }
    }

    /** Each step ends a fixed time after the previous step was due, so that timer lateness does not add up. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void beginStep() {
        stepping = true;
        stepEndsAt += scheduler.beginStep();
        loop.schedule(this::endStep, stepEndsAt - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    private void endStep() {
        scheduler.endStep();
        stepping = false;
        if (!scheduler.isIdle()) {
            beginStep();
        }
    }
}

package dev.streamgauge.internal.run;

import dev.streamgauge.internal.check.CheckQueue;
import dev.streamgauge.internal.reading.ReplyMemoryBudget;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Holds the little state that a phase's event loops share, such as the progress counts. Each loop keeps all of its
 * other measurements to itself.
 */
final class SharedByLoops {
    final ReplyMemoryBudget replyBudget = new ReplyMemoryBudget();
    final AtomicInteger succeeded = new AtomicInteger();
    final AtomicInteger failed = new AtomicInteger();
    final AtomicBoolean sawReplyLeftOpen = new AtomicBoolean();

    final CheckQueue checks;

    /** Whether any reply came from the simulator. */
    volatile boolean simulated;

    /** The exception that Streamgauge's own code threw on a loop, if there was one. */
    volatile @Nullable Throwable crash;

    SharedByLoops(CheckQueue checks) {
        this.checks = checks;
    }

    /** Counts a request that has ended. One that was cancelled is in neither count. */
    void count(RequestRow row) {
        if (!row.isCancelled()) {
            (row.failure == null ? succeeded : failed).incrementAndGet();
        }
    }
}

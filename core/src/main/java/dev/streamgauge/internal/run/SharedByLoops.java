package dev.streamgauge.internal.run;

import dev.streamgauge.internal.reading.ReplyMemoryBudget;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The little that a phase's event loops share. Everything else that they measure is their own until they have drained. */
final class SharedByLoops {
    final ReplyMemoryBudget replyRoom = new ReplyMemoryBudget();
    final AtomicInteger succeeded = new AtomicInteger();
    final AtomicInteger failed = new AtomicInteger();
    final AtomicBoolean sawReplyLeftOpen = new AtomicBoolean();

    /** Whether any reply came from the simulator. */
    volatile boolean simulated;

    /** What our own code threw on a loop. */
    volatile @Nullable Throwable crash;
}

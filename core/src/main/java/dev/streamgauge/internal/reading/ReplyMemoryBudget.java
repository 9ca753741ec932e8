package dev.streamgauge.internal.reading;

import dev.streamgauge.result.FailureKind;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Limits the total memory that one run's unfinished events and replies hold, so that many endless replies cannot fill
 * the heap.
 */
public final class ReplyMemoryBudget {
    private final long maxBytes;
    private final AtomicLong heldBytes = new AtomicLong();

    public ReplyMemoryBudget() {
        this(Runtime.getRuntime().maxMemory() / 3);
    }

    public ReplyMemoryBudget(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    void acquire(int bytes) throws BadReply {
        if (heldBytes.addAndGet(bytes) > maxBytes) {
            release(bytes);
            throw new BadReply(
                    FailureKind.CLIENT,
                    "unfinished events and replies passed " + (maxBytes >> 20)
                            + " MiB together, a third of this client's heap; the server may be sending without end. If it is not, raise -Xmx");
        }
    }

    void release(int bytes) {
        heldBytes.addAndGet(-bytes);
    }
}

package dev.streamgauge.internal.reading;

import dev.streamgauge.result.FailureKind;
import java.util.concurrent.atomic.AtomicLong;

/** Bounds what one run's unfinished events and replies hold together, so that many endless ones cannot fill the heap. */
public final class ReplyMemoryBudget {
    private final long mostBytes;
    private final AtomicLong heldBytes = new AtomicLong();

    public ReplyMemoryBudget() {
        this(Runtime.getRuntime().maxMemory() / 3);
    }

    public ReplyMemoryBudget(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    void take(int bytes) throws BadReply {
        if (heldBytes.addAndGet(bytes) > mostBytes) {
            giveBack(bytes);
            throw new BadReply(
                    FailureKind.CLIENT,
                    "unfinished events and replies passed " + (mostBytes >> 20)
                            + " MiB together, a third of this client's heap; the server may be sending without end. If it is not, raise -Xmx");
        }
    }

    void giveBack(int bytes) {
        heldBytes.addAndGet(-bytes);
    }
}

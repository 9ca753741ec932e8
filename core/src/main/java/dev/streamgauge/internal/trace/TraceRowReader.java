package dev.streamgauge.internal.trace;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A trace's independent requests, one at a time. */
interface TraceRowReader extends Closeable {
    /** Null at the end. A bad row is refused with its line. */
    @Nullable
    TraceRow next() throws IOException;
}

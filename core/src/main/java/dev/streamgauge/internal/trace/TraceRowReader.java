package dev.streamgauge.internal.trace;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads the requests of a trace that has no sessions, one at a time. */
interface TraceRowReader extends Closeable {
    /** Returns the next row, or null at the end. The exception for a bad row names its line. */
    @Nullable
    TraceRow next() throws IOException;
}

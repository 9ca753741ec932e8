package dev.streamgauge.internal.trace;

import java.util.List;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A way to read a trace. It has either rows or sessions, and never both.
 *
 * @param doubts where the settings contradict the file
 * @param idsStandForPrefixes whether a hash id is known to appear only after the same ids
 */
record TraceReading(
        String format,
        List<String> doubts,
        boolean idsStandForPrefixes,
        @Nullable IOSupplier<TraceRowReader> rows,
        @Nullable IOSupplier<AgentSession.Source> sessions) {}

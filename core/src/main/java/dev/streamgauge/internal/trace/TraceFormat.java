package dev.streamgauge.internal.trace;

import java.util.List;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Describes the format that {@link TraceFile} detected, and opens readers for it. A format has either rows or sessions,
 * and never both.
 *
 * @param warnings where the settings contradict the file
 * @param idsStandForPrefixes whether a hash id is known to appear only after the same ids
 */
record TraceFormat(
        String description,
        List<String> warnings,
        boolean idsStandForPrefixes,
        @Nullable IOSupplier<TraceRowReader> rows,
        @Nullable IOSupplier<AgentSession.Source> sessions) {}

package dev.streamgauge.internal.measure;

import dev.streamgauge.result.Metric;
import java.util.List;
import java.util.Map;

/**
 * Holds what is known of a run without its rows. A result file stores it, so that a large sweep is reported and resumed without reading them.
 *
 * @param rows how many rows the run has, which for a long run is fewer than its requests
 * @param whyNoSteadyState empty if the run had a steady state
 */
public record PrecomputedFigures(
        int rows,
        List<String> parts,
        int successful,
        int failed,
        int cancelled,
        long inputTokens,
        long outputTokens,
        String whyNoSteadyState,
        Map<Metric, Double> scores) {}

package dev.streamgauge.internal.metric;

import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** A part of a request's latency. The parts of a run's mean TTFT, and those of its mean end-to-end time, add up to that mean. */
public enum TimePart {
    QUEUE("queue", "in the engine's queue"),
    PREFILL("prefill", "in prefill"),
    DECODE("decode", "in decode"),
    OUTSIDE("outside", "outside the engine"),

    /** What the engine's clock holds besides the three phases, such as tokenizing. It also holds a phase that the engine does not time. */
    OTHER("other", "elsewhere in the server");

    /** The latencies that are split. */
    public static final List<Latency> LATENCIES = List.of(Latency.TTFT, Latency.E2EL);

    /** The scores from which the parts are worked out, besides the mean latencies. */
    public static final List<Metric> METRICS = List.of(
            Metric.QUEUE_TIME,
            Metric.PREFILL_TIME,
            Metric.DECODE_TIME,
            Metric.TTFT_OUTSIDE_ENGINE,
            Metric.TIME_OUTSIDE_ENGINE);

    /** As JSON and tables spell it. */
    public final String key;

    /** Words that follow a time in a sentence. */
    public final String place;

    TimePart(String key, String place) {
        this.key = key;
        this.place = place;
    }

    /** Returns the milliseconds in each part that the run has. The map is empty if its engine did not time this latency. */
    public static Map<TimePart, Double> split(Scores run, Latency latency) {
        boolean isTtft = latency.equals(Latency.TTFT);
        OptionalDouble total = run.get(latency.mean());
        OptionalDouble outside = run.get(isTtft ? Metric.TTFT_OUTSIDE_ENGINE : Metric.TIME_OUTSIDE_ENGINE);
        Map<TimePart, Double> parts = new EnumMap<>(TimePart.class);
        if (total.isPresent() && outside.isPresent()) {
            run.get(Metric.QUEUE_TIME).ifPresent(millis -> parts.put(QUEUE, millis));
            run.get(Metric.PREFILL_TIME).ifPresent(millis -> parts.put(PREFILL, millis));
            if (!isTtft) {
                run.get(Metric.DECODE_TIME).ifPresent(millis -> parts.put(DECODE, millis));
            }
            parts.put(OUTSIDE, outside.getAsDouble());
            double rest = total.getAsDouble()
                    - parts.values().stream().mapToDouble(Double::doubleValue).sum();
            // Rounding to a microsecond removes the error of the subtraction itself.
            parts.put(OTHER, Math.round(1000 * rest) / 1000.0);
        }
        return parts;
    }
}

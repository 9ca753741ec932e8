package dev.streamgauge.result;

import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/**
 * What was asked of a run: its server, its workload and the client's settings, with secrets redacted. Immutable. Every result stores its
 * plan, and {@code streamgauge run RESULT.json} or {@code Recipe.load} runs that plan again. Another tool's result has as much of a plan
 * as its file says. Streamgauge implements this.
 */
public interface Plan {
    /** The plan of each part of a mix, by name; empty for any other workload. A mix has no count, cap, rate or seed but its parts'. */
    Map<String, Plan> parts();

    /** How many requests or conversations were to be measured; empty if a duration or the end of a trace was to end the run. */
    OptionalInt requests();

    /** The concurrency cap; empty if there was none. */
    OptionalInt maxConcurrency();

    /** Requests a second; empty unless the rate was steady. */
    OptionalDouble requestRate();

    /** The seed from which prompts and send times followed. */
    long seed();

    /** The worst that each metric was allowed to be, in its unit. */
    Map<Metric, Double> objectives();

    /** The plan as a result file has it. Its keys are those of a recipe's server and workload. */
    String toJson();
}

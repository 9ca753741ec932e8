package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;

/** Chooses the requests whose users give up. The choice follows from the run's seeds, so it does not depend on the server or on timing. */
public final class Cancellations {
    private record Rule(double share, long afterNanos, long seed) {}

    private final Map<String, Rule> byPart = new HashMap<>();

    public Cancellations(WorkloadSpec workload, ToLongFunction<String> seedOfPart) {
        for (WorkloadPart part : workload.parts()) {
            part.find(WorkloadSettings.CANCEL_AFTER)
                    .ifPresent(after -> byPart.put(
                            part.name(),
                            new Rule(
                                    part.get(WorkloadSettings.CANCEL_SHARE),
                                    after.toNanos(),
                                    Seeds.derive(seedOfPart.applyAsLong(part.name()), "cancellations"))));
        }
    }

    /** Returns how long after the send this request's user gives up, or {@link RequestRow#ABSENT}. It marks the row if that keeps it out of the latencies. */
    public long choose(RequestRow row) {
        Rule rule = byPart.get(row.part);
        if (rule == null
                || new SplittableRandom(rule.seed() + ((long) row.index << 20) + row.turn).nextDouble()
                        >= rule.share()) {
            return RequestRow.ABSENT;
        }
        row.isLeftOutOfLatencies = rule.share() < 1;
        return rule.afterNanos();
    }
}

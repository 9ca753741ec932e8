package dev.streamgauge.internal.spec;

import static dev.streamgauge.internal.plan.WorkloadSettings.DURATION;
import static dev.streamgauge.internal.plan.WorkloadSettings.MAX_CONCURRENCY;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUESTS;
import static dev.streamgauge.internal.plan.WorkloadSettings.SELF_TIMED;
import static dev.streamgauge.internal.plan.WorkloadSettings.STAGES;

import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.workload.WorkloadException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Holds the state of a public {@code Workload}, which is either the parts of a mix or one part with an empty name. It
 * makes the workload's plan, and checks that the load can be divided among shards. It also says whether a run can be
 * lengthened, and makes the longer workload.
 */
public record WorkloadSpec(List<WorkloadPart> parts) {
    public static WorkloadSpec of(WorkloadPart only) {
        return new WorkloadSpec(List.of(only));
    }

    public boolean isMix() {
        return !first().name().isEmpty();
    }

    public WorkloadPart first() {
        return parts.get(0);
    }

    /** The server is checked through this part's API, and with its headers. It has a custom API only if every part has. */
    public WorkloadPart checkedPart() {
        return parts.stream().filter(part -> !part.hasCustomApi()).findFirst().orElse(first());
    }

    public WorkloadPart part(String name) {
        for (WorkloadPart part : parts) {
            if (part.name().equals(name)) {
                return part;
            }
        }
        throw new IllegalArgumentException("The workload has no part " + name);
    }

    /** Changes every part. */
    public WorkloadSpec changed(UnaryOperator<WorkloadPart> change) {
        return new WorkloadSpec(parts.stream().map(change).toList());
    }

    public boolean anyDataset(Predicate<DatasetSpec> test) {
        return parts.stream().map(WorkloadPart::dataset).anyMatch(test);
    }

    /** How many sessions all parts measure together; empty if the count of any part is unknown. */
    public OptionalInt count() {
        long sum = parts.stream()
                .mapToLong(part -> part.count().orElse(Integer.MAX_VALUE))
                .sum();
        return sum < Integer.MAX_VALUE ? OptionalInt.of((int) sum) : OptionalInt.empty();
    }

    public void requireShardable(int shards) {
        for (WorkloadPart part : parts) {
            int cap = part.find(MAX_CONCURRENCY).orElse(Integer.MAX_VALUE);
            if (Math.min(cap, part.count().orElse(Integer.MAX_VALUE)) < shards) {
                throw new WorkloadException(
                        "There are " + shards
                                + " shards, and each needs a request and a slot under the concurrency cap; use fewer shards, or more load");
            }
        }
    }

    /** Returns a plan with this workload, to which the server and the client's settings have yet to be added. */
    public RunPlan plan() {
        Map<String, Settings> planned = new LinkedHashMap<>();
        parts.forEach(part -> planned.put(part.name(), part.planned()));
        return new RunPlan(Settings.NONE, Collections.unmodifiableMap(planned), Settings.NONE);
    }

    /** Whether the user left the length of a run to Streamgauge, by stating no count, duration or times. */
    public boolean isLengthOpen() {
        return canBeLengthened()
                && parts.stream()
                        .noneMatch(part ->
                                part.settings().has(REQUESTS) || part.settings().has(DURATION));
    }

    /** Stages and a trace's own times fix the length of a run. */
    public boolean canBeLengthened() {
        return parts.stream().noneMatch(part -> part.settings().has(STAGES) || part.get(SELF_TIMED));
    }

    /** Returns the same load for this many times as long, or this workload if it cannot be lengthened. */
    public WorkloadSpec lengthened(double factor) {
        return factor == 1 || !canBeLengthened() ? this : changed(part -> part.lengthened(factor));
    }
}

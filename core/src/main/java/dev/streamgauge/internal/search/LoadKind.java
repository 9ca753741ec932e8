package dev.streamgauge.internal.search;

import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.internal.trace.TraceSpec;
import java.util.Locale;
import java.util.OptionalInt;

/** Lists what a search or a sweep can vary to load a server harder, and sets it on a workload. Each kind refuses a workload on which it would have no effect. */
public enum LoadKind {
    /** The cap on requests or conversations in flight. */
    CONCURRENCY,
    /** Requests or conversations a second. */
    RATE,
    TRACE_SPEED;

    /** The same workload at this load. */
    public WorkloadSpec at(WorkloadSpec workload, double load) {
        if (workload.isMix()) {
            throw new IllegalArgumentException(
                    "the " + this
                            + " of a mix cannot be varied, since each part has its own; vary one part's with a recipe's matrix or a @Param");
        }
        WorkloadPart part = workload.first();
        return WorkloadSpec.of(
                switch (this) {
                    case CONCURRENCY -> part.with(MAX_CONCURRENCY, (int) load);
                    case RATE -> atRate(part, load);
                    case TRACE_SPEED -> atSpeed(part, load);
                });
    }

    /** The same for a search, in which a cap is tested only if there are enough requests to keep it full. */
    public WorkloadSpec probeAt(WorkloadSpec workload, double load) {
        WorkloadSpec varied = at(workload, load);
        OptionalInt count = varied.count();
        boolean isTooShort = this == CONCURRENCY && count.isPresent() && count.getAsInt() < 2 * load;
        return isTooShort ? varied.changed(part -> part.with(REQUESTS, 2 * (int) load)) : varied;
    }

    private static WorkloadPart atRate(WorkloadPart part, double rate) {
        if (part.get(SELF_TIMED)) {
            throw new IllegalArgumentException(
                    "the rate cannot be varied, because the trace is sent at its own times; vary trace-speed,"
                            + " or give the workload a rate (with --no-self-timed on the command line)");
        }
        if (part.settings().has(STAGES) || part.settings().has(RAMP)) {
            throw new IllegalArgumentException(
                    "the rate cannot be varied, because stages or a ramp set it; leave those out");
        }
        return part.withArrivals(Arrivals.of(part.settings().with(REQUEST_RATE, rate)));
    }

    private static WorkloadPart atSpeed(WorkloadPart part, double speed) {
        if (!(part.dataset() instanceof TraceSpec trace)) {
            throw new IllegalArgumentException("trace-speed cannot be varied without a trace; add one");
        }
        requireRecordedTimes(WorkloadSpec.of(part));
        return part.withDataset(new TraceSpec(trace.settings().with(DatasetSettings.TRACE_SPEED, speed)));
    }

    static void requireRecordedTimes(WorkloadSpec workload) {
        if (workload.anyDataset(TraceSpec.class::isInstance)
                && workload.parts().stream().noneMatch(part -> part.get(SELF_TIMED))) {
            throw new IllegalArgumentException(
                    "trace-speed cannot be varied, because a rate replaces the trace's times; leave the rate out, or vary it");
        }
    }

    /** As flags and recipes name it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

package dev.streamgauge.internal.search;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.workload.Workload;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code Search} holds.
 *
 * @param workloads gives the workload at each load; null if that is the scenario's own workload with its load changed
 * @param repeats how many runs the loads on either side of the answer get
 */
@RecordBuilder
public record SearchSpec(
        LoadKind kind,
        double lowest,
        double highest,
        @Nullable DoubleFunction<WorkloadSpec> workloads,
        Objectives objectives,
        double precision,
        int repeats)
        implements SearchSpecBuilder.With {
    public static SearchSpec of(LoadKind kind, double lowest, double highest) {
        if (Checks.positive("the search's highest load", highest)
                < Checks.positive("the search's lowest load", lowest)) {
            throw new IllegalArgumentException("the search goes from " + Text.plain(lowest) + " to "
                    + Text.plain(highest) + "; put the lower first");
        }
        return new SearchSpec(kind, lowest, highest, null, Objectives.NONE, 0.05, 1);
    }

    /** For a speed that the user's function sets, so that it can only be checked. */
    public SearchSpec withTraceWorkloads(DoubleFunction<WorkloadSpec> workloadAtSpeed) {
        return withWorkloads(speed -> {
            WorkloadSpec workload = workloadAtSpeed.apply(speed);
            LoadKind.requireRecordedTimes(workload);
            return workload;
        });
    }

    /** The scenario at one load, with the search's objectives added to its own. */
    ScenarioSpec scenarioAt(ScenarioSpec scenario, double load) {
        WorkloadSpec workload =
                workloads != null ? workloads.apply(load) : kind.probeAt(Specs.of(scenario.workload()), load);
        return scenario.withWorkload(Specs.wrap(workload, Workload.class))
                .changing(test -> test.withSettings(test.settings().mergedWith(objectives.settings())));
    }
}

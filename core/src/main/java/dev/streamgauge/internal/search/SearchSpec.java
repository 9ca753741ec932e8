package dev.streamgauge.internal.search;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.workload.Workload;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Holds and checks the settings of the public {@code Search}. It also builds the scenario that probes each load, with
 * the search's objectives and budget.
 *
 * @param workloads gives the workload at each load; null if that is the scenario's own workload with its load changed
 * @param budget the values of {@link ClientSettings#BUDGET} that replace the scenario's own
 * @param canBeLengthened false if no run may be longer than its workload says
 */
@RecordBuilder
public record SearchSpec(
        LoadKind kind,
        double lowest,
        double highest,
        @Nullable DoubleFunction<WorkloadSpec> workloads,
        Objectives objectives,
        double precision,
        Settings budget,
        boolean canBeLengthened)
        implements SearchSpecBuilder.With {
    /** A first probe only steers the search, so one of no stated size is short. */
    private static final int DEFAULT_PROBE_REQUESTS = 64;

    public static SearchSpec of(LoadKind kind, double lowest, double highest) {
        if (Checks.positive("the search's highest load", highest)
                < Checks.positive("the search's lowest load", lowest)) {
            throw new IllegalArgumentException("the search goes from " + Text.plain(lowest) + " to "
                    + Text.plain(highest) + "; put the lower first");
        }
        return new SearchSpec(kind, lowest, highest, null, Objectives.NONE, 0.05, Settings.NONE, true);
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
        if (workload.isLengthOpen() && workload.count().isPresent()) {
            double wanted = Math.max(DEFAULT_PROBE_REQUESTS, kind == LoadKind.CONCURRENCY ? 2 * load : 0);
            workload = workload.lengthened(Math.min(1, wanted / workload.count().getAsInt()));
        }
        return scenario.withWorkload(Specs.wrap(workload, Workload.class))
                .changing(test -> test.withSettings(test.settings()
                                .mergedWith(objectives.settings())
                                .plus(budget))
                        .withFact(Judge.SEARCHED_LOAD, kind.toString()));
    }
}

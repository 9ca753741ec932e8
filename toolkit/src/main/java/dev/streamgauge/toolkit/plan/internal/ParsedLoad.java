package dev.streamgauge.toolkit.plan.internal;

import static dev.streamgauge.internal.plan.ClientSettings.FORK;
import static dev.streamgauge.internal.plan.ClientSettings.ITERATION;
import static dev.streamgauge.internal.plan.ClientSettings.PROFILE;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.run.LoadSpec;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.result.Finding;
import dev.streamgauge.workload.Workload;
import java.util.List;

/**
 * What flags or a recipe's workload ask for, in the settings that a plan stores.
 *
 * @param client the values of {@link ClientSettings}
 * @param findings a note on each setting that was given and has no effect
 */
public record ParsedLoad(WorkloadSpec workload, Settings client, List<Finding> findings) {
    public static ParsedLoad of(Workload workload) {
        return new ParsedLoad(Specs.of(workload), Settings.NONE, List.of());
    }

    public Objectives objectives() {
        return Objectives.of(client);
    }

    /** Gives a test these settings of the client. */
    public LoadSpec applyTo(LoadSpec test) {
        LoadSpec configured =
                test.withSettings(test.settings().mergedWith(client)).withFindings(findings);
        return client.get(PROFILE) ? configured.observedBy(Profiler.torch().observer()) : configured;
    }

    /** A sweep counts its forks and iterations from 1 and adds them to a stated position, which is then that of its first run. */
    public LoadSpec applyInSweep(LoadSpec test) {
        LoadSpec configured = applyTo(test);
        return client.has(FORK)
                ? configured.with(FORK, client.get(FORK) - 1).with(ITERATION, client.get(ITERATION) - 1)
                : configured;
    }
}

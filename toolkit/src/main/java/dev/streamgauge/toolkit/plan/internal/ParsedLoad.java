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
 * Holds the workload and client settings that flags or a recipe ask for, in the form that a plan stores.
 * {@link LoadOptions#read} produces it. It applies the client settings and the findings to a load test, alone or in a
 * sweep, and attaches the torch profiler if they ask for it.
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

    /** Returns the test with these client settings and findings. */
    public LoadSpec applyTo(LoadSpec test) {
        LoadSpec configured =
                test.withSettings(test.settings().mergedWith(client)).withFindings(findings);
        return client.get(PROFILE) ? configured.observedBy(Profiler.torch().observer()) : configured;
    }

    /**
     * Applies the settings to a test in a sweep. The sweep adds its own fork and iteration numbers, which start at 1,
     * so a position that the user gave is lowered by 1 to become the position of the sweep's first run.
     */
    public LoadSpec applyInSweep(LoadSpec test) {
        LoadSpec configured = applyTo(test);
        return client.has(FORK)
                ? configured.with(FORK, client.get(FORK) - 1).with(ITERATION, client.get(ITERATION) - 1)
                : configured;
    }
}

package dev.streamgauge.bench;

import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Tokenizer;
import dev.streamgauge.workload.WorkloadException;
import dev.streamgauge.workload.internal.WorkloadSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;

/** Finds a bad dataset or tokenizer now, and not after a server has spent half an hour starting. */
final class WorkloadChecks implements Dataset.Context {
    private WorkloadChecks() {}

    static void require(List<Scenario> scenarios) {
        for (Scenario scenario : scenarios) {
            scenario.target
                    .plan()
                    .map(LaunchPlan::contextLength)
                    .orElse(OptionalInt.empty())
                    .ifPresent(context -> WorkloadSettings.of(scenario.workload)
                            .misfit(context)
                            .ifPresent(why -> {
                                throw new WorkloadException(scenario + " cannot run: " + why);
                            }));
        }
        List<WorkloadSettings> all = scenarios.stream()
                .map(scenario -> WorkloadSettings.of(scenario.workload))
                .toList();
        all.forEach(WorkloadSettings::count);
        all.stream()
                .map(workload -> workload.tokenizerName)
                .filter(Objects::nonNull)
                .distinct()
                .forEach(Tokenizer::load);
        // Opening a file dataset reads and checks the whole file.
        Set<String> opened = new HashSet<>();
        all.stream()
                .filter(workload -> workload.datasetFile != null && opened.add(workload.dataset.toString()))
                .forEach(workload -> workload.dataset.requests(new WorkloadChecks()));
    }

    @Override
    public long seed() {
        return 0;
    }

    @Override
    public OptionalInt count() {
        return OptionalInt.of(1);
    }

    @Override
    public Optional<Tokenizer> tokenizer() {
        return Optional.empty();
    }

    @Override
    public boolean isChat() {
        return false;
    }

    @Override
    public void note(Supplier<String> message) {}
}

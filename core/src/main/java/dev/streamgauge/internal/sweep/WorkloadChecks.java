package dev.streamgauge.internal.sweep;

import static dev.streamgauge.internal.plan.WorkloadSettings.TOKENIZER;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.run.ContextFit;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.scenario.SimulatedServer;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.internal.supply.SessionBinder;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Tokenizer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;

/** Checks that each workload's dataset and tokenizer can be read and that its requests fit the context, before a server spends half an hour starting. */
public final class WorkloadChecks implements Dataset.Context {
    private WorkloadChecks() {}

    static void require(List<ScenarioSpec> scenarios) {
        for (ScenarioSpec scenario : scenarios) {
            if (scenario.launcher() instanceof SimulatedServer) {
                Protocols.requireSimulatable(Specs.of(scenario.workload()));
            }
            ContextFit.require(scenario, Specs.of(scenario.workload()), Launchers.contextLength(scenario.launcher()));
            ContextFit.require(
                    scenario,
                    Specs.of(scenario.workload()),
                    Launchers.planOf(scenario.launcher())
                            .flatMap(plan -> Specs.of(plan).requestLimit()));
        }
        requireReadable(scenarios.stream()
                .map(scenario -> Specs.of(scenario.workload()))
                .toList());
    }

    public static void requireReadable(List<WorkloadSpec> all) {
        all.forEach(Protocols::requireSuited);
        all.forEach(WorkloadSpec::count);
        List<WorkloadPart> parts =
                all.stream().flatMap(workload -> workload.parts().stream()).toList();
        parts.stream()
                .flatMap(part -> part.get(WorkloadSettings.HEADER_FILES).entrySet().stream())
                .distinct()
                .forEach(header -> SessionBinder.headerValuesIn(Path.of(header.getValue()), header.getKey()));
        parts.stream().flatMap(part -> part.find(TOKENIZER).stream()).distinct().forEach(Tokenizer::load);
        parts.stream().map(WorkloadPart::dataset).distinct().forEach(dataset -> dataset.check(new WorkloadChecks()));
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

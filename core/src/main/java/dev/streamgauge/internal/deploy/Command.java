package dev.streamgauge.internal.deploy;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.engine.EngineDriver;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.spec.RequestLimit;
import dev.streamgauge.result.Finding;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Holds the finished command of one launch, with its environment, files and findings. A {@code LaunchPlan} is the
 * public view of this record.
 *
 * @param removed inherited variables that the process does not get
 * @param setup the commands that the install location runs first, unless it has already run them
 * @param dropped the settings that have no effect on this engine version or GPU model
 * @param gpus the number of GPUs that the server needs, or 0 if that is not known
 * @param workers the command of each worker by its name, if this is the command of a fleet's router
 */
public record Command(
        List<String> words,
        Map<String, String> environment,
        Map<String, String> files,
        Set<String> removed,
        List<List<String>> setup,
        List<Finding> findings,
        List<String> dropped,
        int gpus,
        OptionalInt contextLength,
        Optional<RequestLimit> requestLimit,
        Map<String, Command> workers) {
    public Command {
        words = List.copyOf(words);
        environment = Copies.of(environment);
        files = Copies.of(files);
        removed = Collections.unmodifiableSet(new TreeSet<>(removed));
        setup = List.copyOf(setup);
        findings = List.copyOf(findings);
    }

    public Command(List<String> words, Map<String, String> environment, Map<String, String> files) {
        this(
                words,
                Copies.inStableOrder(environment),
                Copies.inStableOrder(files),
                Set.of(),
                List.of(),
                List.of(),
                List.of(),
                0,
                OptionalInt.empty(),
                Optional.empty(),
                Map.of());
    }

    Command(LaunchBuilder launch, EngineDriver engine) {
        this(
                launch.command(),
                launch.environment,
                launch.files,
                launch.removed.stream()
                        .filter(name -> !launch.environment.containsKey(name))
                        .collect(Collectors.toSet()),
                launch.setup,
                launch.findings,
                List.copyOf(launch.dropped),
                launch.gpus,
                engine.contextLength(launch),
                engine.requestLimit(launch),
                Map.of());
    }

    /** Returns this command as that of a fleet's router. A request must fit every worker, so the fleet has their tightest limits. */
    public Command inFrontOf(Map<String, Command> behind, int allGpus) {
        Collection<Command> all = behind.values();
        return new Command(
                words,
                environment,
                files,
                removed,
                setup,
                Stream.concat(findings.stream(), all.stream().flatMap(worker -> worker.findings.stream()))
                        .distinct()
                        .toList(),
                dropped,
                allGpus,
                all.stream()
                        .flatMapToInt(worker -> worker.contextLength.stream())
                        .min(),
                all.stream()
                        .flatMap(worker -> worker.requestLimit.stream())
                        .min(Comparator.comparingInt(RequestLimit::tokens)),
                Copies.of(behind));
    }
}

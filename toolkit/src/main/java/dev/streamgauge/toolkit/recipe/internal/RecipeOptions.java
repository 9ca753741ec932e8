package dev.streamgauge.toolkit.recipe.internal;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.server.internal.ShellScript;
import dev.streamgauge.toolkit.internal.Flags;
import dev.streamgauge.toolkit.internal.LaunchFlags;
import dev.streamgauge.toolkit.internal.ShareConverter;
import dev.streamgauge.toolkit.internal.TimeoutFlags;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of {@code run}, which are also the contents of a {@code Recipe}. */
public final class RecipeOptions {
    @Option(names = "--only", paramLabel = "REGEX", description = "Keep the points whose names hold a match.")
    public List<String> only = new ArrayList<>();

    @Option(
            names = "--forks",
            paramLabel = "N",
            description = "Fresh servers for each point. Default: the recipe's; 1 for other tools'.")
    public @Nullable Integer forks;

    @Option(
            names = "--iterations",
            paramLabel = "N",
            description = "Measured runs in each fork. Default: the recipe's; 1 for other tools'.")
    public @Nullable Integer iterations;

    @Option(
            names = "--place",
            paramLabel = "PLACE",
            description = "path, docker, podman, uv:REQUIREMENT or program:FILE.")
    public @Nullable String place;

    @Option(names = "--image", description = "Run every server in this container image.")
    public @Nullable String image;

    @Option(names = "--devices", split = ",", paramLabel = "N", description = "The GPUs to use, such as 4,5,6,7.")
    public List<Integer> devices = new ArrayList<>();

    @Option(
            names = "--model",
            paramLabel = "NAME=PATH",
            description = "Serve this wherever the recipe names that model.")
    public List<String> models = new ArrayList<>();

    @Option(
            names = "--models-root",
            paramLabel = "DIR",
            description = "Where TensorRT-LLM's model names are found. Default: LLM_MODELS_ROOT.")
    public @Nullable Path modelsRoot;

    @Option(
            names = "--server-arg",
            paramLabel = "WORDS",
            description = "Add to every server's arguments, as in --server-arg='--block-size 64'.")
    public List<String> serverArgs = new ArrayList<>();

    @Option(names = "--env", paramLabel = "NAME=VALUE", description = "Set a variable for every server.")
    public List<String> variables = new ArrayList<>();

    @Option(names = "--start-timeout", paramLabel = "TIME", description = "For a server to become ready. Default 60m.")
    public @Nullable String startTimeout;

    @Option(names = "--stop-grace", paramLabel = "TIME", description = "Between TERM and KILL. Default 30s.")
    public @Nullable String stopGrace;

    @Option(
            names = "--memory-wait",
            paramLabel = "TIME",
            description = "For the GPUs' memory to be free after a stop. Default 15m.")
    public @Nullable String memoryWait;

    @Option(names = "--allow-busy-gpus", description = "Start even on GPUs that are in use.")
    public boolean allowBusyGpus;

    @Option(names = "--simulate", description = "Rehearse: a fast simulator stands in for each server.")
    public boolean simulate;

    @Option(names = "--max-requests", paramLabel = "N", description = "Cap each point's requests, and its warm-ups.")
    public @Nullable Integer maxRequests;

    @Option(
            names = "--profiler",
            paramLabel = "NAME",
            description = "torch, torch-stacks or rocprofv3: one more fork for each point, left out of the scores.")
    public List<String> profilers = new ArrayList<>();

    @Option(
            names = "--filter-name",
            paramLabel = "REGEX",
            description = "Job files: keep the jobs whose names start with a match.")
    public List<String> filterName = new ArrayList<>();

    @Option(names = "--filter-group", paramLabel = "REGEX", description = "Job files: the same for groups.")
    public List<String> filterGroup = new ArrayList<>();

    @Option(
            names = "--filter-rocprofv3",
            paramLabel = "REGEX",
            description = "Job files: the same for the labels of flag sets.")
    public List<String> filterRocprof = new ArrayList<>();

    @Option(
            names = "--filter-benchmark",
            split = ",",
            paramLabel = "MODE",
            description = "Job files: keep these modes.")
    public List<String> filterMode = new ArrayList<>();

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Keep results, logs and report.html there, and reuse what succeeded before.")
    public @Nullable Path out;

    @Option(names = "--baseline", paramLabel = "DIR", description = "Gate against an earlier run's folder.")
    public @Nullable Path baseline;

    @Option(
            names = "--fail-on-regression",
            paramLabel = "PERCENT",
            description = "The gate's allowance. Default: the recipe's, or 10.")
    public @Nullable String allowedLoss;

    @Option(
            names = "--max-failure-rate",
            converter = ShareConverter.class,
            paramLabel = "SHARE",
            description = "Exit 1 if more than this share of a run's requests fails, such as 0.05 or 5%%. Default 0.")
    public double maxFailureRate;

    @Mixin
    public TimeoutFlags timeouts = new TimeoutFlags();

    public List<Profiler> profilerObjects = new ArrayList<>();

    public RecipeOptions copy() {
        RecipeOptions copy = new RecipeOptions();
        copy.only.addAll(only);
        copy.forks = forks;
        copy.iterations = iterations;
        copy.place = place;
        copy.image = image;
        copy.devices.addAll(devices);
        copy.models.addAll(models);
        copy.modelsRoot = modelsRoot;
        copy.serverArgs.addAll(serverArgs);
        copy.variables.addAll(variables);
        copy.simulate = simulate;
        copy.maxRequests = maxRequests;
        copy.out = out;
        copy.baseline = baseline;
        copy.allowedLoss = allowedLoss;
        copy.profilerObjects.addAll(profilerObjects);
        copy.startTimeout = startTimeout;
        copy.stopGrace = stopGrace;
        copy.memoryWait = memoryWait;
        copy.allowBusyGpus = allowBusyGpus;
        copy.maxFailureRate = maxFailureRate;
        // Timeouts, profilers by name and the filters of jobs are flags only, and so are never set on what is copied.
        return copy;
    }

    /** The flags that change what a point measures, without their secrets. */
    List<String> measuredWords() {
        List<String> words = new ArrayList<>(simulate ? List.of("--simulate") : List.of());
        Map<String, @Nullable Object> flags = Json.object(
                "--forks",
                forks,
                "--iterations",
                iterations,
                "--place",
                place,
                "--image",
                image,
                "--devices",
                devices.isEmpty() ? null : devices.stream().map(String::valueOf).collect(Collectors.joining(",")),
                "--model",
                models,
                "--models-root",
                modelsRoot,
                "--env",
                variables,
                "--max-requests",
                maxRequests);
        flags.forEach((flag, value) -> (value instanceof List<?> values ? values.stream() : Stream.ofNullable(value))
                .forEach(each -> words.addAll(List.of(flag, each.toString()))));
        List<String> arguments = ShellScript.redacted(addedArguments());
        return Stream.concat(
                        ShellScript.redacted(words).stream(),
                        Stream.of("--server-arg=" + ShellWords.line(arguments)).filter(word -> !arguments.isEmpty()))
                .toList();
    }

    boolean filtersJobs() {
        return Stream.of(filterName, filterGroup, filterRocprof, filterMode).anyMatch(filter -> !filter.isEmpty());
    }

    List<String> addedArguments() {
        return serverArgs.stream()
                .flatMap(text -> Flags.named("--server-arg", () -> ShellLine.split(text)).stream())
                .toList();
    }

    Map<String, String> addedVariables() {
        return Flags.pairs("--env", variables);
    }

    List<Profiler> allProfilers() {
        return Stream.concat(
                        profilerObjects.stream(), profilers.stream().distinct().map(LaunchFlags::profiler))
                .toList();
    }
}

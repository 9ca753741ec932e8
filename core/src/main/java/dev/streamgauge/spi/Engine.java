package dev.streamgauge.spi;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/**
 * Describes one kind of inference server. Implement it to add an engine, and give Java users a subclass of
 * {@code EngineLauncher}. Recipes and scripts know the engine too if its class is public, has a constructor with no
 * parameters, and is listed in {@code META-INF/services/dev.streamgauge.spi.Engine}. An implementation must be
 * immutable.
 */
public interface Engine {
    /** What messages and results call it, such as {@code TensorRT-LLM}. */
    String name();

    /** What a recipe's {@code engine} calls it, such as {@code trtllm}. */
    String key();

    /** The program that starts it, with any subcommand. */
    List<String> program();

    /** Adds the model, the address and whatever else the engine always needs. The user's arguments are already there. */
    void write(Launch launch);

    /** How many GPUs the launch needs. The default, 0, means that it takes whatever it can see. */
    default int gpus(Launch launch) {
        return 0;
    }

    /** The longest request that the launch allows, in tokens; empty if that is left to the model. */
    default OptionalInt contextLength(Launch launch) {
        return OptionalInt.empty();
    }

    /** The route that answers 200 once the server is ready. */
    default String healthRoute() {
        return "/health";
    }

    /** The route of its Prometheus page. */
    default String metricsRoute() {
        return "/metrics";
    }

    /** A regular expression for the first words of its command as people type it in scripts. */
    default String commandPattern() {
        return String.join(" ", program().stream().map(Pattern::quote).toList());
    }

    /** The name under which pip installs it, by which its version and its absence are recognised. */
    default Optional<String> pythonPackage() {
        return Optional.empty();
    }

    /** The {@link GpuPlatform#name} of the only platform that it runs on; empty if it runs on any. */
    default Optional<String> requiredPlatform() {
        return Optional.empty();
    }

    /** Whether it takes {@link Launch#options}. */
    default boolean takesOptions() {
        return false;
    }

    /** Whether its container images set it up in a file that only bash reads. */
    default boolean needsShellStartup() {
        return false;
    }
}

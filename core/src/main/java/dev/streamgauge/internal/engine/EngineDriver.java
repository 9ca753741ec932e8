package dev.streamgauge.internal.engine;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.spec.RequestLimit;
import dev.streamgauge.result.Finding;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;

/**
 * Supplies the engine-specific parts of a launch. The engines in this package implement this interface directly,
 * because they translate settings for each release and read their logs. Engines of other modules are adapted by
 * {@link ExternalEngine}.
 */
public interface EngineDriver {
    EngineTraits traits();

    /** Adds the model, the address and whatever else the engine always needs. The user's arguments are already there. */
    void write(LaunchBuilder launch);

    /** How many GPUs the launch needs; 0 if it takes whatever it sees. */
    default int gpus(LaunchBuilder launch) {
        return 0;
    }

    /** The longest request that the launch allows, in tokens; empty if it is left to the model. */
    default OptionalInt contextLength(LaunchBuilder launch) {
        return OptionalInt.empty();
    }

    /** A limit on requests that is tighter than the context, if the launch has one. */
    default Optional<RequestLimit> requestLimit(LaunchBuilder launch) {
        return Optional.ofNullable(launch.promptLimit);
    }

    /** Validates and returns a version that the user states. It throws if settings cannot be translated for it. */
    default String checkVersion(String version) {
        boolean valid = Release.parse(version).isPresent();
        Checks.require(valid, "version", "\"" + version + "\"", "a release such as 0.17.0");
        return version;
    }

    /** Rewrites settings for the launch's engine version. This runs after the platform has set its variables. */
    default void translate(LaunchBuilder launch) {}

    /** Reports what the engine will ignore or misread, given the launch's version and card if those are known. */
    default void review(LaunchBuilder launch) {}

    /**
     * Applies AITER switches, which are given as vLLM's variables. By default they are set unchanged, which also suits
     * a custom command that runs vLLM.
     */
    default void useAiter(LaunchBuilder launch, Map<String, String> switches) {
        launch.environment.putAll(switches);
    }

    /** Has the torch profiler write to the folder once it is started over HTTP. Returns false if the engine has none. */
    default boolean enableTorchProfiler(
            Arguments arguments, Map<String, String> environment, Path folder, boolean stacks) {
        return false;
    }

    /** Records the metadata and findings in one line of the engine's log. Causes of failure are matched elsewhere. */
    default void readLog(String line, LogFacts facts) {}

    /** Returns a finding that explains why some metadata of a started server could not be recorded. */
    default Optional<Finding> explainMissingMetadata(LaunchBuilder launch, Map<String, String> metadata) {
        return Optional.empty();
    }

    /**
     * Returns the driver for a model that was given by this flag, which is empty for a positional model. Only an engine
     * whose command depends on the kind of model overrides this method.
     */
    default EngineDriver forModel(String flag, String model) {
        return this;
    }

    /** Collects what a server's log has shown so far. */
    final class LogFacts {
        public final Map<String, String> metadata = new LinkedHashMap<>();
        public final Set<Finding> findings = new LinkedHashSet<>();

        /** The variables that the engine says it does not act on. */
        public final Set<String> ignored = new TreeSet<>();

        /** Whether the engine has died. Its API server process may still be running. */
        public boolean fatal;
    }
}

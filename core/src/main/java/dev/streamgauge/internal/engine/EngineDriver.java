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
 * Everything that a launch needs of an engine. The engines in this package implement it directly, since they respell settings for each
 * release and read their logs; those of other modules reach it through {@link ExternalEngine}.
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

    /** Returns a version that the user states, or throws if settings cannot be spelled for it. */
    default String checkVersion(String version) {
        boolean valid = Release.parse(version).isPresent();
        Checks.require(valid, "version", "\"" + version + "\"", "a release such as 0.17.0");
        return version;
    }

    /** Rewrites settings for the launch's version. It runs after the platform has had its say. */
    default void respell(LaunchBuilder launch) {}

    /** Reports what the engine will ignore or misread, given the launch's version and card if those are known. */
    default void review(LaunchBuilder launch) {}

    /** The switches are vLLM's variables, which are also right for a command of the user's that may well be vLLM. */
    default void useAiter(LaunchBuilder launch, Map<String, String> switches) {
        launch.environment.putAll(switches);
    }

    /** Has the torch profiler write to the folder once it is started over HTTP. Returns false if the engine has none. */
    default boolean enableTorchProfiler(
            Arguments arguments, Map<String, String> environment, Path folder, boolean stacks) {
        return false;
    }

    /** Notes what one line of its log shows, besides a cause of failure. */
    default void readLog(String line, LogFacts facts) {}

    /** Explains a gap in what is recorded of a server that has started. */
    default Optional<Finding> whatTheLogLacks(LaunchBuilder launch, Map<String, String> shown) {
        return Optional.empty();
    }

    /** For an engine whose command depends on the kind of model: the one that serves a model given by this flag, or by none. */
    default EngineDriver forModel(String flag, String model) {
        return this;
    }

    /** What a server's log has shown so far. */
    final class LogFacts {
        public final Map<String, String> metadata = new LinkedHashMap<>();
        public final Set<Finding> findings = new LinkedHashSet<>();

        /** The variables that the engine says it does not act on. */
        public final Set<String> ignored = new TreeSet<>();

        /** Whether the engine is gone, though its API server may linger. */
        public boolean fatal;
    }
}

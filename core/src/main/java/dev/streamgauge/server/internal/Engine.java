package dev.streamgauge.server.internal;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What one kind of server needs said on its command line. */
public interface Engine {
    String name();

    /** The program and any subcommand. */
    List<String> program();

    /** The port that a plan shows when none is set. */
    int usualPort();

    /** Adds the model, the address and whatever else the engine always needs. The user's arguments are already there. */
    void write(Launch launch);

    /** How many GPUs the launch needs; 0 if it takes whatever it sees. */
    int gpus(Launch launch);

    /** The longest request that the launch allows, in tokens; empty if it is left to the model. */
    default OptionalInt contextLength(Launch launch) {
        return OptionalInt.empty();
    }

    default Optional<String> healthRoute() {
        return Optional.of("/health");
    }

    default String metricsRoute() {
        return "/metrics";
    }

    /** Arguments with which the program prints its version and ends; none if it is not asked. */
    default List<String> versionArguments() {
        return List.of();
    }

    /** Runs after the platform has had its say. */
    default void respell(Launch launch, @Nullable String version) {}
}

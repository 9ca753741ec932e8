package dev.streamgauge.internal.engine;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds the constant facts about an engine, such as its program, default port and routes. Behaviour that depends on a
 * particular launch is in {@code EngineDriver}.
 *
 * @param name the display name, on which no logic depends
 * @param program the executable, with any subcommand
 * @param key the value of a recipe's {@code engine} that selects this engine
 * @param commandPattern a pattern for the first words of its command as people type it, or for its module after {@code python -m}
 * @param modelFlags the flags by which such a command may name the model
 * @param defaultPort the port that a plan shows when none is set
 * @param healthRoute the route that must answer 200 before the server is ready; null if there is none
 * @param versionArguments the arguments that make the program print its version and exit; empty if it is not asked
 * @param pythonPackage the name under which pip installs it; empty if it does not
 * @param apiKeyVariable the variable from which the engine reads an API key; empty if there is none
 * @param readsHubModels whether the model is a folder or a Hub name, in which its tokenizer can be found
 * @param takesOptions whether it is configured by a file of options
 * @param takesVersion whether its settings can be translated for a version that the user states
 * @param needsShellStartup whether its images set it up in a file that only bash reads
 * @param needsGpu false if it may well be a build for the CPU, so that no platform is assumed
 * @param requiredPlatform the name of the only platform that it runs on; empty if it runs on any
 * @param isTool whether it is a program that runs to completion and is installed beside an engine
 * @param failurePatterns a pattern for the line that it logs when it fails for each cause
 */
@RecordBuilder
@RecordBuilder.Options(useUnmodifiableCollections = true)
public record EngineTraits(
        String name,
        List<String> program,
        String key,
        String commandPattern,
        List<String> modelFlags,
        int defaultPort,
        @Nullable String healthRoute,
        String metricsRoute,
        List<String> versionArguments,
        String pythonPackage,
        String apiKeyVariable,

        boolean readsHubModels,
        boolean takesOptions,
        boolean takesVersion,
        boolean needsShellStartup,
        boolean needsGpu,
        String requiredPlatform,
        boolean isTool,
        Map<FailureCause, String> failurePatterns)
        implements EngineTraitsBuilder.With {
    /** Returns traits with the defaults that suit most engines. */
    public static EngineTraits of(String name, String... program) {
        return EngineTraitsBuilder.builder()
                .name(name)
                .program(List.of(program))
                .key("")
                .commandPattern("")
                .defaultPort(8000)
                .healthRoute("/health")
                .metricsRoute("/metrics")
                .pythonPackage("")
                .apiKeyVariable("")
                .readsHubModels(true)
                .requiredPlatform("")
                .build();
    }
}

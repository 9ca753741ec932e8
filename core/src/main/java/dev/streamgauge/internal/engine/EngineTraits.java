package dev.streamgauge.internal.engine;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The plain facts about an engine. What depends on a launch is in {@code EngineDriver}.
 *
 * @param name for people; no code goes by it
 * @param program with any subcommand
 * @param key what a recipe's {@code engine} calls it
 * @param typedAs a pattern for the first words of its command as people type it, or for its module after {@code python -m}
 * @param modelFlags the flags by which such a command may name the model
 * @param usualPort the port that a plan shows when none is set
 * @param healthRoute must answer 200 before it is ready; null if it has none
 * @param versionArguments with these its program prints its version and ends; none if it is not asked
 * @param pythonPackage the name under which pip installs it; empty if it does not
 * @param apiKeyVariable the variable from which it takes a key, if any
 * @param readsHubModels whether the model is a folder or a Hub name, in which its tokenizer can be found
 * @param takesOptions whether it is configured by a file of options
 * @param takesVersion whether its settings can be spelled for a version that the user states
 * @param needsShellStartup whether its images set it up in a file that only bash reads
 * @param needsGpu false if it may well be a build for the CPU, so that no platform is assumed
 * @param requiredPlatform the name of the only platform that it runs on; empty if it runs on any
 * @param isTool whether it runs to its end and goes with an engine, beside which it is then installed
 * @param failureSigns a pattern for the line that it logs when it fails for each cause
 */
@RecordBuilder
@RecordBuilder.Options(useUnmodifiableCollections = true)
public record EngineTraits(
        String name,
        List<String> program,
        String key,
        String typedAs,
        List<String> modelFlags,
        int usualPort,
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
        Map<FailureCause, String> failureSigns)
        implements EngineTraitsBuilder.With {
    /** With what is true of most engines. */
    static EngineTraits of(String name, String... program) {
        return EngineTraitsBuilder.builder()
                .name(name)
                .program(List.of(program))
                .key("")
                .typedAs("")
                .usualPort(8000)
                .healthRoute("/health")
                .metricsRoute("/metrics")
                .pythonPackage("")
                .apiKeyVariable("")
                .readsHubModels(true)
                .requiredPlatform("")
                .build();
    }
}

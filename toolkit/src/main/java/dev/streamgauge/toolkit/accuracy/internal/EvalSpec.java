package dev.streamgauge.toolkit.accuracy.internal;

import static dev.streamgauge.internal.plan.ServerSettings.LOG_FOLDER;

import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.engine.Tool;
import dev.streamgauge.server.LaunchException;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings of an {@code LmEval}, which {@link EvalRun} runs, and applies them to lm_eval's launch. It also
 * checks that lm_eval is installed and that the task fits the server's context. A setting that is null is left to the
 * task, or to the launcher.
 */
@RecordBuilder
public record EvalSpec(
        String task,
        @Nullable Integer fewShot,
        @Nullable Integer limit,
        boolean chatTemplate,
        @Nullable Integer maxOutputTokens,
        @Nullable Integer maxInputTokens,
        int maxConcurrency,
        @Nullable Path includePath,
        Map<String, String> modelArguments,
        Map<String, String> variables,
        @Nullable InstallLocation location,
        @Nullable Path logFolder,
        @Nullable Consumer<String> progress)
        implements EvalSpecBuilder.With {
    static final Tool PROGRAM = new Tool("lm_eval");

    private static final int DEFAULT_OUTPUT_TOKENS = 256;
    private static final int TOKENS_PER_EXAMPLE = 200;

    public EvalSpec(String task) {
        this(task, null, null, false, null, null, 32, null, Map.of(), Map.of(), null, null, null);
    }

    /**
     * Throws if the task's requests cannot fit the context. The server would reject them, but lm_eval would find that
     * out only after its own slow start.
     */
    public void requireFit(OptionalInt contextLength) {
        int output = Objects.requireNonNullElse(maxOutputTokens, DEFAULT_OUTPUT_TOKENS);
        long prompt = maxInputTokens != null
                ? maxInputTokens
                : TOKENS_PER_EXAMPLE * (Objects.requireNonNullElse(fewShot, 0) + 1L);
        if (contextLength.isPresent() && output + prompt > contextLength.getAsInt()) {
            throw new IllegalArgumentException(
                    task + " needs a context of about " + (output + prompt) + " tokens (" + prompt + " in, " + output
                            + " out), and the server's is " + contextLength.getAsInt()
                            + ". Give the server a longer one, lower maxOutputTokens, or state shorter prompts with maxInputTokens");
        }
    }

    /** Throws a {@link LaunchException} that says what to install, if lm_eval is missing. */
    public void requireInstalled() {
        Launchers.of(applyTo(LaunchSpec.of(PROGRAM, ""))).identify();
    }

    LaunchSpec applyTo(LaunchSpec launch) {
        return launch.withLocation(Objects.requireNonNullElse(location, launch.location()))
                .withSettings(launch.settings().withIfGiven(LOG_FOLDER, logFolder))
                .withProgress(progress != null ? progress : launch.progress())
                // lm_eval's Hugging Face libraries would otherwise send telemetry.
                .plusVariables(new TreeMap<>(Map.of("HF_HUB_DISABLE_TELEMETRY", "1", "HF_UPDATE_DOWNLOAD_COUNTS", "0")))
                .plusVariables(variables);
    }
}

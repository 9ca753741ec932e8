package dev.streamgauge.toolkit.accuracy.internal;

import dev.streamgauge.internal.Friend;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.internal.LaunchSettings;
import dev.streamgauge.server.internal.Launchers;
import dev.streamgauge.toolkit.accuracy.LmEval;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The contents of an {@link LmEval}, which changes only its own fresh copy. */
public final class EvalSettings {
    public static final Friend<Function<LmEval, EvalSettings>> ACCESS = new Friend<>(LmEval.class);

    private static final int USUAL_OUTPUT_TOKENS = 256;
    private static final int TOKENS_PER_EXAMPLE = 200;

    public final String task;
    public @Nullable Integer fewShot;
    public @Nullable Integer limit;
    public boolean chatTemplate;
    public @Nullable Integer maxOutputTokens;
    public @Nullable Integer maxInputTokens;
    public int maxConcurrency = 32;
    public @Nullable Path includePath;
    public Map<String, String> modelArguments = new LinkedHashMap<>();
    public Map<String, String> variables = new LinkedHashMap<>();
    public @Nullable Place place;
    public @Nullable Path logFolder;
    public @Nullable Consumer<String> progress;

    public EvalSettings(String task) {
        this.task = task;
    }

    public static EvalSettings of(LmEval eval) {
        return ACCESS.get().apply(eval);
    }

    /** A server refuses what does not fit, and lm_eval would find that out only after its own slow start. */
    public void requireFit(OptionalInt contextLength) {
        int output = Objects.requireNonNullElse(maxOutputTokens, USUAL_OUTPUT_TOKENS);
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

    /** Throws a {@link LaunchException} that says what to install. */
    public void requireInstalled() {
        Launchers.get()
                .launcherFor(applyTo(new LaunchSettings(EvalRun.PROGRAM, "")))
                .identify();
    }

    LaunchSettings applyTo(LaunchSettings launch) {
        launch.place = Objects.requireNonNullElse(place, launch.place);
        launch.logFolder = logFolder != null ? logFolder : launch.logFolder;
        launch.progress = Objects.requireNonNullElse(progress, launch.progress);
        // Its libraries would otherwise report usage.
        launch.environment.putAll(
                new TreeMap<>(Map.of("HF_HUB_DISABLE_TELEMETRY", "1", "HF_UPDATE_DOWNLOAD_COUNTS", "0")));
        launch.environment.putAll(variables);
        return launch;
    }

    public EvalSettings copy() {
        EvalSettings copy = new EvalSettings(task);
        copy.fewShot = fewShot;
        copy.limit = limit;
        copy.chatTemplate = chatTemplate;
        copy.maxOutputTokens = maxOutputTokens;
        copy.maxInputTokens = maxInputTokens;
        copy.maxConcurrency = maxConcurrency;
        copy.includePath = includePath;
        copy.modelArguments.putAll(modelArguments);
        copy.variables.putAll(variables);
        copy.place = place;
        copy.logFolder = logFolder;
        copy.progress = progress;
        return copy;
    }
}

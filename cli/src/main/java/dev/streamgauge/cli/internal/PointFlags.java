package dev.streamgauge.cli.internal;

import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import dev.streamgauge.toolkit.format.internal.RecipeOptionsBuilder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Holds the flags of {@code run} and {@code doctor} that select a recipe's points and locate their models. It combines
 * them with the {@link WhereFlags} into the options with which the recipe is planned.
 */
public final class PointFlags {
    @Option(names = "--only", paramLabel = "REGEX", description = "Keep the points whose names hold a match.")
    public List<String> only = new ArrayList<>();

    @Option(
            names = "--model",
            paramLabel = "NAME=PATH",
            description = "Serve this wherever the recipe names that model.")
    public List<String> models = new ArrayList<>();

    @Option(
            names = "--models-root",
            paramLabel = "DIR",
            description = "Where TensorRT-LLM's model names are found. Default: LLM_MODELS_ROOT.")
    private @Nullable Path modelsRoot;

    @Option(
            names = "--trace",
            paramLabel = "PATH",
            description = "The agents' sessions that the agentic entries of an InferenceX file replay.")
    private @Nullable Path trace;

    public RecipeOptionsBuilder options(WhereFlags where) {
        return RecipeOptionsBuilder.builder(RecipeOptions.NONE)
                .only(only)
                .models(models)
                .modelsRoot(modelsRoot)
                .trace(trace)
                .place(where.place)
                .image(where.image)
                .devices(where.devices)
                .variables(where.variables);
    }
}

package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.LlamaCppEngine;
import java.nio.file.Path;

/** Starts llama.cpp's {@code llama-server}, with its metrics page on. */
public final class LlamaCpp extends EngineLauncher<LlamaCpp> {

    private LlamaCpp(LaunchSpec spec) {
        super(spec, LlamaCpp::new);
    }

    /** A GGUF file. */
    public static LlamaCpp serve(Path model) {
        Checks.notNull("model", model);
        return new LlamaCpp(LaunchSpec.of(LlamaCppEngine.FROM_FILE, model.toString()));
    }

    /** A GGUF repository on the Hugging Face Hub, as {@code owner/name} or {@code owner/name:quantization}. */
    public static LlamaCpp serveFromHub(String repository) {
        return new LlamaCpp(LaunchSpec.of(LlamaCppEngine.FROM_HUB, Checks.notBlank("repository", repository)));
    }

    /** The context of all slots together. */
    public LlamaCpp contextSize(int tokens) {
        return flag("--ctx-size", Checks.atLeast("contextSize", tokens, 1));
    }

    /** How many requests run at once. */
    public LlamaCpp slots(int count) {
        return flag("--parallel", Checks.atLeast("slots", count, 1));
    }

    /** {@code --threads}, for generation. */
    public LlamaCpp threads(int count) {
        return flag("--threads", Checks.atLeast("threads", count, 1));
    }

    /** {@code --n-gpu-layers}; 0 keeps the model on the CPU. */
    public LlamaCpp gpuLayers(int count) {
        return flag("--n-gpu-layers", Checks.atLeast("gpuLayers", count, 0));
    }

    /** {@code --alias}: the name that requests give as their model. */
    public LlamaCpp servedModelName(String name) {
        return flag("--alias", Checks.notBlank("servedModelName", name));
    }

    /** Off passes {@code --no-cache-prompt}; on leaves it to the engine. */
    public LlamaCpp prefixCaching(boolean on) {
        return on ? with(spec().editingFlags(flags -> flags.remove("--no-cache-prompt"))) : flag("--no-cache-prompt");
    }
}

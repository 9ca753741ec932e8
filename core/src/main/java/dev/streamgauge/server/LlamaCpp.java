package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.server.internal.Engine;
import dev.streamgauge.server.internal.Launch;
import dev.streamgauge.server.internal.LaunchSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;

/** Starts llama.cpp's {@code llama-server}, with its metrics page on. */
public final class LlamaCpp extends EngineLauncher<LlamaCpp> {
    static final String NAME = "llama.cpp";

    private static final int CONTEXT_BLOCK = 256;

    private LlamaCpp(LaunchSettings settings) {
        super(settings, LlamaCpp::new);
    }

    /** A GGUF file. */
    public static LlamaCpp serve(Path model) {
        return new LlamaCpp(new LaunchSettings(new LlamaEngine("-m"), model.toString()));
    }

    /** A GGUF repository on the Hugging Face Hub, as {@code owner/name} or {@code owner/name:quantization}. */
    public static LlamaCpp serveFromHub(String repository) {
        return new LlamaCpp(new LaunchSettings(new LlamaEngine("-hf"), Checks.notBlank("repository", repository)));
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
        return on ? with(copy -> copy.arguments.remove("--no-cache-prompt")) : flag("--no-cache-prompt");
    }

    private record LlamaEngine(String modelFlag) implements Engine {
        @Override
        public String name() {
            return NAME;
        }

        @Override
        public List<String> program() {
            return List.of("llama-server");
        }

        @Override
        public int usualPort() {
            return 8080;
        }

        @Override
        public void write(Launch launch) {
            launch.arguments.words().addAll(0, List.of(modelFlag, launch.model()));
            launch.arguments.set("--metrics");
            launch.addAddress();
        }

        @Override
        public OptionalInt contextLength(Launch launch) {
            // Slots that are asked for divide the context among them, and each is rounded up to
            // whole blocks.
            int slots = launch.arguments.has("--kv-unified", "-kvu")
                    ? 1
                    : launch.arguments.tokens("--parallel", "-np").orElse(1);
            return launch.arguments.tokens("--ctx-size", "-c").stream()
                    .map(tokens -> (tokens / slots + CONTEXT_BLOCK - 1) / CONTEXT_BLOCK * CONTEXT_BLOCK)
                    .findFirst();
        }

        @Override
        public int gpus(Launch launch) {
            return 0;
        }
    }
}

package dev.streamgauge.internal.engine;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * Writes the command of llama.cpp's {@code llama-server}, and works out the context length of each slot. The server
 * takes a model file through one flag and a Hub repository through another, so there is a driver for each.
 */
public record LlamaCppEngine(boolean fromHub) implements EngineDriver {
    public static final EngineDriver FROM_FILE = new LlamaCppEngine(false);
    public static final EngineDriver FROM_HUB = new LlamaCppEngine(true);

    private static final int CONTEXT_BLOCK = 256;
    private static final EngineTraits TRAITS = EngineTraits.of("llama.cpp", "llama-server")
            .withKey("llama.cpp")
            .withCommandPattern("llama-server")
            .withModelFlags(List.of("-m", "--model", "-hf", "--hf-repo"))
            .withDefaultPort(8080)
            .withApiKeyVariable("LLAMA_API_KEY")
            .withReadsHubModels(false)
            .withFailurePatterns(Map.of(
                    FailureCause.UNKNOWN_FLAG, "error: invalid argument",
                    FailureCause.PORT_TAKEN, "couldn't bind HTTP server socket",
                    FailureCause.NO_MODEL, "failed to open GGUF file"));

    @Override
    public EngineTraits traits() {
        return TRAITS;
    }

    @Override
    public EngineDriver forModel(String flag, String model) {
        boolean isFile =
                flag.isEmpty() ? model.endsWith(".gguf") || Files.exists(Path.of(model)) : !flag.contains("hf");
        return isFile ? FROM_FILE : FROM_HUB;
    }

    @Override
    public void write(LaunchBuilder launch) {
        String model = launch.model();
        if (fromHub) {
            launch.arguments.prepend("-hf", model);
        } else {
            launch.arguments.prepend("-m", Path.of(model).toString());
        }
        launch.arguments.set("--metrics");
        launch.addAddress();
    }

    @Override
    public OptionalInt contextLength(LaunchBuilder launch) {
        // An explicit number of slots divides the context, and each slot's share is rounded up to whole blocks.
        int slots = launch.arguments.has("--kv-unified", "-kvu")
                ? 1
                : launch.arguments.tokens("--parallel", "-np").orElse(1);
        OptionalInt context = launch.arguments.tokens("--ctx-size", "-c");
        if (context.isEmpty()) {
            return context;
        }
        return OptionalInt.of((context.getAsInt() / slots + CONTEXT_BLOCK - 1) / CONTEXT_BLOCK * CONTEXT_BLOCK);
    }
}

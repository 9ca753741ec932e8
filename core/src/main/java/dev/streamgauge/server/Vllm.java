package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Finding;
import dev.streamgauge.server.internal.Arguments;
import dev.streamgauge.server.internal.Engine;
import dev.streamgauge.server.internal.Launch;
import dev.streamgauge.server.internal.LaunchSettings;
import dev.streamgauge.server.internal.VllmVersion;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Starts {@code vllm serve}. Settings that vLLM has renamed or removed are respelled for the version that is found, and
 * each change is a finding.
 */
public final class Vllm extends EngineLauncher<Vllm> {
    static final String NAME = "vLLM";

    private Vllm(LaunchSettings settings) {
        super(settings, Vllm::new);
    }

    /** A name on the Hugging Face Hub, or a path. */
    public static Vllm serve(String model) {
        return new Vllm(new LaunchSettings(new VllmEngine(), Checks.notBlank("model", model)));
    }

    /** {@code --tensor-parallel-size}: the GPUs that share each layer. */
    public Vllm tensorParallelSize(int gpus) {
        return flag("--tensor-parallel-size", Checks.atLeast("tensorParallelSize", gpus, 1));
    }

    /** {@code --pipeline-parallel-size}. */
    public Vllm pipelineParallelSize(int stages) {
        return flag("--pipeline-parallel-size", Checks.atLeast("pipelineParallelSize", stages, 1));
    }

    /** {@code --data-parallel-size}. */
    public Vllm dataParallelSize(int replicas) {
        return flag("--data-parallel-size", Checks.atLeast("dataParallelSize", replicas, 1));
    }

    /** {@code --enable-expert-parallel}, for mixture-of-experts models. */
    public Vllm expertParallel() {
        return flag("--enable-expert-parallel");
    }

    /** {@code --max-model-len}: a request's input and output together. */
    public Vllm maxModelLen(int tokens) {
        return flag("--max-model-len", Checks.atLeast("maxModelLen", tokens, 1));
    }

    /** {@code --max-num-seqs}; the rest wait in the server's queue. */
    public Vllm maxNumSeqs(int sequences) {
        return flag("--max-num-seqs", Checks.atLeast("maxNumSeqs", sequences, 1));
    }

    /** {@code --max-num-batched-tokens}: the budget of one scheduler step. */
    public Vllm maxNumBatchedTokens(int tokens) {
        return flag("--max-num-batched-tokens", Checks.atLeast("maxNumBatchedTokens", tokens, 1));
    }

    /** {@code --gpu-memory-utilization}, above 0 and at most 1. */
    public Vllm gpuMemoryUtilization(double share) {
        return flag("--gpu-memory-utilization", share("gpuMemoryUtilization", share));
    }

    /** {@code --block-size}, of the KV cache. */
    public Vllm blockSize(int tokens) {
        return flag("--block-size", Checks.atLeast("blockSize", tokens, 1));
    }

    /** {@code --kv-cache-dtype}, such as {@code fp8}. */
    public Vllm kvCacheDtype(String type) {
        return flag("--kv-cache-dtype", Checks.notBlank("kvCacheDtype", type));
    }

    /** {@code --enable-prefix-caching} or its negation. Unset, the engine decides. */
    public Vllm prefixCaching(boolean on) {
        return toggle("enable-prefix-caching", on);
    }

    /** {@code --async-scheduling} or its negation. Unset, the engine decides. */
    public Vllm asyncScheduling(boolean on) {
        return toggle("async-scheduling", on);
    }

    /** Such as {@code ROCM_AITER_UNIFIED_ATTN}. */
    public Vllm attentionBackend(String name) {
        return flag("--attention-backend", Checks.notBlank("attentionBackend", name));
    }

    /** {@code --served-model-name}: the name that requests give as their model. */
    public Vllm servedModelName(String name) {
        return flag("--served-model-name", Checks.notBlank("servedModelName", name));
    }

    /** {@code --trust-remote-code}: lets the engine run code that comes with the model. */
    public Vllm trustRemoteCode() {
        return flag("--trust-remote-code");
    }

    /** The whole of {@code --compilation-config}, as a JSON object. */
    public Vllm compilationConfig(String json) {
        CompilationConfig.parse(json);
        return with(copy -> {
            copy.arguments.remove("--compilation-config");
            copy.arguments.words().add("--compilation-config=" + json);
        });
    }

    /**
     * One key of it, in the dotted form: {@code -cc.pass_config.fuse_rope_kvcache=True}.
     *
     * @param value a string, number, boolean, {@code List} or {@code Map}
     */
    public Vllm compilationOption(String dottedKey, Object value) {
        if (!dottedKey.matches("\\w+(\\.\\w+)*")) {
            throw new IllegalArgumentException(
                    "the compilation option is \"" + dottedKey + "\"; use a key such as pass_config.fuse_rope_kvcache");
        }
        Object plain = Json.frozen(dottedKey, value);
        String text = plain instanceof Boolean on
                ? (on ? "True" : "False")
                : plain instanceof String word ? word : Json.toText(plain);
        return with(copy -> {
            copy.arguments.remove("-cc." + dottedKey);
            copy.arguments.words().add("-cc." + dottedKey + "=" + text);
        });
    }

    /** States the version to spell settings for, such as {@code 0.17.0}, so that vLLM is not asked. */
    public Vllm version(String version) {
        if (VllmVersion.parse(version).isEmpty()) {
            throw new IllegalArgumentException("version is \"" + version + "\"; use a release such as 0.17.0");
        }
        return with(copy -> copy.version = version);
    }

    /** Leaves every setting as typed, whatever the version. */
    public Vllm withoutTranslation() {
        return with(copy -> copy.translate = false);
    }

    private Vllm toggle(String name, boolean on) {
        return with(copy -> {
            copy.arguments.remove((on ? "--no-" : "--") + name);
            copy.arguments.set((on ? "--" : "--no-") + name);
        });
    }

    private static final class VllmEngine implements Engine {
        @Override
        public String name() {
            return NAME;
        }

        @Override
        public List<String> program() {
            return List.of("vllm", "serve");
        }

        @Override
        public int usualPort() {
            return 8000;
        }

        @Override
        public void write(Launch launch) {
            launch.arguments.words().add(0, launch.model());
            launch.addAddress();
            // vLLM gives up on its own engine after 10 minutes. Versions without that limit ignore the variable.
            if (launch.engineVariable("VLLM_ENGINE_READY_TIMEOUT_S").isEmpty()) {
                launch.environment.put(
                        "VLLM_ENGINE_READY_TIMEOUT_S",
                        Long.toString(Math.max(600, launch.settings.startTimeout.toSeconds())));
            }
        }

        @Override
        public OptionalInt contextLength(Launch launch) {
            return launch.arguments.tokens("--max-model-len");
        }

        @Override
        public int gpus(Launch launch) {
            Arguments given = launch.arguments;
            if (given.has("--config") && !given.has("--tensor-parallel-size", "-tp")) {
                return launch.unknownGpuCount(given.value("--config").orElse("--config"));
            }
            return given.size("--tensor-parallel-size", "-tp", "--tensor-parallel")
                    * given.size("--pipeline-parallel-size", "-pp")
                    * given.size("--data-parallel-size", "-dp")
                    * given.size("--prefill-context-parallel-size", "-pcp");
        }

        @Override
        public List<String> versionArguments() {
            return List.of("--version");
        }

        @Override
        public void respell(Launch launch, @Nullable String version) {
            VllmVersion.parse(version == null ? "" : version)
                    .ifPresentOrElse(
                            release -> new VllmTranslation(launch, release).apply(),
                            () -> launch.findings.add(
                                    Finding.warning(
                                            Finding.Kind.TRANSLATED,
                                            "vLLM reported "
                                                    + (version == null
                                                            ? "no version"
                                                            : "the development version " + version)
                                                    + ", so settings are as typed and some may have no effect."
                                                    + " State the nearest release with version(...), or silence this with withoutTranslation().")));
        }
    }
}

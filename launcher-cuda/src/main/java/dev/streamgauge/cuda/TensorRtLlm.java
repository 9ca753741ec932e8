package dev.streamgauge.cuda;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Json;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.internal.Engine;
import dev.streamgauge.server.internal.Launch;
import dev.streamgauge.server.internal.LaunchSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Starts {@code trtllm-serve}. Typed settings and {@link #option} go in its options file, and {@code args} on its command
 * line; set each thing in one place only, since releases differ on which wins.
 */
public final class TensorRtLlm extends EngineLauncher<TensorRtLlm> {
    private TensorRtLlm(LaunchSettings settings) {
        super(settings, TensorRtLlm::new);
    }

    /** A name on the Hugging Face Hub, or a path. It runs on all visible GPUs unless {@code on} says otherwise. */
    public static TensorRtLlm serve(String model) {
        return new TensorRtLlm(new LaunchSettings(new TrtEngine(), Checks.notBlank("model", model)))
                .on(Cuda.allDevices());
    }

    /** The option {@code tensor_parallel_size}: the GPUs that share each layer. */
    public TensorRtLlm tensorParallelSize(int gpus) {
        return count("tensor_parallel_size", gpus);
    }

    /** The option {@code pipeline_parallel_size}. */
    public TensorRtLlm pipelineParallelSize(int stages) {
        return count("pipeline_parallel_size", stages);
    }

    /** Experts are spread over the tensor-parallel GPUs, so this needs no more. */
    public TensorRtLlm expertParallelSize(int gpus) {
        return count("moe_expert_parallel_size", gpus);
    }

    /** The option {@code max_batch_size}. */
    public TensorRtLlm maxBatchSize(int requests) {
        return count("max_batch_size", requests);
    }

    /** One step's token budget. */
    public TensorRtLlm maxNumTokens(int tokens) {
        return count("max_num_tokens", tokens);
    }

    /** The option {@code max_seq_len}: a request's input and output together. */
    public TensorRtLlm maxSeqLen(int tokens) {
        return count("max_seq_len", tokens);
    }

    /** Tokens in each event. */
    public TensorRtLlm streamInterval(int tokens) {
        return count("stream_interval", tokens);
    }

    /** The option {@code kv_cache_config.dtype}, such as {@code fp8}. */
    public TensorRtLlm kvCacheDtype(String type) {
        return option("kv_cache_config.dtype", Checks.notBlank("kvCacheDtype", type));
    }

    /** The share of the memory left after loading. */
    public TensorRtLlm kvCacheMemoryFraction(double share) {
        return option("kv_cache_config.free_gpu_memory_fraction", share("kvCacheMemoryFraction", share));
    }

    /** TensorRT-LLM calls this block reuse. */
    public TensorRtLlm prefixCaching(boolean on) {
        return option("kv_cache_config.enable_block_reuse", on);
    }

    /** Captures CUDA graphs up to this batch size; with padding, a batch is rounded up to the nearest that has one. */
    public TensorRtLlm cudaGraphs(int maxBatchSize, boolean padding) {
        return option("cuda_graph_config.enable_padding", padding)
                .count("cuda_graph_config.max_batch_size", maxBatchSize);
    }

    /** Such as {@code TRTLLM} or {@code CUTLASS}. */
    public TensorRtLlm moeBackend(String name) {
        return option("moe_config.backend", Checks.notBlank("moeBackend", name));
    }

    /** The option {@code enable_attention_dp}. */
    public TensorRtLlm attentionDataParallel(boolean on) {
        return option("enable_attention_dp", on);
    }

    /** The option {@code trust_remote_code}: lets the engine run code that comes with the model. */
    public TensorRtLlm trustRemoteCode() {
        return option("trust_remote_code", true);
    }

    /**
     * Sets any key of the options file; dots lead into nested maps. Those under {@code env_overrides} are also exported,
     * since the engine applies them too late for what it reads on import.
     *
     * @param value a string, number, boolean, null, {@code List} or {@code Map}
     */
    public TensorRtLlm option(String dottedKey, @Nullable Object value) {
        if (!dottedKey.matches("[\\w-]+(\\.[\\w-]+)*")) {
            throw new IllegalArgumentException(
                    "the option is \"" + dottedKey + "\"; use a key such as kv_cache_config.dtype");
        }
        Object plain = Json.frozen(dottedKey, value);
        return with(copy -> copy.options = withValue(copy.options, List.of(dottedKey.split("\\.", -1)), plain));
    }

    private TensorRtLlm count(String key, int value) {
        return option(key, Checks.atLeast(key, value, 1));
    }

    private static Map<String, @Nullable Object> withValue(
            @Nullable Object existing, List<String> path, @Nullable Object value) {
        Map<String, @Nullable Object> copy = new LinkedHashMap<>();
        if (existing instanceof Map<?, ?> fields) {
            fields.forEach((key, field) -> copy.put(String.valueOf(key), field));
        }
        copy.put(
                path.get(0),
                path.size() == 1 ? value : withValue(copy.get(path.get(0)), path.subList(1, path.size()), value));
        return copy;
    }

    private static final class TrtEngine implements Engine {
        /** It would take itself for a rank of the job that started us, and abort. */
        private static final Pattern RANK_VARIABLE =
                Pattern.compile("(PMI|PMIX|OMPI)_.*|SLURM_(PROCID|LOCALID|NTASKS|NPROCS|NODEID|STEP_?ID)");

        @Override
        public String name() {
            return "TensorRT-LLM";
        }

        @Override
        public List<String> program() {
            return List.of("trtllm-serve");
        }

        @Override
        public int usualPort() {
            return 8000;
        }

        /** Reading /metrics would drain its iteration statistics. */
        @Override
        public String metricsRoute() {
            return "/prometheus/metrics";
        }

        @Override
        public void write(Launch launch) {
            Map<String, @Nullable Object> options = launch.settings.options;
            launch.arguments.words().add(0, launch.model());
            if (!launch.arguments.has("--backend")) {
                launch.arguments.words().addAll(1, List.of("--backend", "pytorch"));
            }
            Optional<String> ownFile = launch.arguments.value("--config", "--extra-llm-api-options");
            if (ownFile.isPresent() && !options.isEmpty()) {
                throw new IllegalArgumentException(
                        "the options file " + ownFile.get() + " is given as an argument, and " + options.keySet()
                                + " as settings; TensorRT-LLM reads one file, so use one or the other");
            }

            if (!options.isEmpty()) {
                // Newer releases call this --config, and still take the name that older ones need.
                launch.arguments.set(
                        "--extra_llm_api_options", launch.addFile("options.yaml", OptionsYaml.write(options)));
            }
            launch.addAddress();
            if (options.get("env_overrides") instanceof Map<?, ?> overrides) {
                overrides.forEach((name, value) -> {
                    if (name.toString().matches("[A-Za-z_]\\w*")
                            && (value instanceof String || value instanceof Integer)) {
                        launch.environment.putIfAbsent(name.toString(), value.toString());
                    }
                });
            }
            launch.inherited.keySet().stream()
                    .filter(name -> RANK_VARIABLE.matcher(name).matches()
                            && !name.startsWith("OMPI_ALLOW_RUN_AS_ROOT")
                            && !launch.environment.containsKey(name))
                    .forEach(launch::unset);
        }

        @Override
        public OptionalInt contextLength(Launch launch) {
            return launch.arguments.has("--max-seq-len")
                            || !(launch.settings.options.get("max_seq_len") instanceof Integer tokens)
                    ? launch.arguments.tokens("--max-seq-len")
                    : OptionalInt.of(tokens);
        }

        @Override
        public int gpus(Launch launch) {
            Optional<String> ownFile = launch.settings.arguments.value("--config", "--extra-llm-api-options");
            if (ownFile.isPresent() && !launch.arguments.has("--tp-size", "--tensor-parallel-size")) {
                return launch.unknownGpuCount(ownFile.get());
            }
            return size(launch, "tensor_parallel_size", "--tp-size")
                    * size(launch, "pipeline_parallel_size", "--pp-size")
                    * size(launch, "context_parallel_size", "--cp-size");
        }

        private static int size(Launch launch, String option, String shortFlag) {
            return launch.settings.options.get(option) instanceof Number size
                    ? size.intValue()
                    : launch.arguments.size(shortFlag, "--" + option.replace('_', '-'));
        }
    }
}

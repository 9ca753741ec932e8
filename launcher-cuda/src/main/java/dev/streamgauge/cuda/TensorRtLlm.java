package dev.streamgauge.cuda;

import dev.streamgauge.cuda.internal.TensorRtLlmEngine;
import dev.streamgauge.server.EngineLauncher;
import org.jspecify.annotations.Nullable;

/**
 * Starts {@code trtllm-serve}. Typed settings and {@link #option} go in its options file, and {@code args} on its command
 * line; set each thing in one place only, since releases differ on which wins.
 */
public final class TensorRtLlm extends EngineLauncher<TensorRtLlm> {
    private TensorRtLlm(State state) {
        super(state, TensorRtLlm::new);
    }

    /** A name on the Hugging Face Hub, or a path. It runs on all visible GPUs unless {@code on} says otherwise. */
    public static TensorRtLlm serve(String model) {
        return new TensorRtLlm(State.of(new TensorRtLlmEngine(), model)).on(Cuda.allDevices());
    }

    /** The option {@code tensor_parallel_size}: the GPUs that share each layer. */
    public TensorRtLlm tensorParallelSize(int gpus) {
        return countOption("tensor_parallel_size", gpus);
    }

    /** The option {@code pipeline_parallel_size}. */
    public TensorRtLlm pipelineParallelSize(int stages) {
        return countOption("pipeline_parallel_size", stages);
    }

    /**
     * The option {@code moe_expert_parallel_size}. Experts are spread over the tensor-parallel GPUs, so no more are
     * needed.
     */
    public TensorRtLlm expertParallelSize(int gpus) {
        return countOption("moe_expert_parallel_size", gpus);
    }

    /** The option {@code max_batch_size}. */
    public TensorRtLlm maxBatchSize(int requests) {
        return countOption("max_batch_size", requests);
    }

    /** The option {@code max_num_tokens}: the token budget of one scheduler step. */
    public TensorRtLlm maxNumTokens(int tokens) {
        return countOption("max_num_tokens", tokens);
    }

    /** The option {@code max_seq_len}: a request's input and output together. */
    public TensorRtLlm maxSeqLen(int tokens) {
        return countOption("max_seq_len", tokens);
    }

    /** The option {@code stream_interval}: the tokens in each streamed event. */
    public TensorRtLlm streamInterval(int tokens) {
        return countOption("stream_interval", tokens);
    }

    /** The option {@code kv_cache_config.dtype}, such as {@code fp8}. */
    public TensorRtLlm kvCacheDtype(String type) {
        return option("kv_cache_config.dtype", type);
    }

    /** Gives the KV cache this share of the GPU memory that is free after the model has loaded. */
    public TensorRtLlm kvCacheMemoryFraction(double share) {
        return option("kv_cache_config.free_gpu_memory_fraction", share("kvCacheMemoryFraction", share));
    }

    /** Turns the prefix cache on or off. TensorRT-LLM calls this block reuse. */
    public TensorRtLlm prefixCaching(boolean on) {
        return option("kv_cache_config.enable_block_reuse", on);
    }

    /** Captures CUDA graphs up to this batch size; with padding, a batch is rounded up to the nearest that has one. */
    public TensorRtLlm cudaGraphs(int maxBatchSize, boolean padding) {
        return option("cuda_graph_config.enable_padding", padding)
                .countOption("cuda_graph_config.max_batch_size", maxBatchSize);
    }

    /** The option {@code moe_config.backend}, such as {@code TRTLLM} or {@code CUTLASS}. */
    public TensorRtLlm moeBackend(String name) {
        return option("moe_config.backend", name);
    }

    /** The option {@code enable_attention_dp}. */
    public TensorRtLlm attentionDataParallel(boolean on) {
        return option("enable_attention_dp", on);
    }

    /**
     * Turns on its Prometheus page, from which results get queue depth, cache use and accepted length. The server then
     * does a little more work in each step.
     */
    public TensorRtLlm metrics() {
        return option("return_perf_metrics", true).option("enable_iter_perf_stats", true);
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
        return withOption(dottedKey, value);
    }

    private TensorRtLlm countOption(String key, int value) {
        return option(key, count(key, value));
    }
}

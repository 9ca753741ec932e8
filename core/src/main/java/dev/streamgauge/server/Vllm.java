package dev.streamgauge.server;

import static dev.streamgauge.internal.plan.ServerSettings.VERSION;
import static dev.streamgauge.internal.plan.ServerSettings.WITHOUT_TRANSLATION;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.CompilationConfig;
import dev.streamgauge.internal.engine.VllmEngine;

/**
 * Starts {@code vllm serve}. Settings that vLLM has renamed or removed are respelled for the version that is found, and
 * each change is a finding.
 */
public final class Vllm extends EngineLauncher<Vllm> {

    private Vllm(LaunchSpec spec) {
        super(spec, Vllm::new);
    }

    /** A name on the Hugging Face Hub, or a path. */
    public static Vllm serve(String model) {
        return new Vllm(LaunchSpec.of(new VllmEngine(), Checks.notBlank("model", model)));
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

    /** {@code --attention-backend}, such as {@code ROCM_AITER_UNIFIED_ATTN}. */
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
        Checks.notNull("json", json);
        CompilationConfig.parse(json);
        return flagWithEquals("--compilation-config", json);
    }

    /**
     * Sets one key of the compilation config, in the dotted form: {@code -cc.pass_config.fuse_rope_kvcache=True}.
     *
     * @param value a string, number, boolean, {@code List} or {@code Map}
     */
    public Vllm compilationOption(String dottedKey, Object value) {
        Checks.matching(
                "the compilation option", dottedKey, "\\w+(\\.\\w+)*", "a key such as pass_config.fuse_rope_kvcache");
        Object plain = Json.frozen(dottedKey, value);
        if (plain instanceof Boolean on) {
            return flagWithEquals("-cc." + dottedKey, on ? "True" : "False");
        }
        return flagWithEquals("-cc." + dottedKey, plain instanceof String text ? text : Json.toText(plain));
    }

    /** States the version to spell settings for, such as {@code 0.17.0}, so that vLLM is not asked. */
    public Vllm version(String version) {
        return with(spec().with(VERSION, spec().engine().checkVersion(version)));
    }

    /** Leaves every setting as typed, whatever the version. */
    public Vllm withoutTranslation() {
        return with(spec().with(WITHOUT_TRANSLATION, true));
    }

    private Vllm toggle(String name, boolean on) {
        String opposite = (on ? "--no-" : "--") + name;
        return with(spec().editingFlags(flags -> flags.remove(opposite))).flag((on ? "--" : "--no-") + name);
    }

    private Vllm flagWithEquals(String flag, String value) {
        return with(spec().editingFlags(flags -> flags.remove(flag))).args(flag + "=" + value);
    }
}

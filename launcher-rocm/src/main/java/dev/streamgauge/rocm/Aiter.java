package dev.streamgauge.rocm;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Selects which of AMD's AITER kernels an engine uses; pass it to {@link Rocm#aiter}. Only the switches that you set
 * are passed on, spelled for the vLLM version that is found. SGLang has only the master switch. Immutable.
 */
public final class Aiter {
    private static final String MASTER = "VLLM_ROCM_USE_AITER";

    private final Map<String, String> variables;

    private Aiter(Map<String, String> variables) {
        this.variables = variables;
    }

    /** Turns AITER on, with the engine's default for each kernel. */
    public static Aiter enabled() {
        return new Aiter(Map.of(MASTER, "1"));
    }

    /** Turns it off, even where an image turns it on. */
    public static Aiter disabled() {
        return new Aiter(Map.of(MASTER, "0"));
    }

    /** Triton unified attention. Enabling AITER does not select it. */
    public Aiter unifiedAttention(boolean on) {
        return kernel("UNIFIED_ATTENTION", on);
    }

    /** Multi-head flash attention. */
    public Aiter mha(boolean on) {
        return kernel("MHA", on);
    }

    /** Latent attention, as in DeepSeek. */
    public Aiter mla(boolean on) {
        return kernel("MLA", on);
    }

    /** Attention over the paged KV cache. */
    public Aiter pagedAttention(boolean on) {
        return kernel("PAGED_ATTN", on);
    }

    /** Sparse latent attention, in Triton. */
    public Aiter tritonSparseMla(boolean on) {
        return kernel("TRITON_SPARSE_MLA", on);
    }

    /** Sparse latent attention, in FlyDSL. */
    public Aiter flydslSparseMla(boolean on) {
        return kernel("FLYDSL_SPARSE_MLA", on);
    }

    /** The matrix multiplications of linear layers. */
    public Aiter linear(boolean on) {
        return kernel("LINEAR", on);
    }

    /** The switch {@code LINEAR_HIPBMM}, for linear layers. */
    public Aiter linearHipBmm(boolean on) {
        return kernel("LINEAR_HIPBMM", on);
    }

    /** Matrix multiplication in Triton, in place of the library's. */
    public Aiter tritonGemm(boolean on) {
        return kernel("TRITON_GEMM", on);
    }

    /** FP4 matrix multiplication in assembly. */
    public Aiter fp4AsmGemm(boolean on) {
        return kernel("FP4_ASM_GEMM", on);
    }

    /** Batched matrix multiplication in FP8. */
    public Aiter fp8Bmm(boolean on) {
        return kernel("FP8BMM", on);
    }

    /** Batched matrix multiplication in FP4. */
    public Aiter fp4Bmm(boolean on) {
        return kernel("FP4BMM", on);
    }

    /** The mixture-of-experts kernels. */
    public Aiter moe(boolean on) {
        return kernel("MOE", on);
    }

    /** Fuses a model's shared experts into the MoE kernel. */
    public Aiter fuseSharedExperts(boolean on) {
        return kernel("FUSION_SHARED_EXPERTS", on);
    }

    /** The MoE kernels for block-scaled FP8 weights. */
    public Aiter fp8BlockScaledMoe(boolean on) {
        return kernel("FP8_BLOCK_SCALED_MOE", on);
    }

    /** The MoE kernels with FP8 activations, for Kimi K3. */
    public Aiter moeSituV2(boolean on) {
        // vLLM reads 1 as FP4 activations.
        return withSwitch("MOE_SITUV2", on ? "a8w4" : "0");
    }

    /** The switch {@code MOE_A4W4_DSV4}, for mixture-of-experts layers. */
    public Aiter moeA4w4Dsv4(boolean on) {
        return kernel("MOE_A4W4_DSV4", on);
    }

    /** RMS normalization. */
    public Aiter rmsNorm(boolean on) {
        return kernel("RMSNORM", on);
    }

    /** The rotary embedding. */
    public Aiter tritonRope(boolean on) {
        return kernel("TRITON_ROPE", on);
    }

    /** AITER's own all-reduce between GPUs. */
    public Aiter customAllReduce(boolean on) {
        return kernel("CUSTOM_AR", on);
    }

    /** Any switch, by what follows {@code VLLM_ROCM_USE_AITER_} in its variable. */
    public Aiter kernel(String suffix, boolean on) {
        if (!suffix.matches("(?!VLLM_)[A-Z0-9][A-Z0-9_]*")) {
            throw new IllegalArgumentException(
                    "the AITER kernel is \"" + suffix + "\"; use what follows " + MASTER + "_, such as TRITON_GEMM");
        }
        return withSwitch(suffix, on ? "1" : "0");
    }

    private Aiter withSwitch(String suffix, String value) {
        Map<String, String> switches = new LinkedHashMap<>(variables);
        switches.put(MASTER + "_" + suffix, value);
        return new Aiter(switches);
    }

    Map<String, String> switches() {
        return variables;
    }

    @Override
    public String toString() {
        return "Aiter" + variables;
    }
}

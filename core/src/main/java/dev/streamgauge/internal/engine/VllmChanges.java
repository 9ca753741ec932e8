package dev.streamgauge.internal.engine;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Lists the vLLM settings that were added, renamed or removed between releases, for {@link VllmTranslation}. Each row
 * is one setting, written as pairs of a release and the spelling that applies from that release on; "-" means that the
 * setting does not exist. Each boundary was read from the published wheels, 0.8.3 to 0.36.0.
 *
 * <p>A spelling is a variable, a flag, or keys of the compilation config's {@code pass_config}. With "=VALUE" it stands
 * for the setting being on, and otherwise it carries the user's value.
 */
final class VllmChanges {
    static final String AITER = "VLLM_ROCM_USE_AITER";
    static final String UNIFIED = AITER + "_UNIFIED_ATTENTION";
    static final String OLD_UNIFIED = "VLLM_USE_AITER_UNIFIED_ATTENTION";
    static final String SITU = AITER + "_MOE_SITUV2";
    static final String PASS = "pass_config.";

    private static final String TABLE = """
            0.0 -  0.10.1 VLLM_USE_AITER_UNIFIED_ATTENTION=1  0.11.1 @_UNIFIED_ATTENTION=1  0.19 --attention-backend=ROCM_AITER_UNIFIED_ATTN
            0.0 VLLM_ATTENTION_BACKEND            0.13 --attention-backend
            0.0 VLLM_TORCH_PROFILER_DIR           0.13 --profiler-config
            0.0 --disable-log-requests            0.17 -
            0.0 --swap-space                      0.18 -
            0.0 -O                                0.12 -cc
            0.0 #enable_fusion                    0.12 #fuse_norm_quant,#fuse_act_quant
            0.0 #enable_noop                      0.12 #eliminate_noops
            0.0 -  0.9.2 #enable_attn_fusion           0.12 #fuse_attn_quant
            0.0 -  0.8.5 #enable_sequence_parallelism  0.12 #enable_sp        0.32 -
            0.0 -  0.9.0 #enable_async_tp              0.12 #fuse_gemm_comms  0.32 -
            0.0 -  0.10 #enable_fi_allreduce_fusion    0.12 #fuse_allreduce_rms
            0.0 -  0.17 #fuse_rope_kvcache
            0.0 -  0.24 VLLM_WORKER_SHUTDOWN_TIMEOUT_SECONDS
            0.0 -  0.8.5 @_MLA
            0.0 -  0.9.2 @_MHA
            0.0 -  0.9.2 VLLM_ROCM_QUICK_REDUCE_QUANTIZATION
            0.0 -  0.10.2 @_FP8BMM
            0.0 -  0.11.1 @_TRITON_GEMM
            0.0 -  0.11.1 @_TRITON_ROPE
            0.0 -  0.11.1 @_FUSION_SHARED_EXPERTS
            0.0 -  0.15 @_FP4BMM
            0.0 -  0.23 @_LINEAR_HIPBMM
            0.0 -  0.25 @_CUSTOM_AR
            0.0 -  0.32 @_MOE_A4W4_DSV4
            0.0 -  0.32 @_TRITON_SPARSE_MLA
            0.0 -  0.35 @_FLYDSL_SPARSE_MLA
            0.0 -  0.28 @_MOE_SITUV2_A8W4  0.31 @_MOE_SITUV2
            0.0 -  0.11 @_FP4_ASM_GEMM     0.29 -  0.31 @_FP4_ASM_GEMM  0.33 -
            0.0 -  0.8.5 @_PAGED_ATTN      0.26 -
            0.0 @_FP8_BLOCK_SCALED_MOE     0.8.5 -
            """;

    /** Holds one setting's spellings, each with the first release that uses it. */
    record Change(List<String> releases, List<String> spellings) {
        /** Returns the spelling in a release, or an empty string if that release lacks the setting. */
        String spellingFor(Release version) {
            return spellings.get(
                    (int) releases.stream().filter(version::isAtLeast).count() - 1);
        }
    }

    static final List<Change> ALL = TABLE.replace("@", AITER)
            .replace("#", PASS)
            .lines()
            .map(VllmChanges::row)
            .toList();

    private VllmChanges() {}

    private static Change row(String line) {
        String[] cells = line.strip().split(" +", -1);
        return new Change(
                IntStream.range(0, cells.length / 2).mapToObj(i -> cells[2 * i]).toList(),
                IntStream.range(0, cells.length / 2)
                        .mapToObj(i -> cells[2 * i + 1].replaceFirst("^-$", ""))
                        .toList());
    }
}

package dev.streamgauge.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.server.LaunchPlan;
import org.junit.jupiter.api.Test;

class Example05LaunchersTest {
    private static String command(LaunchPlan plan) {
        return String.join(" ", plan.command());
    }

    @Test
    void theAiterSideHasTheJobsSettingsOnTheVllmOfItsDay() {
        LaunchPlan plan = Example05Launchers.aiterSide(true).version("0.10.2").plan();

        assertThat(plan.env())
                .containsOnly(
                        entry("HIP_VISIBLE_DEVICES", "7"),
                        entry("HSA_NO_SCRATCH_RECLAIM", "1"),
                        entry("NCCL_MIN_NCHANNELS", "112"),
                        entry("USE_FASTSAFETENSOR", "1"),
                        entry("SAFETENSORS_FAST_GPU", "1"),
                        entry("VLLM_DISABLE_COMPILE_CACHE", "1"),
                        entry("VLLM_ROCM_USE_AITER", "1"),
                        entry("VLLM_USE_AITER_UNIFIED_ATTENTION", "1"),
                        entry("VLLM_ROCM_USE_AITER_MHA", "0"),
                        entry("VLLM_ENGINE_READY_TIMEOUT_S", "3600"));
        assertThat(command(plan))
                .isEqualTo(
                        "vllm serve openai/gpt-oss-120b --tensor-parallel-size 1 --max-num-batched-tokens 8192 --max-num-seqs 64"
                                + " --gpu-memory-utilization 0.9 --max-model-len 2048 --block-size 64 --async-scheduling --no-enable-prefix-caching"
                                + " --compilation-config={\"pass_config\":{\"enable_attn_fusion\":true,\"enable_noop\":true,\"enable_fusion\":true},\"cudagraph_mode\":\"FULL\","
                                + "\"custom_ops\":[\"+rms_norm\",\"+silu_and_mul\",\"+quant_fp8\"],\"splitting_ops\":[]}"
                                + " --swap-space 16 --disable-log-requests --host 127.0.0.1 --port 8000");
    }

    @Test
    void theTwoSidesDifferWhereVllmHasTheSwitch() {
        LaunchPlan plan = Example05Launchers.aiterSide(false).version("0.35.0").plan();

        assertThat(plan.env()).containsEntry("VLLM_ROCM_USE_AITER_TRITON_GEMM", "0");
        assertThat(plan)
                .isNotEqualTo(
                        Example05Launchers.aiterSide(true).version("0.35.0").plan());
    }

    @Test
    void theMi300xPointNeedsNoRespellingInItsImage() {
        LaunchPlan plan = Example05Launchers.mi300xPoint().version("0.17.0").plan();

        assertThat(command(plan))
                .startsWith("docker run")
                .endsWith("--entrypoint vllm vllm/vllm-openai-rocm:v0.17.0 serve openai/gpt-oss-120b"
                        + " --attention-backend ROCM_AITER_UNIFIED_ATTN -cc.pass_config.fuse_rope_kvcache=True -cc.use_inductor_graph_partition=True"
                        + " --tensor-parallel-size 8 --gpu-memory-utilization 0.95 --max-model-len 2248 --block-size 64 --no-enable-prefix-caching"
                        + " --host 127.0.0.1 --port 8000");
        assertThat(plan.env())
                .contains(
                        entry("VLLM_ROCM_USE_AITER", "1"),
                        entry("VLLM_ROCM_QUICK_REDUCE_QUANTIZATION", "INT4"),
                        entry("AMDGCN_USE_BUFFER_OPS", "0"));
        assertThat(plan.findings()).isEmpty();
        assertThat(plan.gpus()).hasValue(8);
    }

    @Test
    void theMatrixEntryWritesEveryKeyOfItsConfiguration() {
        LaunchPlan plan = Example05Launchers.matrixEntry().plan();

        assertThat(command(plan))
                .matches(
                        "trtllm-serve openai/gpt-oss-120b --backend pytorch --extra_llm_api_options .*/options.yaml --host 127.0.0.1 --port 8000");
        assertThat(plan.env()).contains(entry("TRTLLM_ENABLE_PDL", "1"), entry("NCCL_GRAPH_REGISTER", "0"));
        assertThat(plan.files().values()).containsExactly("""
                tensor_parallel_size: 1
                moe_expert_parallel_size: 1
                enable_attention_dp: false
                moe_config:
                  backend: TRTLLM
                cuda_graph_config:
                  enable_padding: true
                  max_batch_size: 4
                kv_cache_config:
                  dtype: fp8
                  free_gpu_memory_fraction: 0.85
                  enable_block_reuse: false
                max_num_tokens: 20000
                max_seq_len: 2068
                stream_interval: 20
                trust_remote_code: true
                print_iter_log: true
                num_postprocess_workers: 4
                env_overrides:
                  TRTLLM_ENABLE_PDL: 1
                  NCCL_GRAPH_REGISTER: 0
                """);
    }
}

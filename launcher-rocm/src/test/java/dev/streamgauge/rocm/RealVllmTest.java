package dev.streamgauge.rocm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RealEngines;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The real vLLM, with a worker that sleeps in place of a model. It checks flags and variables, and runs no ROCm code. */
@Tag("vllm")
@Timeout(value = 12, unit = TimeUnit.MINUTES)
class RealVllmTest {
    @TempDir
    Path folder;

    /** Settings that were right for vLLM 0.10.2. */
    private Vllm asOnceSpelled() {
        return RealEngines.vllm()
                .logFolder(folder)
                .on(Rocm.devices(7))
                .host("localhost")
                .env("HSA_NO_SCRATCH_RECLAIM", "1")
                .env("NCCL_MIN_NCHANNELS", "112")
                .env("USE_FASTSAFETENSOR", "1")
                .env("SAFETENSORS_FAST_GPU", "1")
                .env("VLLM_DISABLE_COMPILE_CACHE", "1")
                .env("VLLM_ROCM_USE_AITER", "1")
                .env("VLLM_USE_AITER_UNIFIED_ATTENTION", "1")
                .env("VLLM_ROCM_USE_AITER_MHA", "0")
                .args(
                        ("--tensor-parallel-size 1 --max-num-batched-tokens 8192 --max-num-seqs 64 --gpu-memory-utilization 0.9 --max-model-len 2048"
                                        + " --swap-space 16 --block-size 64 --async-scheduling --no-enable-prefix-caching --disable-log-requests")
                                .split(" "))
                .compilationConfig(
                        "{\"pass_config\":{\"enable_attn_fusion\":true,\"enable_noop\":true,\"enable_fusion\":true},\"cudagraph_mode\":\"FULL\","
                                + "\"custom_ops\":[\"+rms_norm\",\"+silu_and_mul\",\"+quant_fp8\"],\"splitting_ops\":[]}");
    }

    @Test
    void asTypedTheCommandDies() {
        assertThatThrownBy(asOnceSpelled().withoutTranslation()::start)
                .hasMessageContainingAll("exited with status 2", "does not know a flag or option");
    }

    @Test
    void translatedItServesAndEachChangeIsAFinding() throws IOException {
        try (RunningServer server = asOnceSpelled().start()) {
            RunResult result = RealEngines.checked(server.run(Workload.of(Dataset.random(1024, 64))
                    .requests(128)
                    .maxConcurrency(64)
                    .ignoreEos()));

            assertThat(result.inputTokens()).isEqualTo(128 * 1024);
            assertThat(result.findings())
                    .filteredOn(finding -> finding.kind().equals(Finding.Kind.TRANSLATED))
                    .hasSize(6)
                    .asString()
                    .contains(
                            "--attention-backend ROCM_AITER_UNIFIED_ATTN",
                            "--swap-space",
                            "--disable-log-requests",
                            "fuse_attn_quant",
                            "eliminate_noops",
                            "fuse_norm_quant");
            assertThat(Files.readString(server.logFile().orElseThrow()))
                    .contains("ROCM_AITER_UNIFIED_ATTN")
                    .doesNotContain("Unknown vLLM environment variable");
        }
    }
}

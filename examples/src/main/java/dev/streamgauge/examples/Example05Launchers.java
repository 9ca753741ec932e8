package dev.streamgauge.examples;

import dev.streamgauge.cuda.Cuda;
import dev.streamgauge.cuda.TensorRtLlm;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.rocm.Aiter;
import dev.streamgauge.rocm.Rocm;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.util.List;

/**
 * Starting an engine takes many flags and variables, and their spelling changes between releases. This describes three
 * real servers, and prints their commands. With the engine and the GPUs at hand, call {@code start()} on one.
 *
 * <p>Notice the comments above the first command, which say what was respelled or dropped for the stated release of
 * vLLM.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example05Launchers</pre>
 */
public class Example05Launchers {
    /** One side of an A/B on a single AMD GPU: is the Triton GEMM worth having? */
    static Vllm aiterSide(boolean tritonGemm) {
        Aiter kernels = Aiter.enabled().unifiedAttention(true).mha(false).tritonGemm(tritonGemm);
        return Vllm.serve("openai/gpt-oss-120b")
                .tensorParallelSize(1)
                .maxNumBatchedTokens(8192)
                .maxNumSeqs(64)
                .gpuMemoryUtilization(0.9)
                .maxModelLen(2048)
                .blockSize(64)
                .asyncScheduling(true)
                .prefixCaching(false)
                .compilationConfig("""
                        {"pass_config":{"enable_attn_fusion":true,"enable_noop":true,"enable_fusion":true},"cudagraph_mode":"FULL",\
                        "custom_ops":["+rms_norm","+silu_and_mul","+quant_fp8"],"splitting_ops":[]}""")
                .args("--swap-space", "16", "--disable-log-requests")
                .env("USE_FASTSAFETENSOR", "1")
                .env("SAFETENSORS_FAST_GPU", "1")
                .env("VLLM_DISABLE_COMPILE_CACHE", "1")
                .on(Rocm.devices(7).aiter(kernels).noScratchReclaim().minRcclChannels(112));
    }

    /** A point on InferenceX's frontier for an MI300X node, in the image that it was published with. */
    static Vllm mi300xPoint() {
        return Vllm.serve("openai/gpt-oss-120b")
                .attentionBackend("ROCM_AITER_UNIFIED_ATTN")
                .compilationOption("pass_config.fuse_rope_kvcache", true)
                .compilationOption("use_inductor_graph_partition", true)
                .tensorParallelSize(8)
                .gpuMemoryUtilization(0.95)
                .maxModelLen(2248)
                .blockSize(64)
                .prefixCaching(false)
                .env("AMDGCN_USE_BUFFER_OPS", "0")
                .on(Rocm.allDevices().aiter(Aiter.enabled()).quickReduce("INT4"))
                .in(Place.docker("vllm/vllm-openai-rocm:v0.17.0"));
    }

    /** An entry of TensorRT-LLM's regression matrix. */
    static TensorRtLlm matrixEntry() {
        return TensorRtLlm.serve("openai/gpt-oss-120b")
                .tensorParallelSize(1)
                .expertParallelSize(1)
                .attentionDataParallel(false)
                .moeBackend("TRTLLM")
                .cudaGraphs(4, true)
                .kvCacheDtype("fp8")
                .kvCacheMemoryFraction(0.85)
                .prefixCaching(false)
                .maxNumTokens(20_000)
                .maxSeqLen(2068)
                .streamInterval(20)
                .trustRemoteCode()
                .option("print_iter_log", true)
                .option("num_postprocess_workers", 4)
                .option("env_overrides.TRTLLM_ENABLE_PDL", 1)
                .option("env_overrides.NCCL_GRAPH_REGISTER", 0)
                .on(Cuda.devices(0));
    }

    /** Starts one of two servers and measures it. This needs the engine and a GPU, so {@code main} does not call it. */
    static void measure(boolean hasAmdGpu) {
        Vllm onAmd = Vllm.serve("openai/gpt-oss-120b")
                .maxNumSeqs(64)
                .on(Rocm.devices(0).aiter(Aiter.enabled().unifiedAttention(true)));
        TensorRtLlm onNvidia =
                TensorRtLlm.serve("openai/gpt-oss-120b").kvCacheDtype("fp8").on(Cuda.devices(0));

        Workload load = Workload.of(Dataset.random(1024, 1024))
                .requests(640)
                .maxConcurrency(64)
                .ignoreEos();
        try (RunningServer server = (hasAmdGpu ? onAmd : onNvidia).start()) {
            RunResult result = server.run(load);
            System.out.println("p99 TTFT: " + result.ttft().percentile(99).toMillis() + " ms");
        }
    }

    public static void main(String[] args) {
        // Stating a version shows the respelling that a start would do after asking vLLM for its own.
        for (Launcher launcher : List.of(aiterSide(true).version("0.35.0"), mi300xPoint(), matrixEntry())) {
            System.out.println(launcher.plan().toShellScript());
        }
    }
}

/** NVIDIA's GPUs, and TensorRT-LLM. */
module dev.streamgauge.cuda {
    requires transitive dev.streamgauge.core;
    requires org.snakeyaml.engine;

    exports dev.streamgauge.cuda;
    exports dev.streamgauge.cuda.internal to
            dev.streamgauge.toolkit;

    provides dev.streamgauge.spi.Engine with
            dev.streamgauge.cuda.internal.TensorRtLlmEngine;
    provides dev.streamgauge.spi.GpuPlatform with
            dev.streamgauge.cuda.internal.CudaPlatform;
}

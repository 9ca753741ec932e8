/** AMD's GPUs, with AITER. */
module dev.streamgauge.rocm {
    requires transitive dev.streamgauge.core;
    requires com.fasterxml.jackson.core;
    requires com.fasterxml.jackson.jr.ob;

    exports dev.streamgauge.rocm;

    provides dev.streamgauge.spi.GpuPlatform with
            dev.streamgauge.rocm.internal.RocmPlatform;
}

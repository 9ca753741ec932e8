package dev.streamgauge.rocm;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.rocm.internal.RocmPlatform;
import dev.streamgauge.rocm.internal.Rocprof;
import dev.streamgauge.server.Platform;
import dev.streamgauge.spi.Devices;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Selects AMD GPUs under ROCm for any engine. Immutable.
 *
 * <pre>{@code
 * Vllm.serve(model).on(Rocm.devices(7).aiter(Aiter.enabled().unifiedAttention(true)))
 * }</pre>
 */
public final class Rocm extends Platform {

    private static final List<String> QUICK_REDUCE_CODECS = List.of("NONE", "FP", "INT8", "INT6", "INT4", "INT3");

    private final RocmPlatform platform;

    private Rocm(RocmPlatform platform) {
        super(platform);
        this.platform = platform;
    }

    /** These GPUs, as HIP numbers them. If a scheduler has set a ROCR or HIP mask, they count from 0 within it. */
    public static Rocm devices(int... numbers) {
        return new Rocm(new RocmPlatform().withDevices(Devices.of(numbers)));
    }

    /** Uses all visible GPUs, of which the engine takes as many as it needs, starting with the first. */
    public static Rocm allDevices() {
        return new Rocm(new RocmPlatform());
    }

    /**
     * rocprofv3, tracing kernels over the engine's whole life, its start included.
     *
     * @param moreFlags such as {@code --rccl-trace}, or {@code -P 300:5:1} for a window
     */
    public static Profiler profiler(String... moreFlags) {
        return Profiler.wrapping(new Rocprof(List.of(moreFlags)));
    }

    /** Replaces any earlier choice of kernels. */
    public Rocm aiter(Aiter kernels) {
        return new Rocm(new RocmPlatform(
                platform.devices(), requireNonNull(kernels, "kernels").switches(), platform.variables()));
    }

    /** {@code HSA_NO_SCRATCH_RECLAIM=1}, which RCCL needs on MEC firmware below 177. It costs GPU memory. */
    public Rocm noScratchReclaim() {
        return variable("HSA_NO_SCRATCH_RECLAIM", "1");
    }

    /** {@code NCCL_MIN_NCHANNELS}: the minimum number of channels that RCCL uses. */
    public Rocm minRcclChannels(int channels) {
        if (channels < 1) {
            throw new IllegalArgumentException("minRcclChannels is " + channels + "; use 1 or more");
        }
        return variable("NCCL_MIN_NCHANNELS", Integer.toString(channels));
    }

    /** The codec of vLLM's quick all-reduce: NONE, FP, INT8, INT6, INT4 or INT3. */
    public Rocm quickReduce(String codec) {
        if (!QUICK_REDUCE_CODECS.contains(codec)) {
            throw new IllegalArgumentException("quickReduce is \"" + codec + "\"; use one of " + QUICK_REDUCE_CODECS);
        }
        return variable("VLLM_ROCM_QUICK_REDUCE_QUANTIZATION", codec);
    }

    private Rocm variable(String name, String value) {
        Map<String, String> variables = new LinkedHashMap<>(platform.variables());
        variables.put(name, value);
        return new Rocm(new RocmPlatform(platform.devices(), platform.aiter(), variables));
    }
}

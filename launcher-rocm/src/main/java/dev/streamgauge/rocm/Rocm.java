package dev.streamgauge.rocm;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.bench.internal.Profiling;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.result.Finding;
import dev.streamgauge.server.Platform;
import dev.streamgauge.server.internal.Devices;
import dev.streamgauge.server.internal.GpuReader;
import dev.streamgauge.server.internal.Launch;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * AMD GPUs under ROCm. Immutable.
 *
 * <pre>{@code
 * Vllm.serve(model).on(Rocm.devices(7).aiter(Aiter.enabled().unifiedAttention(true)))
 * }</pre>
 */
public final class Rocm extends Platform {
    static final String ROCR = "ROCR_VISIBLE_DEVICES";
    static final String HIP = "HIP_VISIBLE_DEVICES";
    static final String CUDA = "CUDA_VISIBLE_DEVICES";
    private static final List<String> QUICK_REDUCE_CODECS = List.of("NONE", "FP", "INT8", "INT6", "INT4", "INT3");

    private final Devices devices;
    private final @Nullable Aiter aiter;
    private final Map<String, String> variables;

    private Rocm(Devices devices, @Nullable Aiter aiter, Map<String, String> variables) {
        this.devices = devices;
        this.aiter = aiter;
        this.variables = variables;
    }

    /** These GPUs, as HIP numbers them. If a scheduler has set a ROCR or HIP mask, they count from 0 within it. */
    public static Rocm devices(int... numbers) {
        return new Rocm(Devices.of(numbers), null, Map.of());
    }

    /** Whatever is visible; the engine takes the first that it needs. */
    public static Rocm allDevices() {
        return new Rocm(Devices.ALL, null, Map.of());
    }

    /**
     * rocprofv3, tracing kernels over the engine's whole life, its start included.
     *
     * @param moreFlags such as {@code --rccl-trace}, or {@code -P 300:5:1} for a window
     */
    public static Profiler profiler(String... moreFlags) {
        return Profiling.ACCESS.get().wrap(new RocprofProfiling(List.of(moreFlags)));
    }

    /** Replaces any earlier choice of kernels. */
    public Rocm aiter(Aiter kernels) {
        return new Rocm(devices, requireNonNull(kernels, "kernels"), variables);
    }

    /** {@code HSA_NO_SCRATCH_RECLAIM=1}, which RCCL needs on MEC firmware below 177. It costs GPU memory. */
    public Rocm noScratchReclaim() {
        return variable("HSA_NO_SCRATCH_RECLAIM", "1");
    }

    /** {@code NCCL_MIN_NCHANNELS}, RCCL's channel floor. */
    public Rocm minRcclChannels(int channels) {
        return variable("NCCL_MIN_NCHANNELS", Integer.toString(Checks.atLeast("minRcclChannels", channels, 1)));
    }

    /** The codec of vLLM's quick all-reduce: NONE, FP, INT8, INT6, INT4 or INT3. */
    public Rocm quickReduce(String codec) {
        if (!QUICK_REDUCE_CODECS.contains(codec)) {
            throw new IllegalArgumentException("quickReduce is \"" + codec + "\"; use one of " + QUICK_REDUCE_CODECS);
        }
        return variable("VLLM_ROCM_QUICK_REDUCE_QUANTIZATION", codec);
    }

    private Rocm variable(String name, String value) {
        Map<String, String> copy = new LinkedHashMap<>(variables);
        copy.put(name, value);
        return new Rocm(devices, aiter, copy);
    }

    @Override
    protected void amend(Launch launch) {
        if (launch.settings.engine.name().equals("TensorRT-LLM")) {
            throw new IllegalArgumentException("TensorRT-LLM does not run on ROCm; use Cuda.devices(...)");
        }
        devices.limit(launch);
        chooseDevices(launch);
        launch.environment.putAll(variables);
        if (aiter != null) {
            aiter.applyTo(launch);
        }
    }

    /** ROCR filters first and HIP numbers what is left, while vLLM dies if HIP and CUDA disagree. So only HIP is set. */
    private void chooseDevices(Launch launch) {
        Optional<String> allocation = launch.variable(ROCR);
        // Schedulers copy their ROCR mask to the other two, where it would be applied a second time.
        Optional<String> mask = launch.variable(HIP)
                .or(() -> launch.variable(CUDA).filter(cuda -> devices.isAll()))
                .filter(value -> !allocation.equals(Optional.of(value)));
        launch.variable(CUDA)
                .filter(cuda -> !devices.isAll()
                        && allocation.isEmpty()
                        && launch.variable(HIP).isEmpty())
                .ifPresent(cuda -> launch.findings.add(Finding.warning(
                        Finding.Kind.SETUP,
                        CUDA + "=" + cuda + " was removed, and " + devices
                                + " count over the whole machine. If it is an allocation, use allDevices().")));
        launch.unset(CUDA);
        launch.unset(HIP);
        // Even if it is not set here, since a pasted script may run where it is.
        launch.removed.add(CUDA);
        // Set again, so that it reaches a container and the result.
        allocation.ifPresent(value -> launch.environment.put(ROCR, value));
        if (!devices.isAll()) {
            if (mask.isEmpty()) {
                allocation.ifPresent(value -> devices.within(ROCR, value));
            }
            mask = Optional.of(mask.map(value -> devices.within(HIP, value)).orElse(devices.mask()));
        }
        mask.ifPresent(value -> {
            launch.removed.remove(HIP);
            launch.environment.put(HIP, value);
        });
    }

    @Override
    protected List<String> containerFlags(boolean podman) {
        return List.of(
                "--device",
                "/dev/kfd",
                "--device",
                "/dev/dri",
                "--group-add",
                podman ? "keep-groups" : "video",
                "--cap-add",
                "SYS_PTRACE",
                "--security-opt",
                "seccomp=unconfined");
    }

    @Override
    protected GpuReader gpuReader(Launch launch) {
        return new RocmGpus(launch.processEnvironment(), Path.of("/sys/class/kfd/kfd/topology/nodes"));
    }

    @Override
    public String toString() {
        return "ROCm, " + devices;
    }
}

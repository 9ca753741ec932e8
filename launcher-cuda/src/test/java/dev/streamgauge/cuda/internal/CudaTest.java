package dev.streamgauge.cuda.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.cuda.Cuda;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.Sglang;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.spi.Gpu;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class CudaTest {
    private static final String TWO_CARDS = """
            index, uuid, pci.bus_id, name, memory.total [MiB], memory.used [MiB], utilization.gpu [%], power.draw [W]
            0, GPU-aaaa, 00000000:C1:00.0, NVIDIA H100, 81559 MiB, 40000 MiB, 100 %, 512.25 W
            1, GPU-bbbb, 00000000:21:00.0, NVIDIA H100, 81559 MiB, 0 MiB, [N/A], [Not Supported]
            """;

    @TempDir
    Path folder;

    @Test
    void devicesAreInPciOrderAndCountWithinAnAllocation() {
        assertThat(Sglang.serve("m").on(Cuda.devices(3)).plan().env())
                .containsOnly(entry("CUDA_DEVICE_ORDER", "PCI_BUS_ID"), entry("CUDA_VISIBLE_DEVICES", "3"));
        Vllm allocated = Vllm.serve("m").env("CUDA_VISIBLE_DEVICES", "GPU-aaaa,GPU-bbbb");

        assertThat(allocated.on(Cuda.devices(1)).plan().env()).containsEntry("CUDA_VISIBLE_DEVICES", "GPU-bbbb");
        assertThatThrownBy(allocated.on(Cuda.devices(2))::plan).hasMessageContaining("allows 2 GPUs");
    }

    @Test
    void eachRuntimeGetsItsOwnGpuFlags() {
        assertThat(Vllm.serve("m")
                        .on(Cuda.allDevices())
                        .in(Place.docker("image"))
                        .plan()
                        .command())
                .containsSequence("--gpus", "all");
        assertThat(Vllm.serve("m")
                        .on(Cuda.allDevices())
                        .in(Place.podman("image"))
                        .plan()
                        .command())
                .containsSequence("--device", "nvidia.com/gpu=all");
    }

    @Test
    void theCsvIsReadByItsHeaderAndAMissingFigureIsNotZero() throws IOException {
        assertThat(NvidiaSmi.gpus("WARNING: infoROM is corrupted\n" + TWO_CARDS))
                .containsExactly(
                        new Gpu(1, "GPU-bbbb", "00000000:21:00.0", "NVIDIA H100", 81559, 0, Double.NaN, Double.NaN),
                        new Gpu(0, "GPU-aaaa", "00000000:C1:00.0", "NVIDIA H100", 81559, 40000, 100, 512.25));
        assertThatThrownBy(() -> NvidiaSmi.gpus(TWO_CARDS + ",,,,,,,")).hasMessageContaining("no index");
        assertThatThrownBy(() -> NvidiaSmi.gpus("No devices were found")).hasMessageContaining("No devices were found");
        assertThatThrownBy(() -> NvidiaSmi.gpus(TWO_CARDS + "2, GPU-c")).hasMessageContaining("2, GPU-c");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aBusyCardIsRefusedWithWhoHoldsIt() throws IOException {
        StandIn.script(
                folder,
                "nvidia-smi",
                "case $1 in --query-gpu*) echo '" + TWO_CARDS
                        + "' ;; *) printf 'gpu_uuid, pid, used_gpu_memory [MiB], process_name\\nGPU-aaaa, 42, 39990 MiB, train, v2\\nGPU-bbbb, 7, 1 MiB, other\\n' ;; esac");
        Vllm vllm = StandIn.as("vllm", Vllm.serve("m").version("0.17.0"), folder, "");

        assertThatThrownBy(vllm.on(Cuda.devices(1))::start)
                .hasMessageContaining("held by train, v2 (pid 42, 39990 MiB).");
        assertThatThrownBy(vllm.tensorParallelSize(4).on(Cuda.allDevices())::start)
                .hasMessageContaining("needs 4 GPUs, and 2");
        vllm.on(Cuda.devices(0)).start().close();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void dockerInASlurmJobGetsTheJobsCardsByUuid() throws IOException {
        StandIn.script(folder, "nvidia-smi", "echo '" + TWO_CARDS + "'");
        StandIn.script(
                folder,
                "docker",
                "[ $1 != run ] || { printf '%s\\n' \"$@\" $CUDA_VISIBLE_DEVICES; exit 1; } >\"$NOTES/run\"");
        Vllm vllm = StandIn.as("vllm", Vllm.serve("m").version("0.17.0"), folder, "")
                .env("HF_HOME", folder.toString())
                .in(Place.docker("image"))
                .allowBusyGpus()
                .on(Cuda.devices(1));

        assertThatThrownBy(vllm.env("SLURM_JOB_ID", "7")::start).hasMessageContaining("exited with status 1");
        assertThat(StandIn.notes(folder, "run"))
                .containsSequence("--gpus", "\"device=GPU-aaaa\"")
                .endsWith("0");
        assertThatThrownBy(vllm::start).hasMessageContaining("exited with status 1");
        assertThat(StandIn.notes(folder, "run"))
                .containsSequence("--gpus", "all")
                .endsWith("1");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aCardInMigModeIsNotSampledAsIfItWereOurs() throws IOException {
        StandIn.script(
                folder,
                "nvidia-smi",
                "case $1 in *mig*) printf 'uuid, mig.mode.current\\nGPU-aaaa, Enabled\\nGPU-bbbb, Disabled\\n' ;; *) echo '"
                        + TWO_CARDS + "' ;; esac");
        Function<String, NvidiaSmi> masked =
                mask -> new NvidiaSmi(Map.of("PATH", folder + "/bin", "CUDA_VISIBLE_DEVICES", mask));

        assertThat(masked.apply("0").visible()).extracting(Gpu::uuid).containsExactly("GPU-bbbb");
        assertThatThrownBy(masked.apply("1")::visible).hasMessageContaining("MIG slices");
    }
}

package dev.streamgauge.rocm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.Sglang;
import dev.streamgauge.server.Vllm;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RocmTest {
    private static Map<String, String> masks(Rocm rocm, String alreadySet) {
        Vllm vllm = Vllm.serve("m").on(rocm);
        for (String assignment : alreadySet == null ? new String[0] : alreadySet.split(" ")) {
            vllm = vllm.env(
                    assignment.split("=")[0] + "_VISIBLE_DEVICES", assignment.split("=")[1]);
        }
        Map<String, String> masks = new TreeMap<>();
        vllm.plan().env().forEach((name, value) -> masks.put(name.replace("_VISIBLE_DEVICES", ""), value));
        masks.remove("VLLM_ENGINE_READY_TIMEOUT_S");
        return masks;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            7   |                           | {HIP=7}
            7   | CUDA=3                    | {HIP=7}
            1   | ROCR=4,5                  | {HIP=1, ROCR=4,5}
            1   | ROCR=4,5 HIP=4,5 CUDA=4,5 | {HIP=1, ROCR=4,5}
            1   | HIP=6,2                   | {HIP=2}
            all |                           | {}
            all | CUDA=3                    | {HIP=3}
            all | ROCR=7 HIP=7 CUDA=7       | {HIP=0, ROCR=7}
            all | ROCR=4,6,7                | {HIP=0,1,2, ROCR=4,6,7}
            """)
    void onlyHipIsSetAndItCountsWithinWhatWasAllocated(String device, String alreadySet, String expected) {
        assertThat(masks(device.equals("all") ? Rocm.allDevices() : Rocm.devices(Integer.parseInt(device)), alreadySet))
                .hasToString(expected);
    }

    @Test
    void impossibleChoicesAreRefused() {
        assertThatThrownBy(() -> masks(Rocm.devices(7), "ROCR=7"))
                .hasMessageContainingAll("ROCR_VISIBLE_DEVICES=7", "numbered from 0");
        assertThatThrownBy(Vllm.serve("m").tensorParallelSize(4).on(Rocm.devices(0, 1))::plan)
                .hasMessageContaining("needs 4 GPUs");
        assertThatThrownBy(() -> Rocm.devices(1, 1)).hasMessageContaining("different numbers");
        assertThatThrownBy(() -> Rocm.allDevices().quickReduce("int4")).hasMessageContaining("INT4");
    }

    @ParameterizedTest
    @CsvSource({
        "0.11.0,VLLM_USE_AITER_UNIFIED_ATTENTION=1",
        "0.12.0,VLLM_ROCM_USE_AITER_UNIFIED_ATTENTION=1",
        "0.35.0,--attention-backend ROCM_AITER_UNIFIED_ATTN",
        "0.8.3,# Dropped"
    })
    void unifiedAttentionIsSpelledForEachVersion(String version, String spelling) {
        assertThat(Vllm.serve("m")
                        .version(version)
                        .on(Rocm.devices(0).aiter(Aiter.enabled().unifiedAttention(true)))
                        .plan()
                        .toShellScript())
                .contains(spelling);
    }

    @Test
    void everyTypedKernelHasASwitchOfItsOwn() throws ReflectiveOperationException {
        Set<Map<String, String>> environments = new HashSet<>();
        List<Method> kernels = Arrays.stream(Aiter.class.getDeclaredMethods())
                .filter(method -> Arrays.equals(method.getParameterTypes(), new Class<?>[] {boolean.class}))
                .toList();
        for (Method kernel : kernels) {
            Vllm vllm = Vllm.serve("m").on(Rocm.allDevices().aiter((Aiter) kernel.invoke(Aiter.enabled(), true)));
            environments.add(vllm.plan().env());
        }

        assertThat(environments)
                .hasSize(20)
                .hasSameSizeAs(kernels)
                .allSatisfy(environment -> assertThat(environment.keySet())
                        .filteredOn(name -> name.startsWith("VLLM_ROCM_USE_AITER"))
                        .hasSize(2));
    }

    @Test
    void sglangGetsItsOwnSpellingAndAContainerTheDevices() {
        LaunchPlan plan = Sglang.serve("m")
                .on(Rocm.devices(0).aiter(Aiter.enabled().mha(false)))
                .in(Place.docker("image"))
                .plan();

        assertThat(plan.env()).containsOnly(entry("HIP_VISIBLE_DEVICES", "0"), entry("SGLANG_USE_AITER", "1"));
        assertThat(String.join(" ", plan.command()))
                .contains("--device /dev/kfd --device /dev/dri --group-add video", "-e HIP_VISIBLE_DEVICES")
                .doesNotContain("--attention-backend");
        assertThat(plan.toShellScript()).contains("-u CUDA_VISIBLE_DEVICES");
        assertThat(plan.findings()).singleElement().asString().contains("only the master switch");
    }

    @Test
    void sglangWithAiterOffIsToldThatItsAttentionStaysOn() {
        Sglang off = Sglang.serve("m").on(Rocm.allDevices().aiter(Aiter.disabled()));

        assertThat(off.plan().findings()).singleElement().asString().contains("add --attention-backend triton");
        assertThat(off.args("--attention-backend", "triton").plan().findings()).isEmpty();
    }

    @Test
    void situActivationsAreFp8AsPromised() {
        Vllm vllm = Vllm.serve("m").on(Rocm.allDevices().aiter(Aiter.enabled().moeSituV2(true)));

        assertThat(vllm.version("0.35.0").plan().env()).containsEntry("VLLM_ROCM_USE_AITER_MOE_SITUV2", "a8w4");
        assertThat(vllm.version("0.30.0").plan().env()).containsEntry("VLLM_ROCM_USE_AITER_MOE_SITUV2_A8W4", "1");
    }

    @Test
    void underRocprofTheWorkersGetTimeToWriteTheirFiles() {
        Function<EngineLauncher<?>, LaunchPlan> profiled =
                engine -> Launchers.of(Specs.of(Rocm.profiler()).enable(Specs.of(engine), Path.of("/traces")))
                        .plan();

        assertThat(profiled.apply(Vllm.serve("m").version("0.35.0")).env())
                .containsEntry("VLLM_WORKER_SHUTDOWN_TIMEOUT_SECONDS", "1800");
        assertThat(Vllm.serve("m").plan().env()).doesNotContainKey("VLLM_WORKER_SHUTDOWN_TIMEOUT_SECONDS");
        assertThat(profiled.apply(Sglang.serve("m")).findings())
                .singleElement()
                .asString()
                .contains("files may be lost");
    }
}

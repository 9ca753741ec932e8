package dev.streamgauge.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LaunchPlanTest {
    @TempDir
    Path folder;

    private static String command(Launcher launcher) {
        return String.join(" ", launcher.plan().command());
    }

    @Test
    void eachEngineWritesItsOwnCommandOnLoopback() {
        assertThat(command(Vllm.serve("m")
                        .prefixCaching(true)
                        .maxModelLen(1)
                        .prefixCaching(false)
                        .args("--max_model_len=2")
                        .maxModelLen(2048)
                        .gpuMemoryUtilization(0.9)))
                .isEqualTo(
                        "vllm serve m --no-enable-prefix-caching --max-model-len 2048 --gpu-memory-utilization 0.9 --host 127.0.0.1 --port 8000");
        assertThat(command(Sglang.serve("m")
                        .tensorParallelSize(2)
                        .prefixCaching(false)
                        .args("--host", "0.0.0.0")
                        .port(9)))
                .isEqualTo(
                        "python3 -m sglang.launch_server --model-path m --tensor-parallel-size 2 --disable-radix-cache --enable-cache-report --enable-metrics --host 0.0.0.0 --port 9");
        assertThat(command(LlamaCpp.serve(Path.of("m.gguf")).slots(4).in(Place.program(Path.of("/opt/server")))))
                .isEqualTo("/opt/server -m m.gguf --parallel 4 --metrics --host 127.0.0.1 --port 8080");
        assertThat(command(Simulator.create()
                        .maxNumSeqs(8)
                        .fault(Fault.errorEvent().every(3))))
                .startsWith("streamgauge simulate")
                .contains("--max-num-seqs 8", "--fault error-event:3");
    }

    @Test
    void gpusFollowFromTheParallelSizes() {
        assertThat(Vllm.serve("m")
                        .args("-tp", "2", "--data_parallel_size=3")
                        .expertParallel()
                        .plan()
                        .gpus())
                .hasValue(6);
        assertThat(Sglang.serve("m")
                        .args("--tp", "8", "--dp", "8", "--enable-dp-attention")
                        .plan()
                        .gpus())
                .hasValue(8);
        assertThat(LlamaCpp.serve(Path.of("m")).plan().gpus()).isEmpty();
    }

    @Test
    void theStartTimeoutIsAnHourAndRaisesVllmsOwn() {
        assertThat(Vllm.serve("m").plan().env()).containsOnly(entry("VLLM_ENGINE_READY_TIMEOUT_S", "3600"));
        assertThat(Vllm.serve("m").startTimeout(Duration.ofHours(2)).plan().env())
                .containsValue("7200");
    }

    @Test
    void aContainerMountsTheModelAndTheCacheAndTakesVariablesByName() throws IOException {
        Path model = Files.createDirectories(folder.resolve("models--a--b/snapshots/1"));
        Launcher launcher = Vllm.serve(model.toString())
                .env("HF_HOME", "/hub")
                .env("HF_TOKEN", "hunter")
                .in(Place.podman("image:1").mount(Path.of("/traces")).runArgs("--shm-size=16g"));

        assertThat(command(launcher))
                .startsWith(
                        "podman run --rm --init --name streamgauge --network host --ipc=host -v /hub:/root/.cache/huggingface")
                .contains("-v " + folder + "/models--a--b:" + folder
                        + "/models--a--b -e HF_TOKEN -e VLLM_ENGINE_READY_TIMEOUT_S")
                .contains("-v /traces:/traces --shm-size=16g --entrypoint vllm image:1 serve " + model + " --host")
                .doesNotContain("hunter");
    }

    @Test
    void aUvEnvironmentIsKeyedOnEverySettingAndItsPinIsTheVersion() {
        UvEnvironment base = Place.uv("vllm[audio]==0.18.0");
        Stream<Place> places = Stream.of(
                base, base.python("3.12"), base.findLinks("https://example.com/wheels"), Place.uv("vllm==0.18.0"));

        assertThat(places.map(
                        place -> Vllm.serve("m").in(place).plan().command().get(0)))
                .doesNotHaveDuplicates()
                .allMatch(program -> program.endsWith("/bin/vllm"));
        assertThat(Vllm.serve("m")
                        .args("--swap-space", "1")
                        .in(base.python("3.12"))
                        .plan()
                        .toShellScript())
                .contains("# Dropped --swap-space 1", "uv venv", "--python 3.12", "'vllm[audio]==0.18.0'");
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void theShellScriptRunsTheSameCommandWhateverTheTextHolds() throws Exception {
        String text = "it's \"$(exit 1)\" `x` \\n\n*; %s";
        Path file = folder.resolve("new folder/options");
        LaunchPlan plan = LaunchPlan.of(
                List.of(
                        "sh",
                        "-c",
                        "printf '%s|' \"$PLAIN\" \"$MY_TOKEN\" \"$@\"",
                        "sh",
                        text,
                        "",
                        "--api-key=hunter2"),
                Map.of("PLAIN", text, "MY_TOKEN", "hunter1"),
                Map.of(file.toString(), text));
        ProcessBuilder shell = new ProcessBuilder("sh", "-c", plan.toShellScript());
        shell.environment().putAll(Map.of("MY_TOKEN", "one", "API_KEY", "two"));

        assertThat(new String(shell.start().getInputStream().readAllBytes(), UTF_8))
                .isEqualTo(text + "|one|" + text + "||--api-key=two|");
        assertThat(Files.readString(file)).isEqualTo(text);
        assertThat(plan.toShellScript()).doesNotContain("hunter");
    }

    @Test
    void badSettingsNameThemselves() {
        assertThatThrownBy(() -> Vllm.serve("m").gpuMemoryUtilization(90))
                .hasMessageContaining("gpuMemoryUtilization is 90.0");
        assertThatThrownBy(() -> Vllm.serve("m").compilationConfig("{'a': 1}"))
                .hasMessageContaining("not a JSON object");
        assertThatThrownBy(() -> Vllm.serve("m").version("latest")).hasMessageContaining("0.17.0");
        assertThatThrownBy(() -> Vllm.serve("m").env("KEY=hunter", ""))
                .hasMessageContaining("KEY")
                .hasMessageNotContaining("hunter");
        assertThatThrownBy(Vllm.serve("m").args("-tp", "two")::plan)
                .hasMessageContaining("--tensor-parallel-size is \"two\"");
    }

    @Test
    void aContainerMountsConfigsAndTracesAndStaysOursToStop() {
        Vllm vllm = Vllm.serve("m")
                .args("--config", "own.yaml")
                .env("VLLM_TORCH_PROFILER_DIR", "/my traces")
                .in(Place.docker("image"));
        String config = Path.of("own.yaml").toAbsolutePath().toString();

        for (LaunchPlan plan : List.of(vllm.plan(), vllm.version("0.35.0").plan())) {
            assertThat(plan.command())
                    .contains("/my traces:/my traces", config + ":" + config)
                    .containsSequence("--config", config);
            assertThat(plan.gpus()).isEmpty();
            assertThat(plan.findings().toString()).contains("gpus(n)");
        }
        assertThatThrownBy(() -> Place.docker("image").runArgs("--name=mine")).hasMessageContaining("--name");
    }

    @Test
    void secretsAreFoundWhereverTheyAreWritten() {
        Launcher launcher = Vllm.serve("m")
                .args(
                        "--api-key",
                        "hunter1",
                        "hunter2",
                        "--url",
                        "https://h/p?token=hunter3&a=1",
                        "--json",
                        "{\"a\":{\"api_key\":\"hunter4\"}}")
                .in(Place.docker("image").runArgs("--env=HF_TOKEN=hunter5"));

        assertThat(launcher.plan().toShellScript()).contains("&a=1").doesNotContain("hunter");
    }

    @Test
    void aSettingReplacesEveryValueOfItsFlag() {
        assertThat(command(Vllm.serve("m").args("--served-model-name", "a", "b").servedModelName("c")))
                .startsWith("vllm serve m --served-model-name c --host");
    }
}

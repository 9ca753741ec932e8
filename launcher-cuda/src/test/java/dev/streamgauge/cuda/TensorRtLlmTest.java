package dev.streamgauge.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.cuda.internal.TensorRtLlmEngine;
import dev.streamgauge.internal.engine.EngineDriver;
import dev.streamgauge.internal.engine.ExternalEngine;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

class TensorRtLlmTest {
    @TempDir
    Path folder;

    private static String yaml(TensorRtLlm launcher) {
        return launcher.plan().files().values().iterator().next();
    }

    @Test
    void anyPlainValueSurvivesAYamlParser() {
        List<Object> values = Arrays.asList(
                "no",
                "1.0",
                "",
                "a: b # c",
                "two\nlines",
                "é😀\u0085",
                "\"\\",
                "- x",
                "*y",
                null,
                0.00001,
                2.0,
                7,
                true,
                List.of(),
                Map.of(),
                List.of(Map.of("k", "v")));
        TensorRtLlm launcher =
                TensorRtLlm.serve("m").option("list", values).option("a.on", 1).option("a.c.d", 2);

        assertThat(new Load(LoadSettings.builder().build()).loadFromString(yaml(launcher)))
                .isEqualTo(Map.of("list", values, "a", Map.of("on", 1, "c", Map.of("d", 2))));
        assertThat(yaml(launcher))
                .as("YAML 1.1 reads more as booleans, and less as numbers")
                .contains("\"no\"", "\"on\": 1", "0.00001");
    }

    @Test
    void theOptionsFileIsMountedInAContainerAndCannotBeGivenTwice() {
        TensorRtLlm launcher = TensorRtLlm.serve("m")
                .tensorParallelSize(4)
                .pipelineParallelSize(2)
                .expertParallelSize(4);
        String file = launcher.plan().files().keySet().iterator().next();

        assertThat(launcher.plan().gpus()).hasValue(8);
        assertThat(launcher.in(Place.docker("image")).plan().command())
                .contains(file + ":" + file)
                .containsSequence("--extra_llm_api_options", file);
        assertThatThrownBy(launcher.args("--config", "mine.yml")::plan).hasMessageContaining("one or the other");
    }

    /** The build gives this JVM the rank variables of a Slurm step. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void aMatrixEntryRunsOnAStandInWithTheEnginesHabits() throws IOException {
        assertThat(System.getenv()).containsKeys("SLURM_PROCID", "PMIX_RANK");
        TensorRtLlm entry = TensorRtLlm.serve(folder.toString())
                .streamInterval(20)
                .maxSeqLen(2068)
                .option("env_overrides.TRTLLM_ENABLE_PDL", 1);

        try (RunningServer server =
                StandIn.as("trtllm-serve", entry, folder, "trt").start()) {
            RunResult result = server.run(Workload.of(Dataset.random(1024, 1024))
                    .requests(40)
                    .maxConcurrency(4)
                    .ignoreEos());

            assertThat(result.outputTokens()).isEqualTo(40 * 1024);
            assertThat(result.tokensPerEvent().orElseThrow()).isCloseTo(20, within(0.5));
            assertThat(result.metadata())
                    .contains(
                            entry("endpoint.model", "its-own-name"),
                            entry("server.outputTokens", "40960"),
                            entry("server.file.options.yaml", yaml(entry)));
        }
        List<String> arguments = StandIn.notes(folder, "args");
        assertThat(Path.of(arguments.get(arguments.indexOf("--extra_llm_api_options") + 1)))
                .hasContent(yaml(entry));
        assertThat(StandIn.notes(folder, "env")).contains("TRTLLM_ENABLE_PDL=1");
        assertThat(StandIn.notes(folder, "calls"))
                .contains("/prometheus/metrics")
                .doesNotContain("/metrics");
    }

    @Test
    void nothingOfSlurmsIsInheritedAndASitesMpiSettingsAre() {
        Map<String, String> job = Stream.of(
                        "SLURM_JOBID SLURM_NODELIST SLURM_TASKS_PER_NODE PMIX_RANK OMPI_COMM_WORLD_RANK OMPI_MCA_ess"
                                .concat(" OMPI_MCA_rmaps_base_oversubscribe PMIX_MCA_gds OMPI_ALLOW_RUN_AS_ROOT")
                                .split(" "))
                .collect(Collectors.toMap(name -> name, name -> "1"));
        EngineDriver engine = new ExternalEngine(new TensorRtLlmEngine());
        LaunchBuilder launch = new LaunchBuilder(engine, "m", "127.0.0.1", 8000, job);
        engine.write(launch);

        assertThat(launch.processEnvironment())
                .containsOnlyKeys("OMPI_MCA_rmaps_base_oversubscribe", "PMIX_MCA_gds", "OMPI_ALLOW_RUN_AS_ROOT");
    }

    @Test
    void inAnImageItStartsThroughBash() {
        assertThat(TensorRtLlm.serve("m").in(Place.docker("any/image")).plan().command())
                .containsSequence(
                        "--entrypoint", "bash", "any/image", "-c", "exec \"$@\"", "bash", "trtllm-serve", "m");
    }

    @Test
    void metricsTurnsOnBothOptionsThatThePageNeeds() {
        assertThat(TensorRtLlm.serve("m").metrics().plan().files().values())
                .containsExactly("return_perf_metrics: true\nenable_iter_perf_stats: true\n");
    }
}

package dev.streamgauge.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.deploy.LaunchSettings;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The commands of a fleet's members. */
class FleetPlanTest {
    private static final Vllm VLLM = Vllm.serve("m");

    private static List<String> commandsOf(Fleet fleet) {
        return fleet.plan().workers().values().stream()
                .map(worker -> String.join(" ", worker.command()))
                .toList();
    }

    @Test
    void eachWorkerGetsItsOwnGpusAndPorts() {
        LaunchPlan plan = Fleet.behind(Router.vllm().policy("round-robin"))
                .prefill(1, VLLM.tensorParallelSize(2))
                .decode(2, VLLM.env("SIDE", "{free-port}"))
                .plan();
        Collection<LaunchPlan> workers = plan.workers().values();

        assertThat(plan.gpus()).hasValue(4);
        assertThat(workers)
                .map(worker -> worker.env().get("CUDA_VISIBLE_DEVICES"))
                .containsExactly("0,1", "2", "3");
        assertThat(workers.stream()
                        .flatMap(worker -> Stream.of(
                                worker.env().get("VLLM_NIXL_SIDE_CHANNEL_PORT"),
                                worker.env().getOrDefault("SIDE", "1"),
                                worker.command().get(worker.command().indexOf("--port") + 1))))
                .doesNotHaveDuplicates()
                .allMatch(port -> port.matches("\\d+"));
        assertThat(String.join(" ", plan.command()))
                .containsSubsequence(
                        "--policy round_robin",
                        "--vllm-pd-disaggregation --prefill http",
                        "--decode http",
                        "--decode http");
    }

    @Test
    void eachWorkersContainerHasItsOwnName() {
        assertThat(commandsOf(Fleet.behind(Router.vllm()).workers(2, VLLM.in(Place.docker("vllm/vllm-openai")))))
                .map(command -> command.replaceFirst(".*--name (\\S+).*", "$1"))
                .containsExactly("streamgauge-8001", "streamgauge-8002");
    }

    @Test
    void vllmHandsOverItsCacheByNixlUnlessTheUserChoseAConnector() {
        assertThat(commandsOf(Fleet.behind(Router.vllm())
                        .prefill(1, VLLM)
                        .decode(1, VLLM.args("--kv-transfer-config", "{\"kv_connector\":\"Mine\"}"))))
                .satisfiesExactly(
                        prefill -> assertThat(prefill).contains("NixlConnector", "kv_producer"),
                        decode -> assertThat(decode).contains("Mine").doesNotContain("Nixl"));
    }

    @Test
    void sglangsRouterIsToldEachPrefillWorkersBootstrapPort() {
        Fleet fleet =
                Fleet.behind(Router.sglang()).prefill(1, Sglang.serve("m")).decode(1, Sglang.serve("m"));
        String port = commandsOf(fleet).get(0).replaceFirst(".*--disaggregation-bootstrap-port (\\d+).*", "$1");

        assertThat(String.join(" ", fleet.plan().command()))
                .containsPattern("--pd-disaggregation --prefill \\S+ " + port + " --decode \\S+ --host");
        assertThat(commandsOf(fleet).get(1)).contains("--disaggregation-mode decode");
    }

    @Test
    void behindDynamoAnEngineRunsAsDynamosModule() {
        Vllm installed = VLLM.in(Place.program(Path.of("/opt/env/bin/vllm")));
        Fleet fleet = Fleet.behind(Router.dynamo()).prefill(1, installed).decode(1, installed);

        assertThat(commandsOf(fleet).get(0))
                .startsWith("/opt/env/bin/python3 -m dynamo.vllm --model m ")
                .endsWith("--disaggregation-mode prefill")
                .doesNotContain("--port");
        assertThat(fleet.plan().command()).startsWith("/opt/env/bin/python3", "-m", "dynamo.frontend");
    }

    @Test
    void aCommandIsGivenItsWorkersWhereItAsks() {
        Router own = Router.command("route", "--port", "{port}", "--to", "{workers}", "--all={workers}");

        assertThat(String.join(" ", Fleet.behind(own).workers(2, VLLM).plan().command()))
                .endsWith(
                        "--to http://127.0.0.1:8001 http://127.0.0.1:8002 --all=http://127.0.0.1:8001,http://127.0.0.1:8002");
        assertThatThrownBy(Fleet.behind(own.policy("random")).workers(2, VLLM)::plan)
                .hasMessageContaining("has no {policy}");
    }

    @Test
    void workersThatDoNotFitOneNodeAreStepsOfASlurmJob() {
        Fleet fleet = Fleet.behind(Router.vllm())
                .prefill(2, VLLM.tensorParallelSize(2))
                .decode(2, VLLM.tensorParallelSize(6))
                .gpusPerNode(8);

        assertThat(commandsOf(fleet))
                .map(command -> command.replaceFirst(
                        "srun --nodelist=node-(\\d) .*--gres=gpu:(\\d) .*--host (\\S+).*", "$1 $2 $3"))
                .containsExactly("1 2 node-1", "2 2 node-2", "1 6 node-1", "2 6 node-2");
        assertThat(commandsOf(fleet.gpusPerNode(16))).noneMatch(command -> command.contains("srun"));
    }

    @Test
    void aWorkersSecretIsInNoScriptOrPlan() {
        Fleet fleet = Fleet.behind(Router.vllm().args("--api-key", "routers-secret"))
                .workers(2, VLLM.env("HF_TOKEN", "hf_planted").args("--api-key", "workers-secret"));

        assertThat(fleet.plan().toShellScript() + LaunchSettings.of(fleet).toJson())
                .contains("HF_TOKEN")
                .doesNotContain("hf_planted", "workers-secret", "routers-secret");
    }

    @Test
    void fleetsThatCannotWorkAreRefusedWithTheReason() {
        Fleet empty = Fleet.behind(Router.vllm());

        assertThatThrownBy(empty::plan).hasMessageContaining("no workers");
        assertThatThrownBy(empty.prefill(1, VLLM)::plan).hasMessageContaining("both prefill and decode");
        assertThatThrownBy(() -> empty.workers(1, VLLM).decode(1, VLLM))
                .hasMessageContaining("either workers, or prefill and decode");
        assertThatThrownBy(() -> empty.workers(0, VLLM)).hasMessageContaining("1 to 256");
        assertThatThrownBy(empty.workers(2, VLLM.port(9000))::plan)
                .hasMessageContaining("port is 9000 for several workers");
        assertThatThrownBy(empty.prefill(1, Sglang.serve("m")).decode(1, VLLM)::plan)
                .hasMessageContaining("cannot have sglang");
        assertThatThrownBy(empty.workers(1, VLLM.tensorParallelSize(16)).gpusPerNode(8)::plan)
                .hasMessageContaining("cannot span nodes");
        assertThatThrownBy(empty.workers(1, VLLM.args("--nnodes", "2"))::plan)
                .hasMessageContaining("cannot span nodes");
    }
}

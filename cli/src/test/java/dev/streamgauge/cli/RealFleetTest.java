package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.Fleet;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RealEngines;
import dev.streamgauge.server.Router;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.ServerCommand;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real vllm-router, sglang-router and Dynamo. The vLLM workers sleep in place of a model, and Dynamo's are its own mocker. */
@Tag("fleet")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class RealFleetTest {
    private static final Workload LOAD =
            Workload.of(Dataset.random(128, 16)).requests(40).maxConcurrency(4).ignoreEos();

    @TempDir
    Path folder;

    private Router vllmRouter(String policy) {
        return Router.vllm()
                .policy(policy)
                .in(Place.program(RealEngines.installed("router/bin/vllm-router")))
                .logFolder(folder);
    }

    private static RunResult countedOnce(RunningServer fleet) {
        RunResult run = fleet.run(LOAD);
        System.out.println(run);
        assertThat(run.successful()).isEqualTo(40);
        assertThat(run.scores().get(Metric.SERVER_REQUESTS)).hasValue(40);
        assertThat(run.scores().get(Metric.SERVER_OUTPUT_TOKENS)).hasValue((double) run.outputTokens());
        return run;
    }

    @Test
    void vllmRouterWaitsForALateVllmAndOneThatIsKilledIsNamed() throws IOException {
        Path late = StandIn.script(
                folder,
                "vllm",
                "if [ \"$1\" = serve ] && mkdir '" + folder.resolve("late") + "'; then sleep 30; fi\nexec '"
                        + RealEngines.installed("vllm/bin/vllm") + "' \"$@\"");
        try (RunningServer fleet = Fleet.behind(vllmRouter("round_robin"))
                .workers(2, RealEngines.vllm().in(Place.program(late)).logFolder(folder))
                .start()) {
            RunResult run = countedOnce(fleet);
            ProcessHandle second = ProcessHandle.of(
                            Long.parseLong(run.metadata().get("worker.2.pid")))
                    .orElseThrow();
            RunResult cut = fleet.loadTest(LOAD.requests(10_000))
                    .observe(observed -> {
                        observed.eachWindow(window -> second.destroyForcibly());
                        return result -> {};
                    })
                    .run();
            System.out.println(cut.findings());

            assertThat(run.scores().get(Metric.SERVER_REQUESTS.ofWorker(1))).hasValue(20);
            assertThat(cut.findings())
                    .anyMatch(finding -> finding.kind().equals(Finding.Kind.SERVER_DIED)
                            && finding.message().contains("lost worker 2"));
        }
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    @Test
    void sglangRouterServesAModelWhoseNameItDoesNotKnow() {
        Router router = Router.sglang()
                .policy("round_robin")
                .in(Place.program(RealEngines.installed("sglang_router/bin/python3")))
                .logFolder(folder);
        Launcher worker = ServerCommand.of(
                        StandIn.javaCommand(Main.class).get(0),
                        Copies.joined(
                                        StandIn.javaCommand(Main.class).subList(1, 6),
                                        List.of("simulate", "--port", "{port}", "--model", "named"))
                                .toArray(String[]::new))
                .logFolder(folder);
        try (RunningServer fleet = Fleet.behind(router).workers(2, worker).start()) {
            countedOnce(fleet);
            RunResult found = LoadTest.of(Endpoint.of(fleet.endpoint().url()).model("named"), LOAD)
                    .run();

            assertThat(found.scores().get(Metric.SERVER_REQUESTS.ofWorker(2))).hasValue(20);
        }
    }

    @Test
    void dynamoKeepsPrefillApartFromDecode() throws IOException {
        Path model;
        try (Stream<Path> snapshots = Files.list(
                RealEngines.installed("hub/models--" + RealEngines.MODEL.replace("/", "--") + "/snapshots"))) {
            model = snapshots.findFirst().orElseThrow();
        }
        Path python = RealEngines.installed("dynamo/bin/python3");
        Function<String, Launcher> mocker = role -> ServerCommand.of(
                        python.toString(),
                        "-m",
                        "dynamo.mocker",
                        "--model-path",
                        model.toString(),
                        "--model-name",
                        "smol",
                        "--disaggregation-mode",
                        role)
                .gpus(1)
                .logFolder(folder);
        Router frontend = Router.dynamo()
                .policy("round_robin")
                .in(Place.program(python))
                .logFolder(folder)
                .startTimeout(Duration.ofMinutes(3));
        try (RunningServer fleet = Fleet.behind(frontend)
                .prefill(1, mocker.apply("prefill"))
                .decode(2, mocker.apply("decode"))
                .start()) {
            RunResult run = countedOnce(fleet);

            assertThat(run.scores().get(Metric.SERVER_REQUESTS.ofRole("prefill")))
                    .hasValue(40);
            assertThat(run.scores().get(Metric.SERVER_REQUESTS.ofWorker(3))).hasValue(20);
            assertThat(run.metadata()).containsEntry("server.gpus", "3");
        }
    }

    @Test
    void cacheAwareRoutingGetsMoreHitsThanRoundRobin() {
        Workload talks = Workload.of(Dataset.conversations(Dataset.random(400, 16), 4))
                .requests(18)
                .maxConcurrency(5)
                .ignoreEos();
        List<Point> sides = Runner.of(Stream.of("round_robin", "cache_aware")
                        .map(policy -> Scenario.of(
                                        Fleet.behind(vllmRouter(policy))
                                                .workers(3, Simulator.create().prefixCaching(true)),
                                        talks)
                                .param("policy", policy))
                        .toList())
                .forks(4)
                .warmupIterations(0)
                .iterations(1)
                .run()
                .points();
        Comparison hits = Comparison.of(sides.get(0), sides.get(1), Metric.PREFIX_CACHE_HIT_RATE);
        System.out.println(hits);

        assertThat(hits.lowerBound().orElseThrow()).isPositive();
    }
}

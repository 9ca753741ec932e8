package dev.streamgauge.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Starts fleets of real processes that stand in for the router and the engine. */
@EnabledOnOs(OS.LINUX)
@Timeout(120)
class FleetTest {
    private static final Workload SIX =
            Workload.of(Dataset.random(8, 4)).requests(6).maxConcurrency(1);

    @TempDir
    Path folder;

    private static Router router(Path folder) throws IOException {
        Path program = StandIn.script(
                folder,
                "vllm-router",
                "exec '" + String.join("' '", StandIn.javaCommand(StandInRouter.class)) + "' \"$@\"");
        return Router.vllm()
                .in(Place.program(program))
                .env("NOTES", folder.toString())
                .logFolder(folder)
                .onProgress(line -> {});
    }

    private static Vllm worker(Path folder, String habits) throws IOException {
        return StandIn.as("vllm", Vllm.serve("m").version("0.35.0"), folder, habits);
    }

    @Test
    void itIsReadyOnlyWhenTheRouterListsEveryWorkerAndEachHasItsOwnFigures() throws IOException {
        Fleet fleet = Fleet.behind(router(folder)).workers(2, Simulator.create().apiKey("the-workers-key"));
        try (RunningServer server = fleet.start()) {
            assertThat(StandIn.notes(folder, "listings")).containsExactly("3");
            RunResult run = server.run(SIX);
            run.save(folder.resolve("run.json"));
            Scores stored = RunResult.load(folder.resolve("run.json")).scores();

            assertThat(stored.get(Metric.SERVER_REQUESTS)).hasValue(6);
            assertThat(stored.get(Metric.SERVER_OUTPUT_TOKENS)).hasValue(24);
            assertThat(stored.get(Metric.SERVER_REQUESTS.ofWorker(2))).hasValue(3);
            assertThat(Files.readString(folder.resolve("run.json")))
                    .contains("worker.2.server.requests")
                    .doesNotContain("the-workers-key");
        }
        assertThat(StandIn.survivors(folder)).isEmpty();
    }

    @Test
    void theWorkersOfARouterThatSomeoneElseStartedAreFoundThroughIt() throws IOException {
        try (RunningServer server =
                Fleet.behind(router(folder)).workers(2, Simulator.create()).start()) {
            RunResult run =
                    LoadTest.of(Endpoint.of(server.endpoint().url()), SIX).run();

            assertThat(run.scores().get(Metric.SERVER_REQUESTS.ofWorker(1))).hasValue(3);
        }
    }

    @Test
    void theGpusAddUpAndAWorkerThatDiesIsNamed() throws IOException {
        try (RunningServer server = Fleet.behind(router(folder))
                .workers(2, worker(folder, "").tensorParallelSize(2))
                .start()) {
            Map<String, String> metadata = server.run(SIX).metadata();
            ProcessHandle second = ProcessHandle.of(Long.parseLong(metadata.get("worker.2.pid")))
                    .orElseThrow();
            RunResult cut = server.loadTest(SIX.requests(1_000_000))
                    .observe(run -> {
                        second.destroyForcibly();
                        return result -> {};
                    })
                    .run();

            assertThat(metadata)
                    .containsEntry("server.gpus", "4")
                    .containsEntry("worker.2.env.CUDA_VISIBLE_DEVICES", "2,3");
            assertThat(cut.findings())
                    .filteredOn(finding -> finding.kind().equals(Finding.Kind.SERVER_DIED))
                    .singleElement()
                    .asString()
                    .contains("lost worker 2");
            assertThat(server.isAlive()).isFalse();
        }
        assertThat(StandIn.survivors(folder)).isEmpty();
    }

    @Test
    void aWorkerThatCannotStartIsNamedAndTheOthersAreStopped() throws IOException {
        Fleet fleet = Fleet.behind(router(folder))
                .prefill(1, worker(folder, "never-ready"))
                .decode(1, worker(folder, "die-starting"));

        assertThatThrownBy(fleet::start)
                .isInstanceOf(LaunchException.class)
                .hasMessageContainingAll("worker 2 (decode)", "exited with status 3");
        assertThat(StandIn.survivors(folder)).isEmpty();
    }

    @Test
    void aRouterThatIsNotInstalledIsFoundOutBeforeAnyWorkerStarts() throws IOException {
        Fleet fleet = Fleet.behind(Router.vllm()
                        .in(Place.program(folder.resolve("absent")))
                        .logFolder(folder))
                .workers(1, worker(folder, ""));

        assertThatThrownBy(fleet::start).hasMessageContaining("absent is not an executable file");
        assertThat(StandIn.notes(folder, "pids")).isEmpty();
    }

    @Test
    void aPythonThatLacksTheRouterIsFoundOutBeforeAnyWorkerStarts() throws IOException {
        Path python = Files.writeString(folder.resolve("python3"), "#!/bin/sh\nexit 1\n");
        assertThat(python.toFile().setExecutable(true)).isTrue();
        Fleet fleet = Fleet.behind(Router.sglang().in(Place.program(python)).logFolder(folder))
                .workers(1, worker(folder, ""));

        assertThatThrownBy(fleet::start).hasMessageContaining("has no package sglang-router");
        assertThat(StandIn.notes(folder, "pids")).isEmpty();
    }

    @Test
    void killingTheJvmLeavesNothingRunning() throws Exception {
        Process owner = new ProcessBuilder(Copies.plus(StandIn.javaCommand(Owner.class), folder.toString()))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            assertThat(owner.inputReader().readLine()).isEqualTo("ready");
            assertThat(StandIn.survivors(folder)).hasSize(3);
        } finally {
            owner.destroyForcibly();
        }

        assertThat(Waits.until(() -> StandIn.survivors(folder).isEmpty(), Duration.ofSeconds(60)))
                .isTrue();
    }

    /** Starts a fleet, and never closes it. */
    public static final class Owner {
        public static void main(String[] args) throws Exception {
            Fleet.behind(router(Path.of(args[0])))
                    .workers(2, worker(Path.of(args[0]), ""))
                    .start();
            System.out.println("ready");
            Thread.sleep(200_000);
        }
    }
}

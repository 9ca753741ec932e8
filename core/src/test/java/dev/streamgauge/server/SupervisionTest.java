package dev.streamgauge.server;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.process.LogMask;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.sim.Simulator;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class SupervisionTest {
    @TempDir
    Path folder;

    private Vllm vllm(String habits) throws IOException {
        return StandIn.as("vllm", Vllm.serve("/no/model"), folder, habits).version("0.17.0");
    }

    @AfterEach
    void nothingIsLeftRunning() {
        assertThat(StandIn.survivors(folder)).isEmpty();
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @Test
    void aSlowStartIsWaitedForAndAStopIsPoliteFirst() throws IOException {
        List<String> progress = new ArrayList<>();
        try (RunningServer server =
                vllm("slow").stopGrace(ofSeconds(30)).onProgress(progress::add).start()) {
            assertThat(StandIn.notes(folder, "calls"))
                    .filteredOn("/v1/models"::equals)
                    .hasSize(3);
            RunResult result = server.run(StandIn.hello(2));

            assertThat(result.successful()).isEqualTo(2);
            assertThat(result.metadata())
                    .contains(
                            entry("server.engine", "vLLM"),
                            entry("server.version", "0.17.0"),
                            entry("endpoint.model", "its-own-name"),
                            entry("server.env.VLLM_ENGINE_READY_TIMEOUT_S", "3600"));
            assertThat(result.metadata().get("server.command"))
                    .startsWith("vllm serve /no/model --host 127.0.0.1 --port ");
            assertThat(server.logFile().orElseThrow()).content().contains("loading");
        }
        assertThat(progress.get(progress.size() - 1)).startsWith("vLLM is ready after");
        assertThat(StandIn.notes(folder, "calls")).endsWith("TERM");
    }

    @Test
    void aDeathDuringTheStartGivesTheStatusTheCauseAndTheTail() throws IOException {
        String log = "\u001b[31mValueError: Free memory is less than desired GPU memory utilization\u001b[0m\n"
                + "Traceback line\n".repeat(40) + "RuntimeError: Engine core initialization failed";

        assertThatThrownBy(vllm("workers,die-starting").env("SAY", log)::start)
                .isInstanceOf(LaunchException.class)
                .hasMessageContainingAll(
                        "exited with status 3",
                        "the GPU is busy",
                        "It logged: ValueError: Free memory",
                        folder.toString())
                .hasMessageEndingWith("Engine core initialization failed");
        assertThat(StandIn.notes(folder, "pids")).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RuntimeError: Please use HIP_VISIBLE_DEVICES instead of ROCR_VISIBLE_DEVICES | Ray refuses
            ValueError: The selected backend, ROCM_AITER_UNIFIED_ATTN, is not MLA type   | does not suit this model
            There are not enough slots available in the system                           | Open MPI has too few slots
            ImportError: libnvinfer.so.10: cannot open shared object file                | check LD_LIBRARY_PATH
            """)
    void aFirstRunsUsualFailuresAreExplained(String logged, String cause) throws IOException {
        assertThatThrownBy(vllm("die-starting").env("SAY", logged)::start)
                .hasMessageContainingAll("Likely cause", cause);
    }

    @Test
    void theTokenizerIsTheOneThatTheServerLoads() throws IOException {
        try (RunningServer server =
                vllm("").args("--tokenizer", "org/words", "--revision", "v2").start()) {
            assertThat(Specs.of(server.endpoint()).modelSource()).isEqualTo("org/words@v2");
        }
    }

    @Test
    void aServerThatNeverBecomesReadyTimesOut() throws IOException {
        assertThatThrownBy(vllm("never-ready").startTimeout(ofSeconds(1))::start)
                .hasMessageContainingAll("start timeout of 1.0 s", "waiting for /health");
    }

    @Test
    void anInterruptEndsAStart() throws IOException {
        Vllm launcher =
                vllm("never-ready").onProgress(line -> Thread.currentThread().interrupt());

        assertThatThrownBy(launcher::start).hasMessageContaining("interrupted");
        assertThat(Thread.interrupted()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"die-serving,vLLM ", "engine-dies,reported that its engine had died"})
    void aDeathUnderLoadEndsTheRunAndKeepsWhatWasMeasured(String habit, String how) throws IOException {
        try (RunningServer server = vllm(habit).start()) {
            RunResult result = server.run(StandIn.hello(1).duration(Duration.ofHours(1)));

            assertThat(result.successful()).isEqualTo(2);
            assertThat(result.isComplete()).isFalse();
            assertThat(result.findings())
                    .filteredOn(finding -> finding.kind().equals(Finding.Kind.SERVER_DIED))
                    .singleElement()
                    .asString()
                    .contains(how, "out of memory");
            assertThat(server.isAlive()).isFalse();
            assertThatThrownBy(() -> server.run(StandIn.hello(1))).hasMessageContaining("has died");
        }
    }

    @Test
    void processesThatIgnoreTermOrLeaveTheGroupAreEndedToo() throws IOException {
        try (RunningServer server = vllm("workers,ignore-term").start()) {
            assertThat(StandIn.survivors(folder))
                    .hasSize(4)
                    .contains(server.process().orElseThrow().pid());
        }
    }

    @Test
    void workersAreEndedAfterTheirParentWasKilled() throws IOException {
        try (RunningServer server = vllm("workers").start()) {
            server.process().orElseThrow().destroyForcibly();
            server.process().orElseThrow().onExit().join();

            assertThat(StandIn.survivors(folder)).hasSize(3);
        }
    }

    @Test
    void aPortThatAlreadyAnswersIsRefusedBeforeAnythingStarts() throws IOException {
        try (RunningServer other = Simulator.create().start()) {
            String port = "" + URI.create(other.endpoint().url()).getPort();

            assertThatThrownBy(vllm("").args("--port=" + port)::start)
                    .hasMessageContaining("port " + port + " is taken");
            assertThat(StandIn.notes(folder, "pids")).isEmpty();
        }
    }

    @Test
    void aMissingProgramIsAMissingRequirement() {
        assertThatThrownBy(Vllm.serve("m").env("PATH", folder.toString()).logFolder(folder)::start)
                .isInstanceOfSatisfying(
                        LaunchException.class,
                        error -> assertThat(error.isMissingRequirement()).isTrue())
                .hasMessageContaining("vllm is not on the PATH");
    }

    @Test
    void aKeyIsUsedAndSecretsStayOutOfResultsAndErrors() throws IOException {
        Vllm launcher =
                vllm("").args("--api-key", "hunter1").env("HF_TOKEN", "hunter2").env("SAY", "args: hunter1 hunter2");
        try (RunningServer server = launcher.start()) {
            server.run(StandIn.hello(1)).save(folder.resolve("run.json"));
        }

        assertThat(RunResult.load(folder.resolve("run.json")).successful()).isEqualTo(1);
        assertThat(Files.readString(folder.resolve("run.json")) + launcher + launcher.plan())
                .contains("--api-key")
                .doesNotContain("hunter");
        assertThatThrownBy(launcher.env("HABITS", "die-starting")::start)
                .hasMessageContaining("args:")
                .hasMessageNotContaining("hunter");
    }

    @Test
    void theVersionIsAskedForAndTheLogsAttentionBackendRecorded() throws IOException {
        Vllm launcher = StandIn.as("vllm", Vllm.serve("/no/model").args("--swap-space", "16"), folder, "")
                .env(
                        "SAY",
                        "INFO [rocm.py:806] Using TRITON_ATTN backend (selected via --attention-backend).\nUnknown vLLM environment variable detected: VLLM_TYPO");
        try (RunningServer server = launcher.env("VERSION", "0.18.1+rocm700").start()) {
            assertThat(StandIn.notes(folder, "args")).doesNotContain("--swap-space");
            assertThat(server.run(StandIn.hello(1)).metadata()).containsEntry("server.attentionBackend", "TRITON_ATTN");
            assertThat(server.findings().toString()).contains("Dropped --swap-space 16", "VLLM_TYPO");
        }
        for (String version : List.of("0.1.dev1+rocm", "")) {
            try (RunningServer server = launcher.env("VERSION", version).start()) {
                assertThat(server.plan().orElseThrow().command()).contains("--swap-space");
                assertThat(server.findings().toString()).contains(version, "settings are as typed");
            }
        }
    }

    @Test
    void theServersMetricsBecomeScoresAndFindingsThatSurviveSaving() throws IOException {
        try (RunningServer server = vllm("leisurely").start()) {
            server.run(StandIn.hello(2).maxConcurrency(2)).save(folder.resolve("run.json"));
        }
        RunResult result = RunResult.load(folder.resolve("run.json"));

        assertThat(Stream.of(
                        Metric.PEAK_QUEUE,
                        Metric.PEAK_KV_CACHE_USE,
                        Metric.PREFIX_CACHE_HIT_RATE,
                        Metric.PREEMPTIONS,
                        Metric.SPECULATIVE_ACCEPTANCE,
                        Metric.ACCEPTANCE_LENGTH))
                .map(metric -> result.scores().get(metric).orElseThrow())
                .containsExactly(3.0, 0.75, 0.4, 2.0, 0.75, 4.0);
        assertThat(result.metadata()).containsEntry("server.outputTokens", "8");
        assertThat(result.findings()).map(Finding::kind).contains(Finding.Kind.PREFIX_CACHE, Finding.Kind.PREEMPTIONS);
    }

    @Test
    void anyCommandCanBeLaunchedWithItsPortFilledIn() throws IOException {
        try (RunningServer server = StandIn.as(
                        "mine", ServerCommand.of("mine", "--port", "{port}", "a b; $HOME"), folder, "")
                .start()) {
            assertThat(server.run(StandIn.hello(1)).successful()).isEqualTo(1);
            assertThat(StandIn.notes(folder, "args")).endsWith("a b; $HOME");
        }
        assertThatThrownBy(ServerCommand.of("mine")::start).hasMessageContaining("{port}");
    }

    @Test
    void aCommandWithAHealthRouteNeedsNoListOfModels() throws IOException {
        ServerCommand service = ServerCommand.of("mine", "--port", "{port}").healthRoute("/health");

        StandIn.as("mine", service, folder, "no-models").start().close();

        assertThat(StandIn.notes(folder, "calls")).contains("/health");
    }

    @Test
    void aDeathDuringTheWarmUpIsExplainedToo() throws IOException {
        try (RunningServer server = vllm("engine-dies").start()) {
            RunResult result = server.run(StandIn.hello(9).warmups(5));

            assertThat(result.has(Finding.Kind.SERVER_DIED)).isTrue();
            assertThat(result.metadata()).containsKey("server.command");
        }
    }

    @Test
    void anEngineThatFindsNoGpuIsAMissingRequirement() throws IOException {
        assertThatThrownBy(vllm("die-starting").env("SAY", "RuntimeError: Failed to infer device type")::start)
                .isInstanceOfSatisfying(
                        LaunchException.class,
                        error -> assertThat(error.isMissingRequirement()).isTrue());
    }

    @Test
    void aTokenThatTheServerPrintsOrEchoesStaysOutOfItsLogAndItsResults() throws IOException {
        Launcher leaky = StandIn.as("vllm", Vllm.serve("/no/model").version("0.17.0"), folder, "tell-token")
                .env("HF_TOKEN", "hf_planted")
                .env("SAY", "token hf_planted");
        Path log;
        try (RunningServer server = leaky.start()) {
            log = server.logFile().orElseThrow();
            assertThat(server.run(StandIn.hello(1)).findings().toString())
                    .contains("bad <redacted>")
                    .doesNotContain("planted");
        }

        assertThat(log).content().contains("token **********").doesNotContain("planted");
    }

    @Test
    void aSecretAcrossTheEdgeOfABlockIsMasked() throws IOException {
        String padding = "x".repeat((1 << 20) - 4);
        Path log = Files.writeString(folder.resolve("long.log"), padding + "hf_planted 1234");

        LogMask.apply(log, new Secrets(List.of("hf_planted", "1234")));

        assertThat(Files.readString(log).substring(padding.length())).isEqualTo("********** 1234");
    }
}

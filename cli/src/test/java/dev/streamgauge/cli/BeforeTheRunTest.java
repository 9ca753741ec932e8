package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.server.Vllm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code --dry-run} and {@code doctor} find before any server starts. */
@EnabledOnOs(OS.LINUX)
class BeforeTheRunTest {
    @TempDir
    Path folder;

    private Path recipe(String server, String rest) throws IOException {
        String workloads = rest.contains("workloads:")
                ? ""
                : "\nworkloads: {w: {random-input-len: 8, random-output-len: 8, num-prompts: 2}}";
        String text =
                "forks: 1\nwarmup-iterations: 0\niterations: 1\nservers: {s: {" + server + "}}\n" + rest + workloads;
        return Files.writeString(folder.resolve("r.yaml"), text.replace("@", "VLLM_ROCM_USE_AITER"));
    }

    private Call dryRun(String server, String rest) throws IOException {
        return Call.of("run --dry-run", recipe(server, rest));
    }

    /** A recipe for a stand-in vLLM on one card of this name, with that much of its 1000 MB in use. */
    private Path onCard(String card, int usedMb, String variables, String rest) throws IOException {
        StandIn.as("vllm", Vllm.serve("m"), folder, "");
        StandIn.script(folder, "amd-smi", """
                echo '[{"gpu": 0, "bdf": "0000:05:00.0", "asic": {"market_name": "%s"},
                  "mem_usage": {"total_vram": 1000, "used_vram": %d}}]'""".formatted(card, usedMb));
        return recipe(
                "engine: vllm, model: \"%1$s\", platform: rocm, stop-grace: 1s, env: {PATH: \"%1$s/bin\", NOTES: \"%1$s\", VERSION: 0.35.0, %2$s}"
                        .formatted(folder, variables),
                rest);
    }

    @Test
    void theObjectivesGatesAndSidesAreShownInTheirUnits() throws IOException {
        String server = "engine: vllm, model: m, args: '-tp ${tp}'";
        String limits = "matrix: {tp: [1, 2]}\ngates: {outputThroughput: 7%}\nslo: ";

        assertThat(dryRun(
                                server,
                                limits
                                        + "{ttft.p99: 500ms, e2el.p50: 1.1 s, failureRate: 1%, outputThroughput: 90 tok/s}")
                        .out())
                .contains(
                        "# Compared: tp=1 against tp=2\n",
                        "# Objective: ttft.p99 at most 500 ms\n",
                        "# Objective: e2el.p50 at most 1100 ms\n",
                        "# Objective: failureRate at most 0.01\n",
                        "# Objective: outputThroughput at least 90 tok/s\n",
                        "# Gate: outputThroughput may be 7% worse than a baseline");
        assertThat(dryRun(server, limits + "{outputThroughput: 5s}").err()).contains("line 7", "its unit is tok/s");
    }

    @Test
    void aSwitchThatThisCardIgnoresStopsTheComparisonBeforeAnyStart() throws IOException {
        Path recipe = onCard("AMD Instinct MI300X", 0, "@: 1, @_TRITON_GEMM: '${gemm}'", "matrix: {gemm: [0, 1]}");
        Call call = Call.of("run", recipe);

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.err()).contains("never uses that GEMM on an MI300 or MI325, and this is AMD Instinct MI300X");
        assertThat(StandIn.notes(folder, "pids")).isEmpty();
        assertThat(Call.of("doctor", recipe).out()).containsPattern("error +recipe +The sides that differ in gemm");

        Call measured = Call.of(
                "run", onCard("AMD Instinct MI355X", 0, "@: 1, @_TRITON_GEMM: '${gemm}'", "matrix: {gemm: [0, 1]}"));
        assertThat(measured.status()).as(measured.err()).isZero();
    }

    @Test
    void runsThatDifferOnlyInAnIgnoredSwitchAreNotComparedAfterwardsEither() throws IOException {
        Path recipe = onCard(
                "AMD Instinct MI325X", 0, "@: 1, @_TRITON_GEMM: '${gemm}'", "matrix: {gemm: [0, 1]}\ncompare: []");
        Call.of("run --server-arg=--attention-backend=ROCM_ATTN", recipe, "--out", folder.resolve("out"));
        Results results = Results.load(folder.resolve("out"));

        assertThat(results.point("gemm=1").runs().get(0).metadata())
                .containsEntry("server.attentionBackend", "ROCM_ATTN");
        assertThatThrownBy(
                        () -> Comparison.of(results.point("gemm=0"), results.point("gemm=1"), Metric.OUTPUT_THROUGHPUT))
                .hasMessageContaining("VLLM_ROCM_USE_AITER_TRITON_GEMM=1 has no effect");
    }

    @Test
    void theDoctorPassesAReadyMachineAndStartsNothing() throws IOException {
        Call call = Call.of("doctor", onCard("AMD Instinct MI355X", 0, "@: 1, @_PAGED_ATTN: 1", ""));

        assertThat(call.status()).as("%s", call).isZero();
        assertThat(call.out().replaceAll(" +", " "))
                .contains(
                        "ok engine vLLM 0.35.0 at " + folder,
                        "ok gpus 1 x AMD Instinct MI355X, idle",
                        "ok model " + folder,
                        "warning settings Dropped VLLM_ROCM_USE_AITER_PAGED_ATTN=1",
                        " masks ",
                        " disk ",
                        " shared memory ",
                        " open files ",
                        " cpus ");
        assertThat(StandIn.notes(folder, "pids")).isEmpty();
    }

    @Test
    void theDoctorNamesEverythingThatWouldStopARunWithItsFix() throws IOException {
        Path recipe = onCard(
                "AMD Instinct MI355X", 900, "HF_TOKEN: hf_private_1", "workloads: {w: {num-prompts: 2000000000}}");
        Call call = Call.of("doctor --format json --image a/b --model", folder + "=/no/such/hf_private_1", recipe);
        Object report = Json.parse(call.out());
        List<?> checks = (List<?>) Json.at(report, "checks");

        assertThat(call.status()).isEqualTo(1);
        assertThat(Json.at(report, "canRun")).isEqualTo(false);
        assertThat(checks)
                .filteredOn(check -> "error".equals(Json.at(check, "status")))
                .extracting(check -> (Object) Json.at(check, "name"))
                .containsExactly("runtime", "gpus", "open files");
        assertThat(checks).allMatch(check -> "ok".equals(Json.at(check, "status")) == (Json.at(check, "fix") == null));
        assertThat(call.out())
                .contains("900 MiB in use", "/no/such/<redacted> does not exist")
                .doesNotContain("hf_private_1");
    }

    @ParameterizedTest
    @CsvSource({
        "200, 1, ok, can be downloaded",
        "200, 9000000000000000000, error, free some space",
        "403, 1, error, is gated",
        "429, 1, warning, rate limit"
    })
    void theDoctorAsksTheHubWhetherAModelCanBeHad(int status, long size, String verdict, String message)
            throws IOException {
        HttpServer hub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hub.createContext("/org/m/resolve/v2/", exchange -> {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody()
                    .write(("{\"metadata\": {\"total_size\": " + size + "}}").getBytes(StandardCharsets.UTF_8));
            exchange.close();
        });
        hub.start();
        try {
            String variables = "HF_HUB_OFFLINE: 0, HF_HOME: \"%s\", HF_ENDPOINT: \"http://127.0.0.1:%d\""
                    .formatted(folder, hub.getAddress().getPort());
            assertThat(Call.of(
                                    "doctor",
                                    recipe(
                                            "engine: vllm, model: org/m, args: --revision v2, env: {" + variables + "}",
                                            ""))
                            .out())
                    .containsPattern(verdict + " +model .*" + message);
        } finally {
            hub.stop(0);
        }
    }

    /** In a process of its own, since the JDK decides once whether a proxy may be sent a password. */
    @Test
    void theHubIsReachedWithTheProxysCredentials() throws Exception {
        List<String> heads = new CopyOnWriteArrayList<>();
        try (ServerSocket proxy = new ServerSocket(0, 4, InetAddress.getLoopbackAddress())) {
            CompletableFuture.runAsync(() -> Uncheck.run(() -> {
                while (true) {
                    try (Socket client = proxy.accept()) {
                        new BufferedReader(new InputStreamReader(client.getInputStream(), StandardCharsets.UTF_8))
                                .lines()
                                .takeWhile(line -> !line.isEmpty())
                                .forEach(heads::add);
                        client.getOutputStream()
                                .write(
                                        "HTTP/1.1 407 No\r\nProxy-Authenticate: Basic realm=\"r\"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
                                                .getBytes(StandardCharsets.UTF_8));
                    }
                }
            }));
            String variables =
                    "HF_HUB_OFFLINE: 0, NO_PROXY: none, HF_ENDPOINT: 'https://127.0.0.1:%1$d', HTTPS_PROXY: 'http://me:p%%40ss@127.0.0.1:%1$d'";
            Path recipe = Files.writeString(
                    folder.resolve("r.yaml"),
                    "servers: {s: {engine: vllm, model: org/m, env: {" + variables.formatted(proxy.getLocalPort())
                            + "}}}\nworkloads: {w: {}}");
            Process doctor = new ProcessBuilder(
                            Copies.joined(StandIn.javaCommand(Main.class), List.of("doctor", recipe.toString())))
                    .start();

            assertThat(new String(doctor.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                    .contains("the proxy wants credentials")
                    .doesNotContain("p%40ss");
            assertThat(heads)
                    .filteredOn(line -> line.endsWith(": Basic bWU6cEBzcw=="))
                    .hasSize(1);
        }
    }
}

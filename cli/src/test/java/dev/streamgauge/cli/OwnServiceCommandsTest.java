package dev.streamgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.streamgauge.internal.Json;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A service with an API of its own, from flags and recipes. */
class OwnServiceCommandsTest {
    private static final String TEMPLATE = "{\"question\":\"{prompt}\",\"thread\":\"{session}\"}";

    @TempDir
    Path folder;

    private final Queue<Received> received = new ConcurrentLinkedQueue<>();
    private HttpServer service;

    private record Received(String path, Object body, String user) {}

    @BeforeEach
    void start() throws IOException {
        service = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 64);
        service.createContext("/", this::answer);
        service.start();
    }

    @AfterEach
    void stop() {
        service.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        received.add(new Received(
                exchange.getRequestURI().getPath(),
                Json.parse(exchange.getRequestBody().readAllBytes()),
                exchange.getRequestHeaders().getFirst("Authorization")));
        exchange.getResponseHeaders().add("X-Replica", "b");
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write("data:It\n\ndata: has\n\ndata: shipped\n\n".getBytes(UTF_8));
        exchange.close();
    }

    private String url() {
        return "http://127.0.0.1:" + service.getAddress().getPort();
    }

    private Call bench(Object... more) {
        return Call.of(
                "bench serve --endpoint /ask --reply sse-text --random-input-len 4 --num-prompts 4 --body-template",
                Stream.concat(Stream.of(TEMPLATE, "--base-url", url()), Stream.of(more))
                        .toArray());
    }

    private Path result() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".json"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private Path recipe(String more) throws IOException {
        return Files.writeString(folder.resolve("recipe.yaml"), """
                warmup-iterations: 0
                iterations: 1
                servers:
                  support: {url: "%s"}
                workloads:
                  questions:
                    route: /ask
                    body-template: {question: "{prompt}", thread: "{session}"}
                    reply: sse-text
                    input-tokens: 4
                    num-prompts: 4
                """.formatted(url()) + more);
    }

    @Test
    void flagsDescribeTheServiceAndEveryResultFileIsWritten() throws IOException {
        Call call = bench("--out", folder.resolve("out"), "--save-result", "--result-dir", folder.resolve("vllm"));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(call.row("Total generated tokens")).isEqualTo("12");
        assertThat(received).hasSize(4).allMatch(request -> request.path().equals("/ask"));
        assertThat(folder.resolve("vllm")).isDirectoryContaining("glob:**/custom-infqps-*.json");
        assertThat(folder.resolve("out")).isDirectoryContaining("glob:**/streamgauge-*.json");
    }

    @Test
    void aResultRunsAgainWithTheSamePromptsInNewSessions() throws IOException {
        bench("--seed", 1, "--out", folder);

        Call again = Call.of("run", result());

        assertThat(again.status()).as(again.err()).isZero();
        assertThat(received.stream()
                        .map(request -> Json.at(request.body(), "question"))
                        .distinct())
                .hasSize(4);
        assertThat(received.stream()
                        .map(request -> Json.at(request.body(), "thread"))
                        .distinct())
                .hasSize(8);
    }

    @Test
    void eachSessionGetsALineOfTheHeaderFileAndNoneIsStored() throws IOException {
        Path users = Files.write(folder.resolve("users.txt"), List.of("first-users-token", "second-users-token"));

        Call call = bench(
                "--header-file", "Authorization=" + users, "--keep-response-header", "X-Replica", "--out", folder);

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(received).map(Received::user).containsOnly("first-users-token", "second-users-token");
        assertThat(result()).content().doesNotContain("users-token");
        assertThat(RunResult.load(result()).requests())
                .allMatch(request -> request.responseHeaders().containsValue("b"));
    }

    @Test
    void theModelsKeyGoesToAServiceOnlyIfItsVariableIsNamed() {
        String command = "bench serve --endpoint /ask --reply sse-text --num-prompts 1 --base-url " + url();

        Call.in(Map.of("OPENAI_API_KEY", "the-key"), false, command, "--body-template", TEMPLATE);
        Call.in(
                Map.of("OPENAI_API_KEY", "the-key"),
                false,
                command + " --api-key-env OPENAI_API_KEY",
                "--body-template",
                TEMPLATE);

        assertThat(received).map(Received::user).containsExactly(null, "Bearer the-key");
    }

    @Test
    void aTokenInPlaceOfAHeaderFileIsNotPrinted() {
        Call call = bench("--header-file", "Authorization=Bearer a-users-token");

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.err()).contains("--header").doesNotContain("a-users-token");
    }

    @Test
    void aBaselineThatWasReadInAnotherWayDoesNotPassTheGate() throws IOException {
        Path baseline = folder.resolve("baseline.json");
        Call.of(
                "run --record",
                recipe("    reply-event: message\ngates: {outputTokens: 5%}\n"),
                "--baseline",
                baseline);

        Call gated = Call.of("run", recipe("gates: {outputTokens: 5%}\n"), "--baseline", baseline);

        assertThat(gated.status()).isEqualTo(1);
        assertThat(gated.out()).contains("reply-event");
    }

    @Test
    void aFailedCheckFailsTheCommandUnderItsName() throws IOException {
        Call call = bench("--check-matches", "polite=(?i)please", "--out", folder);

        assertThat(call.status()).isEqualTo(1);
        assertThat(call.out() + call.err()).contains("polite");
        assertThat(RunResult.load(result()).requests())
                .allMatch(request -> request.failure().orElseThrow().kind().equals(FailureKind.CHECK));
    }

    @Test
    void aRecipeGatesTheService() throws IOException {
        Path recipe = recipe("gates: {outputTokens: 5%}\n");
        Path baseline = folder.resolve("baseline.json");

        Call recorded = Call.of("run --record", recipe, "--baseline", baseline);
        Call gated = Call.of("run", recipe, "--baseline", baseline);

        assertThat(List.of(recorded, gated)).allMatch(call -> call.status() == 0);
        assertThat(received).isNotEmpty().allMatch(request -> request.path().equals("/ask"));
    }

    @Test
    void aWorkloadsEndpointKeyIsAnsweredWithTheRightKey() throws IOException {
        Path recipe = recipe("    endpoint: /ask\n");

        assertThat(Call.of("run", recipe).err()).contains("line 12", "route");
    }

    @Test
    void aRecipeSearchesTheService() throws IOException {
        Call call = Call.of("run", recipe("search: {concurrency: [1, 2]}\nslo: {e2el.mean: 1h}\n"));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(received).isNotEmpty().allMatch(request -> request.path().equals("/ask"));
    }

    @Test
    void aRecipeIsPrintedWithItsCustomApi() throws IOException {
        Path printed = Files.writeString(
                folder.resolve("printed.yaml"),
                Call.of("run --dry-run --yaml", recipe("")).out());

        assertThat(Call.of("run", printed).status()).isZero();
        assertThat(received).hasSize(4).allMatch(request -> Json.at(request.body(), "thread") != null);
    }

    @Test
    void aSweepIsReportedAsJmhDoes() throws IOException {
        Call.of("run --iterations 3", recipe(""), "--out", folder.resolve("out"));

        Object first = ((List<?>) Json.parse(
                        Call.of("report --format jmh", folder.resolve("out")).out()))
                .get(0);

        assertThat(Json.at(first, "mode")).isEqualTo("thrpt");
        assertThat(Json.at(first, "measurementIterations")).isEqualTo(3);
        assertThat((List<?>) Json.at(first, "primaryMetric", "rawData"))
                .singleElement()
                .asInstanceOf(LIST)
                .hasSize(3);
        assertThat((Double) Json.at(first, "primaryMetric", "score")).isPositive();
    }

    @Test
    void aComparisonWithTheModelSaysWhatTheServiceAdds() {
        Call.of(
                "bench serve --simulate --random-input-len 4 --random-output-len 3 --num-prompts 4 --out",
                folder.resolve("direct"));
        bench("--simulated-model", "--random-output-len", 3, "--out", folder.resolve("through"));

        Call call = Call.of("compare", folder.resolve("direct"), folder.resolve("through"));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(call.out()).containsPattern("The service adds .*ms");
    }
}

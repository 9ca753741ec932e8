package dev.streamgauge.cli;

import static dev.streamgauge.internal.plan.SimulatorSettings.MAX_SEQUENCES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.load.ScriptedServer;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Distribution;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code streamgauge run RESULT.json}, and recipes that are printed from plans. */
class RerunTest {
    private static final Workload SMALL =
            Workload.of(Dataset.random(8, 2)).requests(3).maxConcurrency(1);
    private static final Map<String, String> WITH_A_KEY = Map.of("OPENAI_API_KEY", "the-users-key");

    @TempDir
    Path folder;

    private Path saved(RunResult result) throws IOException {
        result.save(folder.resolve("result.json"));
        return folder.resolve("result.json");
    }

    private Path withServer(Path result, Map<String, ?> server) throws IOException {
        Json.Fields file = Json.copyOf(JsonFields.load(result).asMap());
        Json.save(result, Json.withNested(file, "plan.server", server));
        return result;
    }

    private Path simulatedResult() throws IOException {
        try (RunningServer server = Simulator.create().maxNumSeqs(7).start()) {
            return saved(server.run(SMALL));
        }
    }

    static Stream<Function<Path, Workload>> workloads() {
        return Stream.of(
                data -> Workload.of(Dataset.random(16, 2).inputTokens(3, 40).sharedPrefix(5))
                        .temperature(0.5)
                        .ignoreEos()
                        .warmups(1),
                data -> Workload.of(Dataset.random(16, 2).outputTokens(Distribution.exponential(4)))
                        .chat()
                        .seed(9)
                        .rate(Rate.constant(500)),
                data -> Workload.of(Dataset.prefixRepetition(2, 8, 4, 3).inputTokens(2, 4))
                        .rate(Rate.linearRamp(200, 400)),
                data -> Workload.of(Dataset.random(4, 2).asTokenIds())
                        .retries(2)
                        .requestIdPrefix("run-")
                        .randomSeed(),
                data -> Workload.of(Dataset.random(4, 2))
                        .extraBody("stop", List.of("${x}", "no", "1e5"))
                        .extraBody("stream_options", null),
                data -> Workload.of(Dataset.conversations(Dataset.random(4, 2))
                                .systemPrompt(3)
                                .thinkTime(Duration.ofMillis(1)))
                        .maxModelLen(99),
                data -> Workload.of(Dataset.jsonl(data)),
                data -> Workload.of(Dataset.jsonl(data)
                                .inFileOrder()
                                .outputTokens(3)
                                .applyChatTemplate())
                        .chat()
                        .withoutRepeats());
    }

    @ParameterizedTest
    @MethodSource("workloads")
    void aRunFromJavaIsSentAgainByteForByte(Function<Path, Workload> workload) throws IOException {
        Path data = Files.write(
                folder.resolve("lines.jsonl"),
                IntStream.range(0, 3)
                        .mapToObj(i -> "{\"prompt\": \"line " + i + "\", \"output_tokens\": 2}")
                        .toList());
        try (EchoingServer server = new EchoingServer()) {
            RunResult first = LoadTest.of(
                            Endpoint.of(server.url()),
                            workload.apply(data).seed(5).requests(4).maxConcurrency(1))
                    .iteration(3)
                    .run();
            List<String> sent = server.requests();

            Call call = Call.of("run", saved(first), "--out", folder.resolve("again"));

            assertThat(server.requests()).as(call.err()).isEqualTo(Copies.joined(sent, sent));
            RunPlan again = RunPlan.of(
                    Results.load(folder.resolve("again")).point().runs().get(0));
            assertThat(again.pointId()).isEqualTo(RunPlan.of(first).pointId());
        }
    }

    @Test
    void aSimulatedRunStartsTheSameSimulator() throws IOException {
        Call call = Call.of("run", simulatedResult(), "--out", folder.resolve("again"));

        assertThat(call.status()).as(call.err()).isZero();
        assertThat(RunPlan.of(Results.load(folder.resolve("again"))
                                .point()
                                .runs()
                                .get(0))
                        .server()
                        .get(MAX_SEQUENCES))
                .isEqualTo(7);
    }

    @Test
    void aPlanThatStartsAProgramIsShownAndNeedsTheFlag() throws IOException {
        Path mark = folder.resolve("ran");
        Path result = withServer(
                simulatedResult(),
                Map.of("engine", "command", "program", "touch", "args", List.of(mark.toString(), folder + "/{port}")));

        Call untrusted = Call.of("run", result);
        Call doctor = Call.of("doctor", result);

        assertThat(untrusted.status()).isEqualTo(2);
        assertThat(untrusted.err()).contains("touch " + mark, "--trust-plan");
        assertThat(doctor.status()).isNotZero();
        assertThat(Call.of("run --simulate", result).status()).isZero();
        assertThat(mark).doesNotExist();
        Call.of("run --trust-plan", result);
        assertThat(mark).exists();
    }

    @Test
    void aPlanThatWouldSendAKeyOrLeaveThisMachineNeedsTheFlag() throws IOException {
        try (EchoingServer server = new EchoingServer()) {
            List<Map<String, ?>> risky = List.of(
                    Map.of("url", server.url(), "sends-api-key", true, "api-key-env", "OPENAI_API_KEY"),
                    Map.of("url", server.url(), "sends-api-key", true, "api-key-env", "HOME"),
                    Map.of("url", server.url(), "client-cert", "mine.pem"),
                    Map.of("url", server.url(), "api-key-command", "echo key"),
                    Map.of("url", server.url(), "proxy", "http://proxy.invalid"),
                    Map.of("url", "http://server.invalid"));
            for (Map<String, ?> settings : risky) {
                assertThat(Call.in(WITH_A_KEY, false, "run", withServer(simulatedResult(), settings))
                                .status())
                        .as("%s", settings)
                        .isEqualTo(2);
            }
            assertThat(server.calls()).isEmpty();
        }
    }

    @Test
    void aRerunSendsTheKeyOfTheSameVariableAndNeverAnother() throws IOException {
        // A recipe reads this process's own environment, so the key is a variable that every process has.
        Map<String, String> keys = Map.of("HOME", System.getenv("HOME"), "OPENAI_API_KEY", "other");
        try (EchoingServer server = new EchoingServer()) {
            Call.in(
                    keys,
                    false,
                    "bench serve --num-prompts 1 --random-input-len 4 --random-output-len 2 --api-key-env HOME --base-url",
                    server.url(),
                    "--out",
                    folder.resolve("keyed"));
            Path stored;
            try (Stream<Path> files = Files.list(folder.resolve("keyed"))) {
                stored = files.findFirst().orElseThrow();
            }
            assertThat(Call.in(keys, false, "run --trust-plan", stored).status())
                    .isZero();
            assertThat(Call.in(
                                    keys,
                                    false,
                                    "run --trust-plan",
                                    withServer(simulatedResult(), Map.of("url", server.url(), "sends-api-key", true)))
                            .status())
                    .isEqualTo(2);
            assertThat(server.calls())
                    .map(request -> request.headers().get("authorization"))
                    .isNotEmpty()
                    .containsOnly("Bearer " + System.getenv("HOME"));
        }
    }

    @Test
    void aPlanThatSentNoKeyGetsNoneWhateverVariableItNames() throws IOException {
        try (EchoingServer server = new EchoingServer()) {
            Call call =
                    Call.of("run", withServer(simulatedResult(), Map.of("url", server.url(), "api-key-env", "PATH")));

            assertThat(call.status()).as(call.err()).isZero();
            assertThat(server.calls())
                    .isNotEmpty()
                    .noneMatch(request -> request.headers().containsKey("authorization"));
        }
    }

    @Test
    void whatAPlanCannotBringBackIsRefusedByName() throws IOException {
        try (EchoingServer server = new EchoingServer()) {
            Endpoint endpoint = Endpoint.of(server.url());
            Path data = Files.writeString(folder.resolve("data.jsonl"), "{\"prompt\": \"a\", \"output_tokens\": 1}");
            Map<String, RunResult> byName = Map.of(
                    "a dataset", LoadTest.of(endpoint, ScriptedServer.hello(1)).run(),
                    "an observer",
                            LoadTest.of(endpoint, SMALL)
                                    .observe(run -> result -> {})
                                    .run(),
                    "header x-team",
                            LoadTest.of(endpoint, SMALL.header("X-Team", "a")).run(),
                    "extra-body api_key",
                            LoadTest.of(endpoint, SMALL.extraBody("api_key", "private"))
                                    .run(),
                    "data.jsonl",
                            LoadTest.of(
                                            endpoint,
                                            Workload.of(Dataset.jsonl(data)).requests(1))
                                    .run());
            Files.writeString(data, "{\"prompt\": \"b\", \"output_tokens\": 1}\n");
            int sent = server.calls().size();

            for (Map.Entry<String, RunResult> result : byName.entrySet()) {
                Call call = Call.of("run --trust-plan", saved(result.getValue()));

                assertThat(call.status()).isEqualTo(2);
                assertThat(call.err()).contains(result.getKey());
            }
            assertThat(server.calls()).hasSize(sent);
        }
    }

    @Test
    void aResultOfTheFirstReleaseRunsOnAServerThatTheUserNames() throws IOException {
        try (EchoingServer server = new EchoingServer()) {
            Path old = Path.of("../core/src/test/resources/formats/v1/run.json");

            assertThat(Call.of("run", old).status()).isEqualTo(2);
            assertThat(Call.of("run", old, "--base-url", server.url()).status()).isZero();
            assertThat(server.requests())
                    .hasSizeGreaterThanOrEqualTo(RunResult.load(old).successful());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"engines.yaml", "note.sh"})
    void aFilePrintedAsOurOwnRecipePlansTheSameServersAndLoads(String name) throws IOException {
        Path original = Path.of("src/test/resources/formats/v1/recipes", name);

        Path printed = Files.writeString(
                folder.resolve("printed.yaml"),
                Call.of("run --dry-run --yaml", original).out());

        assertThat(plannedBy(printed)).isNotEmpty().containsExactlyInAnyOrderElementsOf(plannedBy(original));
    }

    /** The flags and variables that hold secrets are left out of a printed recipe, so servers that have any are passed over. */
    private static List<String> plannedBy(Path recipe) throws IOException {
        Call call = Call.of("run --dry-run --json", recipe);
        assertThat(call.status()).as(call.err()).isZero();
        return ((List<?>) Json.parse(call.out()))
                .stream()
                        .map(point -> Json.toText(Arrays.asList(Json.at(point, "server"), Json.at(point, "workload"))))
                        .map(text -> text.replaceAll(",?\"[-\\w]+\"[:,]\"<redacted>\"", "")
                                .replace("{,", "{"))
                        .distinct()
                        .toList();
    }
}

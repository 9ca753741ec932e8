package dev.streamgauge.cli;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Json;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class ApiFlagsTest {
    private static final String QUICK =
            "bench serve --simulate --disable-tqdm --random-input-len 8 --random-output-len 2 ";
    private static final Path HUB = Path.of("src/test/resources/hub");

    @TempDir
    Path folder;

    private static Call passing(Call call) {
        assertThat(call.status()).as(call.err()).isZero();
        return call;
    }

    private static String refusal(String words, Object... more) {
        Call call = Call.of(words, more);
        assertThat(call.status()).as(call.err()).isEqualTo(2);
        return call.err();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --backend openai-responses                                          | 6 | 48
            --endpoint /v1/messages --tokenizer-mode auto --no-stream           | 6 | 48
            --backend ollama --chat-template-kwargs {"think":false}             | 6 | 48
            --prompt-token-ids --request-id-prefix a- --lora-modules x y        | 6 | 48
            --backend openai-embeddings --random-batch-size 3                   | 2 | 48
            --dataset-name random-rerank --random-batch-size 2                  | 3 | 48
            --dataset-name random-mm --random-mm-base-items-per-request 3 --random-mm-limit-mm-per-prompt {"image":2} --random-mm-bucket-config {(8,8,1):1,(8,8,16):0} | 6 | 3120
            """)
    void eachBackendRunsAgainstTheSimulator(String flags, String requests, String inputTokens) {
        Call call = passing(Call.of(QUICK + "--num-prompts 6 " + flags));

        assertThat(List.of(call.row("Successful requests"), call.row("Total input tokens")))
                .containsExactly(requests, inputTokens);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --backend openai-audio                                        | no audio is sent
            --dataset-name burstgpt                                       | --trace FILE
            --probe-request-rate 1                                        | --mix probe
            --speed-bench-category x                                      | --dataset-name hf
            --random-batch-size 2                                         | one prompt a request
            --backend openai --dataset-name random-mm                     | images need
            --dataset-name random-mm --random-mm-bucket-config {(8,8,4):1} | is a video
            --dataset-name random-mm --random-mm-bucket-config 8x8        | write it like
            --hf-split test                                               | is for --dataset-name hf
            --api-key-refresh 1m                                          | add --api-key-command
            --api-key-command false                                       | exited with 1
            --sweep-num-prompts-factor 2                                  | add --sweep-max-concurrency
            --sweep-request-rate 1,0                                      | above 0
            """)
    void whatCannotBeDoneIsRefusedWithTheNearestThing(String flags, String advice) {
        assertThat(refusal(QUICK + flags)).contains(advice);
    }

    @Test
    void aKeyFromACommandIsUsedAndNeitherIsSaved() throws IOException {
        try (RunningServer server = Simulator.create().apiKey("open-sesame").start()) {
            passing(Call.of(
                    "bench serve --random-input-len 8 --num-prompts 2 --random-output-len 2 --api-key-refresh 1m --base-url",
                    server.endpoint().url(),
                    "--out",
                    folder,
                    "--api-key-command",
                    "echo open-sesame # hunter2"));
        }
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(Files.readString(files.findFirst().orElseThrow()))
                    .contains("--api-key-command")
                    .doesNotContain("open-sesame", "hunter2");
        }
    }

    @Test
    void aSweepSavesEachRunAsVllmDoesAndTwoCanBeCompared() throws IOException {
        Call call = passing(Call.of(
                QUICK
                        + "--sweep-max-concurrency 1,3 --sweep-num-prompts-factor 2 --num-runs 2 --sweep-summary-percentiles 90 --save-result --result-filename r.json --result-dir",
                folder,
                "--out",
                folder.resolve("own")));
        Object saved = Json.parse(Files.readString(folder.resolve("r-concurrency3-run2.json")));

        assertThat(call.out()).contains("concurrency 1", "concurrency 3", "TTFT p90");
        assertThat(List.of(Json.at(saved, "max_concurrency"), Json.at(saved, "completed")))
                .containsExactly(3, 6);
        assertThat(Results.load(folder.resolve("own")).point("concurrency=1").runs())
                .extracting(RunResult::successful)
                .containsExactly(2, 2);
        assertThat(passing(Call.of(
                                "bench serve --compare",
                                folder.resolve("r-concurrency3-run1.json"),
                                folder.resolve("r-concurrency3-run2.json")))
                        .out())
                .contains("Change from A to B");
    }

    @Test
    void aDryRunReadsTheDatasetAndCallsNoServer() throws IOException {
        try (RecordingServer server = new RecordingServer()) {
            assertThat(passing(Call.of("bench serve --dry-run --sweep-request-rate 2,inf --base-url", server.url()))
                            .out()
                            .lines())
                    .hasSize(2)
                    .allMatch(line -> line.contains("1,000 requests"));
            assertThat(server.prompts).isEmpty();
        }
        assertThat(refusal("bench serve --dry-run --dataset-name custom --dataset-path", folder.resolve("none.jsonl")))
                .contains("none.jsonl");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --hf-subset main --hf-split test                                          | 3 | 9   | 9
            --hf-subset main --hf-split test --hf-text-column answer --hf-output-len 1 | 4 | 10  | 4
            --hf-subset main --output-len 2                                           | 1 | 259 | 2
            --hf-subset chats --multi-turn                                            | 2 | 8   | 5
            """)
    void aHubDatasetIsReadFromParquet(String flags, String requests, String input, String output) {
        Call call = passing(
                Call.of("bench serve --simulate --no-oversample --dataset-name hf " + flags + " --dataset-path", HUB));

        assertThat(List.of(
                        call.row("Successful requests"),
                        call.row("Total input tokens"),
                        call.row("Total generated tokens")))
                .containsExactly(requests, input, output);
    }

    @Test
    void aHubDatasetThatIsAmbiguousOrBrokenSaysWhatThereIs() throws IOException {
        String hub = "bench serve --dry-run --dataset-name hf --dataset-path";

        assertThat(refusal(hub, HUB)).contains("several subsets", "chats, main");
        assertThat(refusal(hub, HUB, "--hf-subset", "main", "--hf-split", "dev"))
                .contains("no split \"dev\"", "test, train");
        assertThat(refusal(hub, HUB, "--hf-subset", "main", "--hf-text-column", "body"))
                .contains("no column \"body\"", "question");
        assertThat(refusal(hub, Files.writeString(folder.resolve("cut.parquet"), "PAR1 and no more")))
                .contains("cut.parquet", "cannot be read as Parquet");
        assertThat(refusal(hub, "nobody/nothing")).contains("hf download --repo-type dataset nobody/nothing");
    }

    @Test
    void aRecipeReachesReplicasWithARenewedKeyAndGatesEmbeddings() throws IOException {
        Simulator locked = Simulator.create().apiKey("open-sesame").fixedTiming(ofMillis(1), Duration.ZERO);
        try (RunningServer first = locked.start();
                RunningServer second = locked.start()) {
            Path recipe = Files.writeString(folder.resolve("r.yaml"), """
                    warmup-iterations: 0
                    iterations: 2
                    servers: {pool: {url: "%s", replica: ["%s"], api-key-command: echo open-sesame}}
                    workloads: {index: {backend: openai-embeddings, random-batch-size: 4, random-input-len: 8, num-prompts: 32, lora-modules: [a, b], retries: 1}}
                    slo: {throttled: 0, replica.2.successful: 4, inputThroughput: 0.1}
                    """.formatted(
                            first.endpoint().url(), second.endpoint().url()));

            assertThat(passing(Call.of("run", recipe, "--out", folder.resolve("a")))
                            .out())
                    .contains("Input throughput", "replica 2", "adapter b");
            assertThat(Call.of("run", recipe, "--baseline", folder.resolve("a"), "--fail-on-regression", "99")
                            .err())
                    .contains("requestThroughput")
                    .doesNotContain("outputThroughput");
        }
    }

    @Test
    void anUnambiguousStartOfAFlagIsThatFlag() {
        assertThat(Call.of("bench serve --simulate --random-input 8 --random-output 2 --num-prompt 3")
                        .row("Total generated tokens"))
                .isEqualTo("6");
        assertThat(Call.of("bench serve --simulate --random 8").err())
                .contains("--random-input-len", "--random-output-len");
    }
}

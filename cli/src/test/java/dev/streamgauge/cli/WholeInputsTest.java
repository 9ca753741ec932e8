package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Json;
import dev.streamgauge.load.ScriptedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every part of an input is honoured, listed or refused. None is dropped or changed in silence. */
class WholeInputsTest {
    private static final Path CASES = Path.of("src/test/resources/cases");
    private static final Path TWO_TABLES = Path.of("../toolkit/src/test/resources/cases/side-by-side.txt");
    private static final String SMALL =
            "bench serve --simulate --num-prompts 2 --random-input-len 4 --random-output-len 2";

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private static Call passing(String words, Object... more) {
        Call call = Call.of(words, more);
        assertThat(call.status()).as(call.err()).isZero();
        return call;
    }

    private static Object described(Path file, String... path) throws IOException {
        return Json.at(Json.parse(passing("describe --format json", file).out()), (Object[]) path);
    }

    private static List<String> bodiesSent(String flags, Object... more) throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(ScriptedServer.GOOD_STREAM))) {
            Call call = Call.of(
                    "bench serve --model m --max-concurrency 1 --disable-shuffle --base-url " + server.url() + " "
                            + flags,
                    more);
            assertThat(server.completionCalls()).as(call.err()).isNotEmpty();
            return server.completionCalls().stream()
                    .map(each -> each.line() + each.body())
                    .toList();
        }
    }

    @Test
    void everyTurnOfAHubRowIsSent() {
        assertThat(passing(
                                "bench serve --simulate --multi-turn --dataset-name hf --hf-output-len 2 --num-prompts 2 --dataset-path",
                                CASES.resolve("turns.jsonl"))
                        .row("Successful requests"))
                .isEqualTo("6");
    }

    @Test
    void aLaterRowOfASessionAddsToItsHistory() throws IOException {
        Path delayed = file("d.jsonl", """
        {"session_id": "s", "input_length": 600, "output_length": 4}
        {"session_id": "s", "delay": 20, "input_length": 50, "output_length": 4}""");

        for (Path trace : List.of(CASES.resolve("sessions.jsonl"), delayed)) {
            assertThat(described(trace, "inputTokens", "total")).isEqualTo(600 + 654);
            assertThat(passing("bench serve --simulate --trace", trace).row("Total input tokens"))
                    .isEqualTo("1254");
        }
    }

    @Test
    void aTraceThatMostlyDoesNotFitIsWarnedOf() throws IOException {
        String row = "{\"timestamp\": 0, \"input_length\": %d, \"output_length\": 1}\n";

        assertThat(passing(
                                "bench serve --simulate --max-model-len 100 --trace",
                                file(
                                        "t.jsonl",
                                        row.formatted(500).repeat(4)
                                                + row.formatted(10).repeat(3)))
                        .out())
                .containsPattern("(?i)warning.*4 rows too long")
                .contains("no longer the trace's traffic");
    }

    @Test
    void aCsvTraceTakesTheColumnsThatAreNamed() throws IOException {
        Path trace = file("t.csv", "At;Prompt size;Reply size\n0;10;2\n0,01;20;3\n");

        assertThat(passing(
                                "bench serve --simulate --timed-trace-label-timestamp at --trace",
                                trace,
                                "--timed-trace-label-input-length",
                                "prompt size",
                                "--timed-trace-label-output-length",
                                "Reply size")
                        .row("Total input tokens"))
                .isEqualTo("30");
    }

    @Test
    void outputLengthAndSettingsBesideMessagesAreSent() throws IOException {
        Path records = file(
                "d.jsonl",
                "{\"messages\": [{\"role\": \"user\", \"content\": \"hi\"}], \"output_length\": 9, \"temperature\": 0.25}\n");

        assertThat(bodiesSent("--backend openai-chat --dataset-name custom --num-prompts 1 --dataset-path", records))
                .singleElement()
                .asString()
                .contains("\"max_completion_tokens\":9", "\"temperature\":0.25");
    }

    @Test
    void aBatchForResponsesGoesThereAndItsOtherLinesAreListed() throws IOException {
        Path batch = file("b.jsonl", """
        {"custom_id": "1", "url": "/v1/embeddings", "body": {"model": "m", "input": "skipped"}}
        {"custom_id": "2", "url": "/v1/responses", "body": {"model": "m", "input": "hello", "max_output_tokens": 20}}""");

        assertThat(bodiesSent("--dataset-name custom --num-prompts 1 --dataset-path", batch))
                .singleElement()
                .asString()
                .contains("/v1/responses", "\"input\":\"hello\"");
        assertThat(passing("bench serve --simulate --dataset-name custom --num-prompts 1 --dataset-path", batch)
                        .out())
                .contains("1 line for /v1/embeddings");
    }

    @Test
    void aSystemPromptInAFieldOfItsOwnOpensTheConversation() throws IOException {
        Path talks = file(
                "s.json",
                "[{\"system\": \"Be brief.\", \"conversations\": [{\"from\": \"human\", \"value\": \"one two three four five\"}, {\"from\": \"gpt\", \"value\": \"six seven eight nine ten\"}]}]");

        assertThat(bodiesSent("--multi-turn --dataset-name sharegpt --num-prompts 1 --dataset-path", talks)
                        .get(0))
                .contains("Be brief.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"compare", "kernels"})
    void aThirdFileIsRefused(String command) {
        Path table = TWO_TABLES;
        Call call = Call.of(command, table, table, "third.json");

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.err()).contains("third.json");
    }

    @Test
    void aSingleRunAndASweepInOneFolderAreBothReported() {
        passing(SMALL + " --max-concurrency 7 --out", folder);
        passing(SMALL + " --sweep-max-concurrency 1,2 --out", folder);

        assertThat(passing("report --format csv", folder).out().lines()).hasSize(4);
    }

    @Test
    void aPercentageUnderOneNeedsItsSignAndTimesHaveOneGrammar() {
        Path table = TWO_TABLES;

        assertThat(Call.of("compare --fail-on-regression 0.05", table).err()).contains("write 5% or 0.05%");
        assertThat(Call.of("compare --fail-on-regression 0.05%", table).status())
                .isNotEqualTo(2);
        passing(
                SMALL
                        + " --dry-run --max-concurrency 1 --duration 5min --idle-timeout 2MIN --ready-check-timeout-sec 1m --random-range-ratio 10%");
        passing(SMALL + " --slo ttft.p50=5m --allow-undecided");
        assertThat(Call.of(SMALL + " --slo failureRate=5").err()).contains("write 5%");
    }

    @Test
    void aJobThatTakesWholeNodesAsksForAllTheirMemory() {
        String job = "submit --dry-run --program sg --nodes 2 %s -- bench serve --model m --out " + folder;

        assertThat(passing(job.formatted("")).out()).contains("#SBATCH --mem=0");
        assertThat(passing(job.formatted("--mem=8G")).out()).doesNotContain("--mem=0");
    }

    @Test
    void aShardThatIsAlreadyRunningIsRefused() throws Exception {
        CountDownLatch isRunning = new CountDownLatch(1);
        CountDownLatch mayEnd = new CountDownLatch(1);
        try (ScriptedServer server = ScriptedServer.completions(call -> {
            if (isRunning.getCount() > 0) {
                isRunning.countDown();
                mayEnd.await();
            }
            call.write(ScriptedServer.GOOD_STREAM);
        })) {
            Supplier<Call> shard = () -> Call.of(
                    "bench serve --model m --num-prompts 2 --random-input-len 4 --shard 0/2 --base-url",
                    server.url(),
                    "--out",
                    folder,
                    "--start-at",
                    Instant.now().plusSeconds(5));
            CompletableFuture<Call> first = CompletableFuture.supplyAsync(shard);
            isRunning.await();
            Call second = shard.get();
            mayEnd.countDown();

            assertThat(first.get().status()).isZero();
            assertThat(second.err()).contains("is already running");
            assertThat(server.completionCalls()).hasSize(1);
        }
    }

    @Test
    void aFieldBesideAPromptIsSentOrListed() throws IOException {
        Path records = file("d.jsonl", "{\"prompt\": \"hi\", \"output_tokens\": 2, \"min_p\": 0.5, \"seed\": 7}\n");
        String flags =
                "--dataset-name custom --skip-chat-template --custom-output-len -1 --num-prompts 1 --dataset-path";

        assertThat(bodiesSent(flags, records).get(0)).contains("\"min_p\":0.5").doesNotContain("seed");
        assertThat(passing("bench serve --simulate " + flags, records).out()).contains("1 field called seed");
    }

    @Test
    void aBatchForTwoApisIsRefusedInEitherOrder() throws IOException {
        String responses = "{\"url\": \"/v1/responses\", \"body\": {\"input\": \"a\", \"max_output_tokens\": 2}}\n";
        String chat =
                "{\"url\": \"/v1/chat/completions\", \"body\": {\"messages\": [{\"role\": \"user\", \"content\": \"a\"}], \"max_tokens\": 2}}\n";

        for (String lines : List.of(responses + chat, chat + responses)) {
            assertThat(Call.of(
                                    "bench serve --simulate --dataset-name custom --disable-shuffle --num-prompts 2 --dataset-path",
                                    file("b.jsonl", lines))
                            .err())
                    .contains("a file of its own");
        }
    }
}

package dev.streamgauge.load;

import static dev.streamgauge.internal.reading.Replay.HEAD;
import static dev.streamgauge.internal.reading.Replay.events;
import static dev.streamgauge.internal.reading.Replay.finish;
import static dev.streamgauge.internal.reading.Replay.usage;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.load.ScriptedServer.Call;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Conversations;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Distribution;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.rng.UniformRandomProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ConversationsTest {
    @TempDir
    Path folder;

    private static String delta(String fields) {
        return "{\"choices\":[{\"index\":0,\"delta\":{" + fields + "},\"finish_reason\":null}]}";
    }

    private static ScriptedServer answering(String... fields) throws IOException {
        String stream = events(Stream.of(fields).map(ConversationsTest::delta).toArray(String[]::new));
        return ScriptedServer.completions(call ->
                call.write(HEAD + stream + events(finish("length"), usage(10, fields.length), "[DONE]") + "0\r\n\r\n"));
    }

    private static Conversations saying(String... texts) {
        return Dataset.conversations(
                Dataset.of(Stream.of(texts).map(text -> Request.ofText(text, 8)).toList()), texts.length);
    }

    private static Object body(Call call) {
        return Uncheck.get(() -> Json.parse(call.body()));
    }

    private static List<String> history(Call call) {
        return Json.listAt(body(call), "messages").stream()
                .map(each -> Json.at(each, "role") + ": " + Json.at(each, "content"))
                .toList();
    }

    private static Simulator quick() {
        return Simulator.create().fixedTiming(ofMillis(1), Duration.ZERO).prefixCaching(true);
    }

    private static RunResult run(Simulator simulator, Workload workload) {
        try (RunningServer server = simulator.start()) {
            return server.run(workload);
        }
    }

    private static double score(RunResult result, Metric metric) {
        return result.scores().get(metric).orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theLiveReplyComesBackExactlyAndWithoutItsReasoning(boolean keepsDetails) throws IOException {
        try (ScriptedServer server = answering(
                "\"reasoning\":\"hm\"",
                "\"reasoning\":\"hmm\"",
                "\"reasoning\":\"so\"",
                "\"content\":\"a \\\"b\\\"\"",
                "\"content\":\"\\n\\\\é\"",
                "\"content\":\"\\ud83d\\ude00\"",
                "\"content\":\" 语\"")) {
            LoadTest test = LoadTest.of(
                    server.endpoint(),
                    Workload.of(saying("one", "two", "three")).requests(1));
            RunResult result = (keepsDetails ? test.keepDetails() : test).run();

            String reply = "assistant: a \"b\"\n\\é😀 语";
            assertThat(history(server.completionCalls().get(2)))
                    .containsExactly("user: one", reply, "user: two", reply, "user: three");
            assertThat(server.completionCalls().get(1).body()).contains("\\n\\\\é\\ud83d\\ude00 语");
            assertThat(result.requests())
                    .extracting(request -> request.turn().orElseThrow())
                    .containsExactly(1, 2, 3);
            assertThat(result.requests().get(0).text())
                    .isEqualTo(keepsDetails ? Optional.of("hmhmmsoa \"b\"\n\\é😀 语") : Optional.empty());
        }
    }

    @Test
    void aWholeReplyIsFedBackToo() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(
                call -> call.reply(
                        200,
                        "{\"choices\":[{\"message\":{\"reasoning_content\":\"hm\",\"content\":\"yes\"},\"finish_reason\":\"stop\"}]}"))) {
            server.run(Workload.of(saying("one", "two")).requests(1).streaming(false));

            assertThat(history(server.completionCalls().get(1)))
                    .containsExactly("user: one", "assistant: yes", "user: two");
        }
    }

    @Test
    void toolCallsAreJoinedByIndexAndAnsweredByTheirIds() throws IOException {
        String part = "\"tool_calls\":[{\"index\":%d,\"function\":{\"arguments\":\"%s\"}}]";
        String start =
                "\"tool_calls\":[{\"index\":%d,\"id\":\"%s\",\"type\":\"function\",\"function\":{\"name\":\"%s\",\"arguments\":\"\"}}]";
        try (ScriptedServer server = answering(
                start.formatted(0, "c1", "find"),
                start.formatted(1, "c2", "read"),
                part.formatted(0, "{\\\"q\\\""),
                part.formatted(0, ":"),
                part.formatted(0, "1"),
                part.formatted(0, "2"),
                part.formatted(1, "{\\\"cut"),
                part.formatted(0, "}"))) {
            server.run(Workload.of(saying("one", "two")).requests(1));
            server.run(Workload.of(saying("one", "two").toolResult("42")).requests(1));

            Object messages = Json.at(body(server.completionCalls().get(1)), "messages");
            assertThat(Json.toText(Json.at(messages, 1, "tool_calls")))
                    .isEqualTo(
                            "[{\"id\":\"c1\",\"type\":\"function\",\"function\":{\"name\":\"find\",\"arguments\":\"{\\\"q\\\":12}\"}},"
                                    + "{\"id\":\"c2\",\"type\":\"function\",\"function\":{\"name\":\"read\",\"arguments\":\"{}\"}}]");
            assertThat(List.of(Json.at(messages, 2, "tool_call_id"), Json.at(messages, 3, "tool_call_id")))
                    .containsExactly("c1", "c2");
            assertThat(history(server.completionCalls().get(1))).endsWith("tool: two", "tool: ok");
            assertThat(history(server.completionCalls().get(3))).endsWith("tool: 42", "tool: 42");
        }
    }

    @Test
    void aConversationKeepsItsSlotWhileItThinksAndSendsItsOwnId() throws IOException {
        try (ScriptedServer server = answering("\"content\":\"x\"")) {
            Workload load = Workload.of(saying("one", "two", "three").thinkTime(ofMillis(30)))
                    .requests(3)
                    .maxConcurrency(1);
            RunResult result = server.run(load);
            server.run(load.requests(1).sessionHeader("X-Affinity"));

            List<String> ids = server.completionCalls().subList(0, 9).stream()
                    .map(call -> call.headers().get("x-session-id"))
                    .toList();
            assertThat(ids.stream().distinct()).hasSize(3);
            assertThat(ids)
                    .isEqualTo(ids.stream()
                            .distinct()
                            .flatMap(id -> Stream.of(id, id, id))
                            .toList());
            assertThat(server.completionCalls().get(9).headers())
                    .containsKey("x-affinity")
                    .doesNotContainKey("x-session-id");
            RequestResult second = result.requests().get(1);
            assertThat(second.sentAt().minus(second.sendDelay().orElseThrow()))
                    .isEqualTo(result.requests().get(0).endedAt().plusMillis(30));
            assertThat(result.conversationTime().min()).isGreaterThan(ofMillis(60));
            assertThat(result.achievedRate()).isEmpty();
        }
    }

    @Test
    void theCapHoldsAcrossEventLoops() {
        try (RunningServer server = quick().start()) {
            Conversations talks = Dataset.conversations(Dataset.random(8, 2))
                    .turns(Distribution.uniform(1, 5))
                    .thinkTimeMillis(Distribution.exponential(2));
            RunResult result = server.loadTest(Workload.of(talks).requests(200).maxConcurrency(7))
                    .eventLoops(3)
                    .run();

            assertThat(result.conversationTime().count()).isEqualTo(200);
            assertThat(result.toString()).containsPattern("Peak concurrent conversations: +7 ");
            assertThat(result.turn(1).successful()).isEqualTo(200);
            assertThat(result.turn(5).successful()).isBetween(20, 60);
            assertThat(result.turn(6).requests()).isEmpty();
        }
    }

    @Test
    void aRateStartsConversationsAndADurationCutsThemOff() {
        RunResult result = run(
                quick(),
                Workload.of(Dataset.conversations(Dataset.random(8, 2), 2).thinkTime(Duration.ofHours(1)))
                        .rate(Rate.constant(10))
                        .duration(ofMillis(400)));

        assertThat(result.isComplete()).isTrue();
        assertThat(result.failed()).isZero();
        assertThat(score(result, Metric.UNSENT_TURNS))
                .isEqualTo(result.successful())
                .isBetween(1.0, 4.0);
    }

    @Test
    void aFailedTurnEndsItsConversationAndTheRestAreNotFailures() {
        RunResult result = run(
                quick().fault(Fault.httpStatus(500).every(6)),
                Workload.of(Dataset.conversations(Dataset.random(8, 2), 4))
                        .requests(2)
                        .maxConcurrency(1));

        assertThat(List.of(result.successful(), result.failed())).containsExactly(5, 1);
        assertThat(score(result, Metric.UNSENT_TURNS)).isEqualTo(2);
        assertThat(result.conversationTime().count()).isEqualTo(1);
    }

    @Test
    void anOverflowFailsByItsOwnKindUnlessAPolicyAvoidsIt() {
        Conversations talks = Dataset.conversations(Dataset.random(100, 20), 6).systemPrompt(50);
        Function<Conversations, RunResult> run =
                each -> run(quick().maxModelLen(450), Workload.of(each).requests(1));
        Function<RunResult, List<Integer>> inputs = result -> result.requests().stream()
                .map(request -> request.inputTokens().orElseThrow())
                .toList();

        assertThat(run.apply(talks).failures()).isEqualTo(Map.of(FailureKind.CONTEXT_OVERFLOW, 1));
        RunResult stopped = run.apply(talks.stopAtOverflow());
        assertThat(inputs.apply(stopped)).containsExactly(150, 270, 390);
        assertThat(stopped.toString()).contains("1 conversation stopped early");
        RunResult shortened = run.apply(talks.dropOldestAtOverflow());
        assertThat(inputs.apply(shortened)).containsExactly(150, 270, 390, 390, 390, 390);
        assertThat(stopped.failed() + shortened.failed()).isZero();
        assertThatThrownBy(() -> run(quick(), Workload.of(talks.stopAtOverflow())))
                .hasMessageContaining("--max-model-len");
    }

    @Test
    void theHitRateStandsBesideTheIdealAndFallsWhenTheCacheIsTooSmall() {
        Workload load = Workload.of(
                        Dataset.conversations(Dataset.random(160, 32), 3).thinkTime(ofMillis(200)))
                .requests(20);
        try (RunningServer roomy = quick().start()) {
            for (RunResult result : List.of(roomy.run(load), roomy.run(load))) {
                // The turns have 160, 352 and 544 tokens, of which 0, 192 and 384 came before.
                assertThat(score(result, Metric.IDEAL_CACHE_HIT_RATE)).isEqualTo(576 / 1056.0);
                assertThat(score(result, Metric.CACHE_HIT_RATE)).isEqualTo(576 / 1056.0);
                assertThat(score(result, Metric.PREFIX_CACHE_HIT_RATE)).isEqualTo(576 / 1056.0);
                assertThat(score(result, Metric.CACHE_HIT_RATE.ofTurn(1))).isZero();
                assertThat(result.has(Finding.Kind.PREFIX_CACHE)).isFalse();
            }
        }
        assertThat(score(run(quick().kvCacheTokens(640), load), Metric.CACHE_HIT_RATE))
                .isLessThan(0.2);
    }

    @Test
    void promptsThatAnEarlierRunCachedAreAWarning() {
        try (RunningServer server = quick().start()) {
            LoadTest test = LoadTest.of(
                    server.endpoint(),
                    Workload.of(Dataset.conversations(Dataset.random(1000, 4), 2))
                            .requests(2)
                            .seed(0));
            test.run();

            assertThat(test.run().findings())
                    .anyMatch(finding -> finding.isWarning() && finding.kind().equals(Finding.Kind.PREFIX_CACHE));
        }
    }

    @Test
    void withoutHistoryEachTurnSharesOnlyItsStart() {
        RunResult result = run(
                quick(),
                Workload.of(Dataset.conversations(Dataset.random(160, 4), 2).withoutHistory(0.2, 0.3))
                        .requests(2)
                        .maxConcurrency(1));

        assertThat(result.requests())
                .extracting(
                        request -> request.inputTokens().orElseThrow(),
                        request -> request.cachedTokens().orElseThrow())
                .containsExactly(tuple(160, 0), tuple(160, 80), tuple(160, 32), tuple(160, 80));
        assertThat(score(result, Metric.IDEAL_CACHE_HIT_RATE)).isEqualTo(192 / 640.0);
    }

    @Test
    void aShareGptFileKeepsEveryTurnAndItsSystemMessage() throws IOException {
        Conversations talks = Dataset.conversations(Dataset.shareGpt(Files.writeString(folder.resolve("a.json"), """
                [{"conversations": [{"from": "system", "value": "Be brief."}, {"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello there."},
                  {"from": "human", "value": "Why?"}]},
                 {"conversations": [{"from": "human", "value": "Alone"}]}]"""))
                        .inFileOrder())
                .minTurns(2);
        try (ScriptedServer server = answering("\"content\":\"live\"")) {
            RunResult result = server.run(Workload.of(talks).requests(2).withoutRepeats());
            server.run(Workload.of(talks.recordedReplies()).requests(1));

            List<Call> calls = server.completionCalls();
            assertThat(history(calls.get(1)))
                    .containsExactly("system: Be brief.", "user: Hi", "assistant: live", "user: Why?");
            assertThat(history(calls.get(3)))
                    .containsExactly("system: Be brief.", "user: Hi", "assistant: Hello there.", "user: Why?");
            assertThat(Json.at(body(calls.get(0)), "max_completion_tokens")).isEqualTo(3);
            assertThat(result.toString())
                    .contains("1 conversation of fewer than 2 turns", "ran out after 1 of 2 conversations");
        }
    }

    @Test
    void aRecordedToolResultStaysOneOnlyBesideItsRecordedCall() throws IOException {
        Conversations talks = Dataset.conversations(Dataset.jsonl(Files.writeString(folder.resolve("a.jsonl"), """
                {"id": 7, "tools": [{"type": "function"}], "messages": [{"role": "user", "content": [{"type": "text", "text": "Go"}]},
                 {"role": "assistant", "content": null, "tool_calls": [{"id": "r1"}]}, {"role": "tool", "tool_call_id": "r1", "content": "done"}]}""")));
        try (ScriptedServer server = answering("\"content\":\"live\"")) {
            server.run(Workload.of(talks).requests(1));
            server.run(Workload.of(talks.recordedReplies()).requests(1));

            assertThat(history(server.completionCalls().get(1))).endsWith("assistant: live", "user: done");
            assertThat(server.completionCalls().get(3).body())
                    .contains(
                            "\"tools\":[{",
                            "\"tool_calls\":[{\"id\":\"r1\"}]",
                            "{\"role\":\"tool\",\"tool_call_id\":\"r1\",\"content\":\"done\"}")
                    .doesNotContain("\"id\":7");
        }
    }

    @Test
    void eachPartOfAMixHasItsOwnCapAndFiguresAndTheyAreStored() throws IOException {
        Workload mix = Workload.mix()
                .add(
                        "chat",
                        Workload.of(Dataset.conversations(Dataset.random(16, 4), 2))
                                .requests(6)
                                .maxConcurrency(2))
                .add("batch", Workload.of(Dataset.random(100, 10)).requests(9).maxConcurrency(3))
                .build()
                .warmups(1);
        run(Simulator.create().fixedTiming(ofMillis(20), ofMillis(1)), mix).save(folder.resolve("mix.json"));
        RunResult result = RunResult.load(folder.resolve("mix.json"));

        assertThat(result.parts()).containsExactly("batch", "chat");
        assertThat(result.parts())
                .map(result::part)
                .extracting(
                        RunResult::successful,
                        RunResult::outputTokens,
                        RunResult::peakConcurrency,
                        part -> part.itl().count())
                .containsExactly(tuple(9, 90L, 3, 81L), tuple(12, 48L, 2, 36L));
        assertThat(result.itl().count()).isEqualTo(117);
        assertThat(score(result, Latency.TTFT.percentile(90).ofTurn(2).ofPart("chat")))
                .isEqualTo(result.part("chat").turn(2).ttft().percentile(90).toNanos() / 1e6);
        assertThat(result.scores().get(Metric.FAILURE_RATE.ofPart("other"))).isEmpty();
        assertThatThrownBy(() -> result.part("other")).hasMessageContaining("[batch, chat]");
    }

    @Test
    void distributionsHaveTheMeanAndDeviationThatWereAskedFor() {
        UniformRandomProvider random = Seeds.generator(1);
        for (Distribution each : List.of(
                Distribution.normal(100, 20),
                Distribution.logNormal(100, 20),
                Distribution.uniform(100 - 34.64, 100 + 34.64))) {
            double[] draws = IntStream.range(0, 40_000)
                    .mapToDouble(i -> Specs.of(each).draw(random))
                    .toArray();

            assertThat(Arrays.stream(draws).average().orElseThrow())
                    .as("%s", each)
                    .isCloseTo(100, within(0.5));
            assertThat(Math.sqrt(Arrays.stream(draws)
                            .map(draw -> Math.pow(draw - 100, 2))
                            .average()
                            .orElseThrow()))
                    .isCloseTo(20, within(0.5));
        }
    }
}

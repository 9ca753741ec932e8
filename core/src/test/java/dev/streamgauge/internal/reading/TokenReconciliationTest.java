package dev.streamgauge.internal.reading;

import static dev.streamgauge.internal.reading.Replay.delta;
import static dev.streamgauge.internal.reading.Replay.finish;
import static dev.streamgauge.internal.reading.Replay.usage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.protocol.AssistantReply;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.Failure;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.TimelineSecond;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A time per token divides only by tokens that were seen being made. In every reply here a token takes 20 ms. */
class TokenReconciliationTest {

    private static final Finding.Kind HIDDEN = Finding.Kind.named("hidden-reasoning");
    private static final Finding.Kind UNRECONCILED = Finding.Kind.named("unreconciled-tokens");
    private static final String WORD = delta("\"content\":\" something\"");
    private static final String RESPONSES_WORD = "{\"type\":\"response.output_text.delta\",\"delta\":\" something\"}";
    private static final String MESSAGES_WORD =
            "{\"type\":\"content_block_delta\",\"delta\":{\"type\":\"text_delta\",\"text\":\" something\"}}";

    private static Replay stream(Protocol api) {
        return Replay.of(api, true, new LoopSamples()).bytes(0, Replay.HEAD);
    }

    private static Replay every20Millis(Replay reply, long fromMillis, int count, String event) {
        IntStream.range(0, count).forEach(token -> reply.at(fromMillis + 20L * token, event));
        return reply;
    }

    private static String usageWithReasoning(int output, int reasoning) {
        return "{\"choices\":[],\"usage\":{\"prompt_tokens\":5,\"completion_tokens\":" + output
                + ",\"completion_tokens_details\":{\"reasoning_tokens\":" + reasoning + "}}}";
    }

    private static String completed(String usage) {
        return "{\"type\":\"response.completed\",\"response\":{\"status\":\"completed\",\"usage\":{\"input_tokens\":5,"
                + usage + "}}}";
    }

    private static RequestRow stopMessage(Replay reply, String usage) {
        return reply.at(
                        5000,
                        "{\"type\":\"message_delta\",\"delta\":{\"stop_reason\":\"max_tokens\"},\"usage\":{" + usage
                                + "}}",
                        "{\"type\":\"message_stop\"}")
                .end(5000);
    }

    private static String messageOf(Replay reply, Finding.Kind kind) {
        return reply.result().findings().stream()
                .filter(finding -> finding.kind().equals(kind))
                .findFirst()
                .orElseThrow()
                .message();
    }

    @Test
    void reasoningThatIsCountedAndNotStreamedIsLeftOutOfTpot() {
        Replay reply = every20Millis(Replay.stream(), 2900, 10, WORD).at(3080, usageWithReasoning(55, 45));
        RequestRow row = reply.done(3080);
        assertThat(row.tpot()).hasValue(ofMillis(20));
        assertThat(row.ttft()).hasValue(ofMillis(2900));
        assertThat(row.outputTokens()).isEqualTo(55);
        assertThat(reply.result().has(HIDDEN)).isTrue();
        assertThat(reply.result().has(Finding.Kind.BUNDLED_EVENTS)).isFalse();
        assertThat(reply.result().timeline())
                .extracting(TimelineSecond::outputTokens)
                .containsExactly(15L, 15L, 20L, 5L);
    }

    @Test
    void emptyEventsDuringHiddenReasoningAreNoTokens() {
        Replay reply = Replay.stream().at(300, delta("\"content\":\"\"")).at(600, delta("\"content\":\"\""));
        RequestRow row = every20Millis(reply, 1000, 10, WORD)
                .at(1200, usageWithReasoning(55, 45))
                .done(1200);
        assertThat(row.tpot()).hasValue(ofMillis(20));
    }

    @Test
    void hiddenReasoningIsLeftOutOnResponses() {
        Replay reply = every20Millis(stream(Protocols.RESPONSES), 1000, 10, RESPONSES_WORD);
        reply.at(1200, completed("\"output_tokens\":55,\"output_tokens_details\":{\"reasoning_tokens\":45}"));
        assertThat(reply.end(1200).tpot()).hasValue(ofMillis(20));
    }

    @Test
    void hiddenReasoningIsLeftOutOnMessages() {
        Replay reply = every20Millis(stream(Protocols.MESSAGES), 1000, 10, MESSAGES_WORD);
        assertThat(stopMessage(reply, "\"output_tokens\":55,\"output_tokens_details\":{\"thinking_tokens\":45}")
                        .tpot())
                .hasValue(ofMillis(20));
    }

    @Test
    void afterASummaryOfReasoningOnlyTheAnswerIsTimed() {
        Replay reply = every20Millis(
                stream(Protocols.RESPONSES),
                700,
                5,
                "{\"type\":\"response.reasoning_summary_text.delta\",\"delta\":\"I am thinking it over\"}");
        every20Millis(reply, 1000, 10, RESPONSES_WORD)
                .at(1200, completed("\"output_tokens\":55,\"output_tokens_details\":{\"reasoning_tokens\":45}"));
        assertThat(reply.end(1200).tpot()).hasValue(ofMillis(20));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"role\":\"assistant\",\"content\":\"\",\"reasoning_details\":[{\"type\":\"reasoning.text\",\"text\":\"hm\"}]",
                "\"role\":\"assistant\",\"content\":\"\",\"thinking\":\"hm\"",
                "\"content\":[{\"type\":\"thinking\",\"thinking\":[{\"type\":\"text\",\"text\":\"hm\"}]}]"
            })
    void reasoningInAGatewaysOwnFieldIsTimedAsReasoning(String fields) {
        Replay reply = every20Millis(Replay.stream(), 100, 45, delta(fields));
        RequestRow row = every20Millis(reply, 1000, 10, WORD)
                .at(1200, usageWithReasoning(55, 45))
                .done(1200);
        assertThat(row.ttft()).hasValue(ofMillis(100));
        assertThat(row.timeToFirstAnswer()).hasValue(ofMillis(1000));
        assertThat(row.tpot()).hasValue(ofMillis(20));
        assertThat(reply.result().has(HIDDEN)).isFalse();
    }

    @Test
    void aFieldThatIsNotKnownGivesNoTpotAndIsNamed() {
        Replay reply = every20Millis(
                Replay.stream(),
                100,
                45,
                delta("\"role\":\"assistant\",\"content\":\"\",\"musing\":{\"words\":\"h\"}"));
        RequestRow row =
                every20Millis(reply, 1000, 10, WORD).at(1200, usage(5, 55)).done(1200);
        assertThat(row.tpot()).isEmpty();
        assertThat(messageOf(reply, UNRECONCILED)).contains("\"musing\"");
        assertThat(reply.result().has(Finding.Kind.BUNDLED_EVENTS)).isFalse();
    }

    @Test
    void aKindOfDeltaThatIsNotKnownIsNamedOnResponses() {
        Replay reply = every20Millis(
                stream(Protocols.RESPONSES), 100, 45, "{\"type\":\"response.musing.delta\",\"delta\":\"hm\"}");
        every20Millis(reply, 1000, 10, RESPONSES_WORD).at(1200, completed("\"output_tokens\":55"));
        assertThat(reply.end(1200).tpot()).isEmpty();
        assertThat(messageOf(reply, UNRECONCILED)).contains("response.musing.delta");
    }

    @Test
    void aFieldThatIsNotKnownIsNamedOnOllama() {
        Replay reply = stream(Protocols.OLLAMA);
        IntStream.range(0, 55)
                .forEach(token -> reply.bytes(
                        100 + 20L * token,
                        Replay.chunk(
                                "{\"message\":{\"" + (token < 45 ? "musing" : "content") + "\":\" something\"}}\n")));
        reply.bytes(1200, Replay.chunk("{\"done\":true,\"done_reason\":\"length\",\"eval_count\":55}\n"));
        assertThat(reply.end(1200).tpot()).isEmpty();
        assertThat(messageOf(reply, UNRECONCILED)).contains("\"musing\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{\"type\":\"redacted_thinking\",\"data\":\"x\"}", "{\"type\":\"thinking\",\"thinking\":\"\"}"})
    void thinkingThatIsNeitherStreamedNorCountedGivesNoTpot(String block) {
        Replay reply =
                stream(Protocols.MESSAGES).at(50, "{\"type\":\"content_block_start\",\"content_block\":" + block + "}");
        assertThat(stopMessage(every20Millis(reply, 1000, 10, MESSAGES_WORD), "\"output_tokens\":55")
                        .tpot())
                .isEmpty();
        assertThat(reply.result().has(UNRECONCILED)).isTrue();
    }

    @Test
    void aTextTooShortForItsTokensGivesNoTpot() {
        Replay reply = every20Millis(Replay.stream(), 1000, 10, delta("\"content\":\" a\""))
                .at(1200, usage(5, 55));
        assertThat(reply.done(1200).tpot()).isEmpty();
        assertThat(reply.result().goodput(Goodput.limits().tpot(ofMillis(19)))).isZero();
        assertThat(reply.result().goodput(Goodput.limits().tpot(ofMillis(20)))).isPositive();
    }

    @Test
    void aUsageThatLeavesOutStreamedReasoningGivesNoTpot() {
        Replay reply = every20Millis(Replay.stream(), 100, 45, delta("\"reasoning\":\"hm\""));
        assertThat(every20Millis(reply, 1000, 10, WORD)
                        .at(1200, usage(5, 10))
                        .done(1200)
                        .tpot())
                .isEmpty();
    }

    @Test
    void aReplyInOneEventHasNoTpot() {
        assertThat(Replay.stream()
                        .at(100, delta("\"content\":\"a b c d e f g h\""), usage(5, 8))
                        .done(100)
                        .tpot())
                .isEmpty();
    }

    @Test
    void aShortToolCallWhoseStartWasHeldBackHasNoTpot() {
        Replay reply = every20Millis(
                Replay.stream(), 340, 8, delta("\"tool_calls\":[{\"index\":0,\"function\":{\"arguments\":\"a\"}}]"));
        assertThat(reply.at(500, finish("tool_calls"), usage(5, 20)).done(500).tpot())
                .isEmpty();
    }

    @Test
    void theEndOfSequenceTokenIsNotTimed() {
        RequestRow row = every20Millis(Replay.stream(), 100, 3, WORD)
                .at(160, finish("stop"), usage(5, 4))
                .done(160);
        assertThat(row.tpot()).hasValue(ofMillis(20));
    }

    private static String choice(int index, String text, String finishReason) {
        return "{\"index\":" + index + ",\"delta\":{\"content\":\"" + text + "\"},\"finish_reason\":" + finishReason
                + "}";
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachOfSeveralChoicesIsTimedByItself(boolean shareAnEvent) {
        Replay reply = Replay.raw().askingFor(4);
        AssistantReply answer = reply.keepingAnswer();
        reply.bytes(0, Replay.HEAD);
        for (int token = 0; token < 10; token++) {
            String reason = token == 9 ? "\"length\"" : "null";
            List<String> choices = IntStream.range(0, 4)
                    .mapToObj(index -> choice(index, "" + index, reason))
                    .toList();
            for (String held : shareAnEvent ? List.of(String.join(",", choices)) : choices) {
                reply.at(100 + 20L * token, "{\"choices\":[" + held + "]}");
            }
        }
        assertThat(reply.at(300, usage(5, 40)).done(300).tpot()).hasValue(ofMillis(20));
        assertThat(reply.itl().count()).isEqualTo(36);
        assertThat(reply.itl().mean()).isEqualTo(ofMillis(20));
        assertThat(new String(answer.escapedText(), UTF_8)).isEqualTo("0".repeat(10));
    }

    @Test
    void aStreamThatEndsBeforeEveryChoiceHasIsCutShort() {
        Replay reply = Replay.stream()
                .askingFor(2)
                .at(10, "{\"choices\":[" + choice(0, "a", "\"stop\"") + "," + choice(1, "b", "null") + "]}");
        assertThat(reply.end(20).failure().map(Failure::kind)).hasValue(FailureKind.TRUNCATED);
    }

    @ParameterizedTest
    @CsvSource({"40, 0, 0, 0, 40", "40, 60, 0, 0, 100", "40, 60, 0, 60, 100", "100, 0, 0, 100, 100"})
    void aZeroDoesNotReplaceTheInputCountOnMessages(
            int input, int cached, int laterInput, int laterCached, int expected) {
        String counts = "\"input_tokens\":%d,\"cache_read_input_tokens\":%d";
        Replay reply = stream(Protocols.MESSAGES)
                .at(
                        5,
                        "{\"type\":\"message_start\",\"message\":{\"usage\":{" + counts.formatted(input, cached)
                                + "}}}");
        RequestRow row = stopMessage(
                reply.at(10, MESSAGES_WORD), counts.formatted(laterInput, laterCached) + ",\"output_tokens\":1");
        assertThat(row.inputTokens()).hasValue(expected);
    }

    @Test
    void aClosingUsageOfZerosDoesNotReplaceTheCounts() {
        RequestRow row =
                Replay.stream().at(10, WORD, WORD, usage(40, 2), usage(0, 0)).done(10);
        assertThat(row.inputTokens()).hasValue(40);
        assertThat(row.isEstimated()).isFalse();
    }

    @Test
    void successesWithNoTokenEventAreAFinding() {
        LoopSamples tally = new LoopSamples();
        every20Millis(new Replay(false, tally).bytes(0, Replay.HEAD), 100, 5, WORD)
                .at(200, usage(5, 5))
                .done(200);
        Replay silent = new Replay(false, tally).bytes(0, Replay.HEAD).at(900, finish("length"), usage(5, 5));
        silent.done(900);
        assertThat(messageOf(silent, Finding.Kind.named("no-token-events"))).startsWith("1 of 2 replies");
    }

    @ParameterizedTest
    @ValueSource(strings = {"call-", ""})
    void wholeToolCallsWithOneIndexStayApart(String idPrefix) {
        Replay reply = Replay.raw();
        AssistantReply answer = reply.keepingAnswer();
        reply.bytes(0, Replay.HEAD);
        for (String name : List.of("weather", "time")) {
            reply.at(
                    10,
                    delta(
                            "\"tool_calls\":[{\"index\":0,\"id\":\"%s\",\"function\":{\"name\":\"%s\",\"arguments\":\"{\\\"a\\\":1}\"}}]"
                                    .formatted(idPrefix.isEmpty() ? "" : idPrefix + name, name)));
        }
        reply.done(20);
        assertThat(answer.toolCalls(1))
                .extracting(call -> call.get("function"))
                .containsExactly(
                        Map.of("name", "weather", "arguments", "{\"a\":1}"),
                        Map.of("name", "time", "arguments", "{\"a\":1}"));
    }

    @Test
    void aRunningUsageThatBeginsHighShowsHiddenReasoning() {
        Replay reply = Replay.stream();
        IntStream.range(0, 10)
                .forEach(token -> reply.at(
                        1000 + 20L * token,
                        "{\"choices\":[{\"delta\":{\"content\":\" something\"}}],\"usage\":{\"prompt_tokens\":5,\"completion_tokens\":"
                                + (21 + token) + "}}"));

        assertThat(reply.done(1200).tpot()).hasValue(ofMillis(20));
    }

    @Test
    void reasoningThatIsAnnouncedAndCountedAsZeroGivesNoTpot() {
        Replay reply = stream(Protocols.RESPONSES)
                .at(100, "{\"type\":\"response.output_item.added\",\"item\":{\"type\":\"reasoning\"}}");
        every20Millis(reply, 1000, 10, RESPONSES_WORD)
                .at(1200, completed("\"output_tokens\":30,\"output_tokens_details\":{\"reasoning_tokens\":0}"));

        assertThat(reply.end(1200).tpot()).isEmpty();
    }

    @Test
    void hiddenReasoningInTheMiddleOfAnAnswerGivesNoTpot() {
        Replay reply = every20Millis(every20Millis(Replay.stream(), 100, 10, WORD), 1200, 10, WORD);

        assertThat(reply.at(1400, usageWithReasoning(65, 45)).done(1400).tpot()).isEmpty();
    }

    @Test
    void anEmptyEventAtOnceIsNoFirstTokenThoughEventsCarrySeveral() {
        Replay reply = every20Millis(Replay.stream().at(1, delta("\"content\":\"\"")), 130, 10, WORD);

        assertThat(reply.at(400, Replay.usage(5, 20)).done(400).ttft()).hasValue(ofMillis(130));
    }

    @Test
    void aReplyInOneEventMeetsALimitOnTpotOnlyIfItSurelyDid() {
        RequestRow row = Replay.stream().at(400, WORD, Replay.usage(5, 20)).done(400);

        assertThat(Goodput.limits().tpot(ofMillis(19)).isMetBy(row)).isFalse();
        assertThat(Goodput.limits().tpot(ofMillis(20)).isMetBy(row)).isTrue();
    }
}

package dev.streamgauge.internal.reading;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.protocol.AssistantReply;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.FailureKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The replies of the APIs that are not OpenAI's completions, in the shapes that their servers give them. */
class OtherRepliesTest {
    private static String delta(String kind, String text, int number) {
        return "{\"delta\":\"%s\",\"output_index\":0,\"sequence_number\":%d,\"type\":\"response.%s.delta\"}"
                .formatted(text, number, kind);
    }

    private static String block(String field, String text) {
        return "{\"type\":\"content_block_delta\",\"index\":1,\"delta\":{\"type\":\"a_delta\",\"%s\":\"%s\"}}"
                .formatted(field, text);
    }

    private static String line(String field, String text) {
        return "{\"created_at\":\"%s\",\"message\":{\"role\":\"assistant\",\"%s\":\"%s\"},\"done\":false}\n"
                .formatted(text.hashCode(), field, text);
    }

    private static final String CREATED =
            "{\"type\":\"response.created\",\"response\":{\"status\":\"in_progress\",\"error\":null,\"usage\":null}}";
    private static final String INCOMPLETE = """
            {"response":{"incomplete_details":{"reason":"max_output_tokens"},"output":[{"content":[{"text":"bc"}]}],"status":"incomplete",\
            "usage":{"input_tokens":32,"input_tokens_details":{"cached_tokens":16},"output_tokens":3}},"type":"response.incomplete"}""";
    private static final String STARTED = """
            {"type":"message_start","message":{"content":[],"usage":{"input_tokens":1,"cache_read_input_tokens":16,"cache_creation_input_tokens":15,"output_tokens":1}}}""";
    private static final String STOPPING =
            "{\"type\":\"message_delta\",\"delta\":{\"stop_reason\":\"max_tokens\"},\"usage\":{\"output_tokens\":3}}";
    private static final String STOPPED = "{\"type\":\"message_stop\"}";
    private static final String LAST_LINE = """
            {"message":{"content":""},"done":true,"done_reason":"length","prompt_eval_count":32,"prompt_eval_cached_count":16,"eval_count":3}
            """;

    /** A whole reply in each API: an opener, one token of reasoning and two of text, and its end. */
    static final Map<Protocol, List<String>> STREAMS = Map.of(
            Protocols.RESPONSES,
                    framed(
                            CREATED,
                            delta("reasoning_text", "a", 1),
                            delta("output_text", "b", 2),
                            delta("output_text", "c", 3),
                            INCOMPLETE),
            Protocols.MESSAGES,
                    Copies.plus(
                            framed(STARTED, block("thinking", "a"), block("text", "b"), block("text", "c")),
                            String.join("", framed(STOPPING, STOPPED))),
            Protocols.OLLAMA,
                    List.of(
                            line("content", ""),
                            line("thinking", "a"),
                            line("content", "b"),
                            line("content", "c"),
                            LAST_LINE));

    private static List<String> framed(String... events) {
        return Stream.of(events)
                .map(event -> "event: any\ndata: " + event + "\n\n")
                .toList();
    }

    private static Replay replay(String api) {
        return Replay.of(Protocols.find(api).orElseThrow(), true, new LoopSamples());
    }

    private static RequestRow play(Replay replay, List<String> writes) {
        replay.bytes(0, Replay.HEAD);
        for (int i = 0; i < writes.size(); i++) {
            replay.bytes(10L * (i + 1), Replay.chunk(writes.get(i)));
        }
        return replay.end(10L * writes.size());
    }

    private static List<String> stream(String api) {
        return STREAMS.get(Protocols.find(api).orElseThrow());
    }

    @ParameterizedTest
    @ValueSource(strings = {"responses", "messages", "ollama"})
    void onlyDeltasAreTokensAndCachedOnesCountAsInput(String api) {
        Replay replay = replay(api);
        AssistantReply answer = replay.keepingAnswer();
        RequestRow row = play(replay, stream(api));

        assertThat(row.failure).isNull();
        assertThat(row.endedAtLimit()).isTrue();
        assertThat(List.of(row.timeToFirstEvent(), row.ttft(), row.timeToFirstAnswer(), row.e2el()))
                .extracting(time -> time.orElseThrow().toMillis())
                .containsExactly(10L, 20L, 30L, 40L);
        assertThat(List.of(row.reportedInputTokens, row.cachedTokens, row.outputTokens, row.tokenEvents))
                .containsExactly(32, 16, 3, 3);
        assertThat(row.text).isEqualTo("abc");
        assertThat(answer.escapedText()).asString().isEqualTo("bc");
    }

    @ParameterizedTest
    @ValueSource(strings = {"responses", "messages", "ollama"})
    void aStreamWithoutItsClosingEventIsTruncated(String api) {
        assertThat(play(replay(api), stream(api).subList(0, 4)).failure.kind()).isEqualTo(FailureKind.TRUNCATED);
    }

    @Test
    void aStopReasonDoesNotStandInForTheClosingEvent() {
        assertThat(play(replay("messages"), framed(STARTED, block("text", "a"), STOPPING))
                        .failure
                        .kind())
                .isEqualTo(FailureKind.TRUNCATED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            responses | {"type":"response.failed","response":{"status":"failed","error":{"message":"it broke"}}}
            responses | {"type":"error","message":"it broke"}
            messages  | {"type":"error","error":{"type":"api_error","message":"it broke"}}
            ollama    | {"error":"it broke"}
            """)
    void anErrorBeforeTheClosingEventIsAFailure(String api, String error) {
        List<String> writes = new ArrayList<>(stream(api));
        writes.add(4, api.equals("ollama") ? error + "\n" : framed(error).get(0));

        assertThat(play(replay(api), writes).failure).isEqualTo(new FailureRow(FailureKind.SERVER_ERROR, "it broke"));
    }

    @Test
    void laterCountsOfTheInputWin() {
        String restated = STOPPING.replace(
                "\"output_tokens\"", "\"input_tokens\":4,\"cache_creation_input_tokens\":0,\"output_tokens\"");

        assertThat(play(replay("messages"), framed(STARTED, block("text", "a"), restated, STOPPED)).reportedInputTokens)
                .isEqualTo(20);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            responses | {"output":[{"content":[{"text":"a"}],"type":"reasoning"},{"content":[{"text":"b"}],"type":"message"},{"type":"function_call","call_id":"c1","name":"f","arguments":"{\\"x\\":1}"}],"status":"completed","usage":{"input_tokens":5,"output_tokens":2}}
            messages  | {"type":"message","content":[{"type":"thinking","thinking":"a"},{"type":"text","text":"b"},{"type":"tool_use","id":"c1","name":"f","input":{"x":1}}],"stop_reason":"tool_use","usage":{"input_tokens":5,"output_tokens":2}}
            ollama    | {"message":{"thinking":"a","content":"b","tool_calls":[{"id":"c1","function":{"name":"f","arguments":{"x":1}}}]},"done":true,"prompt_eval_count":5,"eval_count":2}
            """)
    void aWholeReplyHasNoTtft(String api, String json) {
        Replay replay = replay(api);
        AssistantReply answer = replay.keepingAnswer();
        RequestRow row = play(replay, List.of(json));

        assertThat(row.failure).isNull();
        assertThat(row.ttft()).isEmpty();
        assertThat(List.of(row.reportedInputTokens, row.outputTokens)).containsExactly(5, 2);
        assertThat(answer.escapedText()).asString().isEqualTo("b");
        assertIsTheCall(answer);
    }

    private static void assertIsTheCall(AssistantReply answer) {
        assertThat(Json.toText(answer.toolCalls(1)))
                .isEqualTo(
                        "[{\"id\":\"c1\",\"type\":\"function\",\"function\":{\"name\":\"f\",\"arguments\":\"{\\\"x\\\":1}\"}}]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"responses", "messages"})
    void theArgumentsOfAToolCallAreTokensAndItsOpenerIsNot(String api) {
        List<String> parts = List.of("{", "\\\"x\\\"", ":1}");
        List<String> writes = api.equals("responses")
                ? Copies.joined(
                        framed(
                                "{\"type\":\"response.output_item.added\",\"output_index\":0,\"item\":{\"type\":\"function_call\",\"call_id\":\"c1\",\"name\":\"f\"}}"),
                        framed(parts.stream()
                                .map(part -> delta("function_call_arguments", part, 1))
                                .toArray(String[]::new)),
                        framed(INCOMPLETE))
                : Copies.joined(
                        framed(
                                "{\"type\":\"content_block_start\",\"index\":1,\"content_block\":{\"type\":\"tool_use\",\"id\":\"c1\",\"name\":\"f\",\"input\":{}}}"),
                        framed(parts.stream()
                                .map(part -> block("partial_json", part))
                                .toArray(String[]::new)),
                        framed(STOPPING, STOPPED));
        Replay replay = replay(api);
        AssistantReply answer = replay.keepingAnswer();
        RequestRow row = play(replay, writes);

        assertThat(row.ttft()).contains(ofMillis(20));
        assertThat(row.tokenEvents).isEqualTo(3);
        assertThat(answer.escapedText()).isEmpty();
        assertIsTheCall(answer);
    }

    @ParameterizedTest
    @ValueSource(strings = {"responses", "messages", "ollama"})
    void aLongStreamStaysOnTheFastPath(String api) {
        List<String> writes = new ArrayList<>(stream(api));
        IntStream.range(0, 500)
                .forEach(i -> writes.add(
                        3,
                        api.equals("ollama")
                                ? line("content", "w" + i)
                                : framed(
                                                api.equals("messages")
                                                        ? block("text", "w" + i)
                                                        : delta("output_text", "w" + i, i))
                                        .get(0)));
        Replay replay = replay(api);

        assertThat(play(replay, writes).tokenEvents).isEqualTo(503);
        assertThat(replay.parsedEvents()).isLessThan(12);
    }

    @Test
    void damagedStreamsReadAlikeOnEveryPathAndHoweverTheyAreCut() {
        Random random = new Random(7);
        for (String seed : ReplyFuzzer.seeds()) {
            for (int round = 0; round < 150; round++) {
                byte[] input = seed.getBytes(UTF_8);
                input[1] = (byte) random.nextInt(40);
                input[2 + random.nextInt(input.length - 2)] = input[2 + random.nextInt(input.length - 2)];
                ReplyFuzzer.fuzzerTestOneInput(input);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            embeddings | {"data":[{"embedding":[1.5,[2]]},{"embedding":"AAAA"}],"usage":{"total_tokens":9,"prompt_tokens":7}} | | 7
            rerank     | {"usage":{"total_tokens":9},"results":[{"index":1,"document":{"text":"error"}}]}                  | | 9
            rerank     | [{"index":0,"score":1},{"index":1,"score":0}]                                                     | | -1
            embeddings | {"data":[{"embedding":[1]}]}     | truncated    | -1
            embeddings | {"data":[{"embedding":[1]},{"emb | truncated    | -1
            embeddings | {"data":[]}                      | empty        | -1
            embeddings | {"error":{"message":"no"}}       | server-error | -1
            embeddings | <html>                           | malformed    | -1
            """)
    void embeddingsAndScoresAreCounted(String api, String json, String failure, int inputTokens) {
        RequestRow row =
                play(replay(api), json.chars().mapToObj(Character::toString).toList());

        assertThat(row.failure().map(found -> found.kind().name())).isEqualTo(Optional.ofNullable(failure));
        assertThat(row.reportedInputTokens).isEqualTo(inputTokens);
        assertThat(row.estimated).isFalse();
    }

    @Test
    void aLargeReplyOfEmbeddingsIsNotHeld() {
        List<String> writes = new ArrayList<>(Collections.nCopies(200, "0.123456,".repeat(10_000)));
        writes.add(0, "{\"data\":[{},{\"embedding\":[");
        writes.add("1]}]}");

        assertThat(play(Replay.within(Protocols.EMBEDDINGS, new ReplyMemoryBudget(64 << 10)), writes).failure)
                .isNull();
    }

    @ParameterizedTest
    @CsvSource({"ollama, 16 MiB", "embeddings, 4 MiB"})
    void aValueWithoutEndIsRefused(String api, String limit) {
        List<String> writes = new ArrayList<>(Collections.nCopies(18, "x".repeat(1 << 20)));
        writes.add(0, "{\"data\":\"");

        assertThat(play(replay(api), writes).failure.message()).contains(limit);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            429 | retry-after: 7 | 7000
            503 | Retry-After: 0.5 | 500
            429 | retry-after: 1;retry-after-ms: 250 | 250
            429 | date: Thu, 01 Jan 2026 00:00:00 GMT;retry-after: Thu, 01 Jan 2026 00:00:30 GMT | 30000
            503 | retry-after: soon | -1
            """)
    void retryAfterIsKept(int status, String headers, int millis) {
        RequestRow row = Replay.raw()
                .bytes(
                        1,
                        "HTTP/1.1 " + status + " No\r\n" + headers.replace(";", "\r\n")
                                + "\r\ncontent-length: 0\r\n\r\n")
                .close(1);

        assertThat(List.of(row.throttled, row.retryAfterMillis)).containsExactly(1, millis);
    }
}

package dev.streamgauge.internal.reading;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.replies.CustomReplies;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.workload.Reply;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Replies in each shape that a custom API may have, fed to the reader at scripted times. */
class CustomRepliesTest {
    static final String PLAIN_HEAD =
            "HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\ntransfer-encoding: chunked\r\n\r\n";

    static Protocol protocol(Reply reply) {
        return Protocols.of(Specs.of(reply).settings().with(WorkloadSettings.API, "custom"));
    }

    /** Each chunk comes 10 ms after the one before it. The fast path and Jackson alone must agree. */
    private static RequestRow read(Reply reply, String... chunks) {
        List<RequestRow> rows = new ArrayList<>();
        for (boolean usesFastPath : List.of(true, false)) {
            Replay replay =
                    Replay.of(protocol(reply), usesFastPath, new LoopSamples()).bytes(0, PLAIN_HEAD);
            for (int i = 0; i < chunks.length; i++) {
                replay.bytes(10L * (i + 1), Replay.chunk(chunks[i]));
            }
            rows.add(replay.end(10L * (chunks.length + 1)));
        }
        assertThat(rows.get(0)).usingRecursiveComparison().isEqualTo(rows.get(1));
        return rows.get(0);
    }

    private static FailureKind kindOf(RequestRow row) {
        return row.failure().orElseThrow().kind();
    }

    @Test
    void springsEventsKeepTheirSpacesAndLineBreaks() {
        RequestRow row = read(
                Reply.sseText(),
                "data:Hello\n\n",
                "data: \"wide\"\n\n",
                "data: \n\n",
                "data:\ndata:\n\n",
                "data:wörld\n\n");

        assertThat(row.text).isEqualTo("Hello \"wide\" \nwörld");
        assertThat(row.outputTokens).isEqualTo(5);
        assertThat(row.isEstimated()).isTrue();
        assertThat(row.ttft()).contains(ofMillis(10));
        assertThat(row.tpot()).contains(ofMillis(10));
        assertThat(row.status()).hasValue(200);
    }

    @Test
    void aStatusInTheFieldOfTheTokensIsNotTimedAsOne() {
        String[] byField = {
            "data: {\"type\":\"status\",\"text\":\"searching\"}\n\n", "data: {\"type\":\"token\",\"text\":\"a\"}\n\n"
        };
        String[] byName = {
            "event: status\ndata: {\"text\":\"searching\"}\n\n", "event: token\ndata: {\"text\":\"a\"}\n\n"
        };

        assertThat(read(Reply.sseJson("/text"), byField).failure().orElseThrow().message())
                .contains("/type=status", "/type=token", "--reply-event");
        assertThat(read(Reply.sseJson("/text"), byName).failure().orElseThrow().message())
                .contains("status", "token", "--reply-event");
        assertThat(read(Reply.sseJson("/text").textEvent("/type=token"), byField)
                        .ttft())
                .contains(ofMillis(20));
        assertThat(read(Reply.sseJson("/text").textEvent("token"), byName).ttft())
                .contains(ofMillis(20));
    }

    @Test
    void anEventWhoseTypeIsErrorFailsTheReply() {
        RequestRow row = read(
                Reply.jsonLines("/text"),
                "{\"type\":\"token\",\"text\":\"a\"}\n",
                "{\"type\":\"error\",\"message\":\"the model failed\"}\n");

        assertThat(kindOf(row)).isEqualTo(FailureKind.SERVER_ERROR);
        assertThat(row.failure().orElseThrow().message()).isEqualTo("the model failed");
    }

    @Test
    void theEndToEndLatencyRunsToTheEndOfTheStream() {
        String[] events = {"data:a\n\n", "data:b\n\n", ": saving\n\n", "data:END\n\n"};

        RequestRow row = read(Reply.sseText().endMarker("END"), events);

        assertThat(row.e2el()).contains(ofMillis(40));
        assertThat(row.tpot()).contains(ofMillis(10));
        assertThat(read(Reply.sseText(), events).e2el()).contains(ofMillis(50));
    }

    @Test
    void theStandardsSpaceAfterTheColonIsNotText() {
        RequestRow row = read(
                Reply.sseText(),
                ": ping\n\n",
                "data: \n\n",
                "data: Hel\r\n\r\n",
                "data: lo\n\n",
                "data:  you\n\n",
                "data: [DONE]\n\n");

        assertThat(row.text).isEqualTo("Hello you");
        assertThat(row.tokenEvents).isEqualTo(3);
        assertThat(row.ttft()).contains(ofMillis(30));
    }

    @Test
    void eventsOfSeveralNamesAreRefusedUntilTheOneWithTextIsNamed() {
        String[] stream = {
            "event:status\ndata:searching\n\n", "event:token\ndata:a\n\n", "event:token\ndata:b\n\n", "event:done\n\n"
        };

        assertThat(read(Reply.sseText(), stream).failure.message())
                .contains("\"status\" and \"token\"", "--reply-event");
        RequestRow row = read(Reply.sseText().textEvent("token").endMarker("done"), stream);
        assertThat(row.text).isEqualTo("ab");
        assertThat(row.ttft()).contains(ofMillis(20));
        assertThat(row.timeToFirstEvent()).contains(ofMillis(10));
    }

    @Test
    void aStreamWithoutItsEndMarkerIsTruncated() {
        assertThat(kindOf(read(Reply.sseText().endMarker("[END]"), "data:a\n\n")))
                .isEqualTo(FailureKind.TRUNCATED);
        assertThat(kindOf(read(Reply.jsonLines("/t").endMarker("/done"), "{\"t\":\"a\",\"done\":false}\n")))
                .isEqualTo(FailureKind.TRUNCATED);
        assertThat(kindOf(read(Reply.text().endMarker("<END>"), "a", "b"))).isEqualTo(FailureKind.TRUNCATED);
        assertThat(read(Reply.text().endMarker("<END>"), "a", "b<END>\n").text).isEqualTo("ab");
    }

    @Test
    void aLostConnectionIsTruncatedWithoutAnEndMarker() {
        RequestRow row = Replay.of(protocol(Reply.sseText()), true, new LoopSamples())
                .bytes(0, PLAIN_HEAD + Replay.chunk("data:a\n\n"))
                .close(5);

        assertThat(kindOf(row)).isEqualTo(FailureKind.TRUNCATED);
    }

    @Test
    void jsonEventsGiveTheirTextAndCountsByPointer() {
        Reply reply = Reply.sseJson("/data")
                .textEvent("/type=token")
                .endMarker("/type=end")
                .errorField("/type=error")
                .inputTokensField("/usage/0")
                .outputTokensField("/usage/1");
        String token = "data: {\"data\":\"%s\",\"type\":\"token\"}\n\n";

        RequestRow row = read(
                reply,
                "data: {\"data\":\"Searching\",\"type\":\"status\"}\n\n",
                token.formatted("a"),
                token.formatted("b"),
                "data: {\"data\":\"Almost\",\"type\":\"status\"}\n\n",
                token.formatted("c"),
                "data: {\"type\":\"end\",\"usage\":[7,3]}\n\n");

        assertThat(row.text).isEqualTo("abc");
        assertThat(row.ttft()).contains(ofMillis(20));
        assertThat(List.of(row.reportedInputTokens, row.outputTokens)).containsExactly(7, 3);
        assertThat(row.isEstimated()).isFalse();
        assertThat(kindOf(read(reply, token.formatted("a"), "data: {\"type\":\"error\"}\n\n")))
                .isEqualTo(FailureKind.SERVER_ERROR);
    }

    @Test
    void anEventOfAnotherNameGivesItsCountsAndNoText() {
        RequestRow row = read(
                Reply.sseJson("/t").textEvent("message").outputTokensField("/n"),
                "event: sources\ndata: {\"t\":\"x\"}\n\n",
                "data: {\"t\":\"a\"}\n\n",
                "data: {\"t\":\"b\"}\n\n",
                "event: usage\ndata: {\"t\":\"y\",\"n\":2}\n\n");

        assertThat(row.text).isEqualTo("ab");
        assertThat(row.isEstimated()).isFalse();
    }

    @Test
    void anItemOfAListIsNotFoundAtAnotherPlace() {
        RequestRow row = read(Reply.jsonLines("/1"), "[1,\"a\"]\n", "[2,\"b\"]\n", "[3,\"c\"]\n", "[4,5,\"x\"]\n");

        assertThat(row.text).isEqualTo("abc");
    }

    @Test
    void anEventMayBeABareJsonString() {
        assertThat(read(Reply.sseJson(""), "data: \"a\"\n\n", "data: \" b\"\n\n", "data: \"\\n\"\n\n").text)
                .isEqualTo("a b\n");
    }

    @Test
    void anErrorFieldFailsTheReplyByDefault() {
        RequestRow row =
                read(Reply.jsonLines("/t"), "{\"t\":\"a\",\"error\":null}\n", "{\"error\":\"the model is down\"}\n");

        assertThat(row.failure).isEqualTo(new FailureRow(FailureKind.SERVER_ERROR, "the model is down"));
    }

    @Test
    void aChunkOfTextIsOneEventHoweverItIsRead() {
        RequestRow row = Replay.of(protocol(Reply.text()), true, new LoopSamples())
                .bytes(0, PLAIN_HEAD)
                .bytes(5, "4\r\n a")
                .bytes(10, "\"b\r\n" + Replay.chunk("c"))
                .end(20);

        assertThat(row.text).isEqualTo(" a\"bc");
        assertThat(row.tokenEvents).isEqualTo(2);
        assertThat(row.ttft()).contains(ofMillis(10));
    }

    @Test
    void aReplyThatIsNotStreamedHasNoTimeToFirstToken() {
        RequestRow text = Replay.of(protocol(Reply.text()), true, new LoopSamples())
                .bytes(7, "HTTP/1.1 201 Created\r\ncontent-length: 2\r\n\r\nhi")
                .close(9);
        RequestRow field = read(Reply.json("/answer"), "{\"answer\":", "\"hi\"}");

        assertThat(List.of(text, field))
                .allMatch(row -> row.isSuccessful()
                        && row.text.equals("hi")
                        && row.ttft().isEmpty());
        assertThat(text.e2el()).contains(ofMillis(7));
        assertThat(read(Reply.json(), "[{\"a\":1}]").text).isEqualTo("[{\"a\":1}]");
    }

    @Test
    void aReplyInAnotherFormatThanWasNamedFails() {
        String event = "data: {\"delta\":\"a\"}\n\n";

        assertThat(read(Reply.sseText(), event, event).failure.message()).contains("sse-json");
        assertThat(read(Reply.sseJson("/text"), event).failure.message()).contains("no text at \"/text\"", "delta");
        assertThat(kindOf(read(Reply.sseJson("/text"), "data:hello\n\n"))).isEqualTo(FailureKind.MALFORMED);
        assertThat(kindOf(read(Reply.sseText(), "Hello", " there"))).isEqualTo(FailureKind.EMPTY);
        assertThat(kindOf(Replay.of(protocol(Reply.text()), true, new LoopSamples())
                        .bytes(0, Replay.HEAD)
                        .at(1, "a")
                        .end(2)))
                .isEqualTo(FailureKind.MALFORMED);
    }

    @Test
    void aSettingThatTheFormatCannotHaveIsRefused() {
        assertThatThrownBy(() -> Reply.sseText().outputTokensField("/n")).hasMessageContaining("--reply-output-tokens");
        assertThatThrownBy(() -> Reply.json("/a").endMarker("x")).hasMessageContaining("--reply-end");
        assertThatThrownBy(() -> Reply.text().textEvent("x")).hasMessageContaining("--reply-event");
        assertThatThrownBy(() -> Reply.sseJson("/a/b").outputTokensField("/a")).hasMessageContaining("overlaps");
        assertThatThrownBy(() -> Reply.sseJson("choices[0].text")).hasMessageContaining("/choices/0/text");
    }

    @ParameterizedTest
    @MethodSource("dev.streamgauge.internal.reading.ReplyFuzzer#customReplies")
    void theWarmUpsRepliesAreInTheShapeThatItWarms(Reply reply) {
        RequestRow row = read(
                reply,
                CustomReplies.events(Specs.of(reply), List.of("a", " b", " c")).toArray(String[]::new));

        assertThat(row.failure()).isEmpty();
    }
}

package dev.streamgauge.internal.reading;

import static dev.streamgauge.internal.reading.Replay.chunk;
import static dev.streamgauge.internal.reading.Replay.delta;
import static dev.streamgauge.internal.reading.Replay.finish;
import static dev.streamgauge.internal.reading.Replay.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.protocol.EventParser;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyFailureTest {
    private static void assertFails(RequestRow row, FailureKind kind, String words) {
        assertThat(row.failure).isNotNull();
        assertThat(row.failure.kind()).isEqualTo(kind);
        assertThat(row.failure.message()).contains(words);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "data: {\"error\":{\"message\":\"engine died\",\"code\":500}}\n\n",
                "data: {\"error\":\"engine died\"}\n\n",
                "data: {\"object\":\"error\",\"message\":\"engine died\"}\n\n",
                "error: {\"code\":500,\"message\":\"engine died\"}\n\n",
                "event: error\ndata: engine died\n\n"
            })
    void anErrorInsideA200FailsTheRequestAndAddsNoSamples(String event) {
        Replay replay = Replay.stream()
                .at(10, text("a"))
                .at(20, text("b"))
                .at(30, text("c"))
                .bytes(40, chunk(event));

        assertThat(replay.done(40).failure).isEqualTo(new FailureRow(FailureKind.SERVER_ERROR, "engine died"));
        RunResult result = replay.result();
        assertThat(result.outputTokens()).isZero();
        assertThat(result.peakOutputThroughput()).isZero();
        assertThat(result.ttft().isEmpty() && result.itl().isEmpty()).isTrue();
    }

    @Test
    void aNullErrorFieldIsNoError() {
        assertThat(Replay.stream()
                        .at(1, "{\"error\":null,\"choices\":[{\"text\":\"a\"}]}")
                        .done(1)
                        .isSuccessful())
                .isTrue();
    }

    @Test
    void anAbortIsAFailure() {
        assertFails(Replay.stream().at(1, text("a"), finish("abort")).done(1), FailureKind.SERVER_ERROR, "abort");
    }

    @Test
    void repliesWithNoOutputAreEmpty() {
        assertFails(Replay.stream().end(1), FailureKind.EMPTY, "no output");
        assertFails(Replay.stream().done(1), FailureKind.EMPTY, "no output");
        assertFails(
                Replay.stream()
                        .at(1, delta("\"role\":\"assistant\""), finish("stop"))
                        .done(1),
                FailureKind.EMPTY,
                "no output");
        assertFails(
                Replay.raw()
                        .bytes(1, "HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n")
                        .close(1),
                FailureKind.EMPTY,
                "no output");
        assertFails(Replay.stream().bytes(1, chunk("<html>Sign in</html>")).end(1), FailureKind.EMPTY, "Sign in");
    }

    @Test
    void streamsThatEndWithNeitherAReasonNorDoneAreTruncated() {
        assertFails(Replay.stream().at(1, text("a"), text("b")).end(2), FailureKind.TRUNCATED, "2 token events");
        assertFails(Replay.stream().at(1, text("a"), text("b")).close(2), FailureKind.TRUNCATED, "connection closed");
        assertFails(
                Replay.stream().at(1, text("a")).bytes(1, chunk("data: {\"cho")).end(2),
                FailureKind.TRUNCATED,
                "inside an event");
    }

    @Test
    void eitherAFinishReasonOrDoneIsEnough() {
        assertThat(Replay.stream().at(1, text("a"), finish("stop")).close(2).isSuccessful())
                .isTrue();
        assertThat(Replay.stream()
                        .at(1, text("a"))
                        .bytes(1, chunk("data: [DONE]"))
                        .end(2)
                        .isSuccessful())
                .isTrue();
        assertThat(Replay.raw()
                        .bytes(1, "HTTP/1.0 200 OK\n\ndata: " + text("a") + "\n\ndata: [DONE]\n\n")
                        .close(2)
                        .isSuccessful())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"choices\":[{\"text\":\"a}]}",
                "{\"choices\":[]} {}",
                "{} \"}",
                "[1]",
                "nonsense",
                "{\"choices\":[7]}",
                "{\"usage\":{\"completion_tokens\":-1}}",
                "{\"usage\":{\"prompt_tokens\":99999999999}}"
            })
    void badJsonFailsTheRequest(String data) {
        assertFails(Replay.stream().at(1, text("a"), data).done(1), FailureKind.MALFORMED, "bad JSON");
    }

    @Test
    void aLoopsParserRecoversAfterBadJson() throws IOException {
        EventParser parser = new EventParser(Protocols.COMPLETIONS.dialect());
        ByteBuffer bytes = ByteBuffer.wrap(("{\"choices\":[{\"te" + text("a")).getBytes(UTF_8));

        assertThatThrownBy(() -> parser.parse(bytes, 0, 16, false, false)).isInstanceOf(IOException.class);
        assertThat(parser.parse(bytes, 16, bytes.capacity(), false, false).isPlainToken())
                .isTrue();
    }

    @Test
    void aStatusKeepsTheServersWordsAnd429IsItsOwnKind() {
        assertFails(
                status("404 Not Found", "{\"error\":{\"message\":\"no such model\"}}"),
                FailureKind.HTTP_STATUS,
                "HTTP 404 Not Found: no such model");
        assertFails(status("502 Bad Gateway", "upstream gone"), FailureKind.HTTP_STATUS, "upstream gone");
        assertFails(
                status("429 Too Many Requests", "{\"message\":\"slow down\"}"), FailureKind.RATE_LIMITED, "slow down");
    }

    private static RequestRow status(String line, String body) {
        return Replay.raw()
                .bytes(1, "HTTP/1.1 " + line + "\r\ncontent-length: " + body.length() + "\r\n\r\n" + body)
                .close(1);
    }

    @Test
    void brokenHttpIsMalformed() {
        assertFails(Replay.raw().bytes(1, "SSH-2.0-OpenSSH\r\n").close(1), FailureKind.MALFORMED, "not HTTP");
        assertFails(Replay.raw().bytes(1, "HTTP/1.1 abc\r\n\r\n").close(1), FailureKind.MALFORMED, "not valid HTTP");
        assertFails(Replay.stream().bytes(1, "zz\r\n").close(1), FailureKind.MALFORMED, "chunked");
        assertFails(Replay.stream().bytes(1, "2\r\n:::\r\n").close(1), FailureKind.MALFORMED, "longer than");
        assertFails(
                Replay.raw()
                        .bytes(1, "HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n\r\n")
                        .close(1),
                FailureKind.MALFORMED,
                "gzip");
    }

    @Test
    void aConnectionWithBytesLeftOverIsNotUsedAgain() {
        Replay replay = Replay.stream().at(1, text("a"), "[DONE]").bytes(1, "0\r\n\r\nHTTP/1.1 408");

        assertThat(replay.close(1).isSuccessful()).isTrue();
        assertThat(replay.isReusable()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"\0\u00ffjunk\n\n", "\0junk", "junk", "502 Bad Gateway\n\n", "{\"error\":1}\n\n"})
    void garbageInMidStreamFailsTheRequest(String garbage) {
        RequestRow row = Replay.stream()
                .at(1, text("a"), text("b"))
                .bytes(2, chunk(garbage))
                .at(3, text("c"))
                .done(4);

        assertFails(row, FailureKind.MALFORMED, "no part of an event");
    }

    @Test
    void unknownFieldsAndCommentsAreNotGarbage() {
        assertThat(Replay.stream()
                        .at(1, text("a"))
                        .bytes(2, chunk(": hi there\nid: 7\nx-trace: a b\nping\n \n\n"))
                        .done(3)
                        .isSuccessful())
                .isTrue();
    }

    @Test
    void endlessEventsShareOneBoundAndAFailedOneGivesItsRoomBack() {
        ReplyMemoryBudget room = new ReplyMemoryBudget(50_000);
        String start = Replay.HEAD + chunk("data: " + "x".repeat(30_000));
        Replay first = new Replay(false, new LoopSamples(), room).bytes(1, start);

        assertFails(
                new Replay(false, new LoopSamples(), room).bytes(2, start).close(3), FailureKind.CLIENT, "without end");
        assertFails(first.close(4), FailureKind.TRUNCATED, "inside an event");
        assertFails(
                new Replay(false, new LoopSamples(), room).bytes(5, start).close(6),
                FailureKind.TRUNCATED,
                "inside an event");
    }
}

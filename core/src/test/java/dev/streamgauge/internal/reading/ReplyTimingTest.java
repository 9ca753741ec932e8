package dev.streamgauge.internal.reading;

import static dev.streamgauge.internal.reading.Replay.chunk;
import static dev.streamgauge.internal.reading.Replay.delta;
import static dev.streamgauge.internal.reading.Replay.finish;
import static dev.streamgauge.internal.reading.Replay.text;
import static dev.streamgauge.internal.reading.Replay.usage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.TimelineSecond;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyTimingTest {
    @ParameterizedTest
    @ValueSource(strings = {",\"content\":null", "", ",\"content\":\"\""})
    void aRoleOnlyOpenerDoesNotStopTheClock(String content) {
        Replay replay = Replay.stream()
                .at(5, delta("\"role\":\"assistant\"" + content))
                .at(200, delta("\"content\":\"a\""))
                .at(210, delta("\"content\":\"b\""));
        RequestRow row = replay.at(230, finish("stop")).done(240);

        assertThat(row.ttft()).hasValue(ofMillis(200));
        assertThat(row.timeToFirstEvent()).hasValue(ofMillis(5));
        assertThat(row.e2el()).hasValue(ofMillis(210));
        assertThat(row.outputTokens()).isEqualTo(2);
        assertThat(replay.itl().count()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"reasoning_content", "reasoning"})
    void reasoningStopsTheClockAndTheAnswerIsTimedApart(String field) {
        RequestRow row = reasoning(field)
                .at(1000, delta("\"content\":\"a\""))
                .at(1010, delta("\"content\":\"b\""))
                .done(1010);

        assertThat(row.ttft()).hasValue(ofMillis(50));
        assertThat(row.timeToFirstAnswer()).hasValue(ofMillis(1000));
        assertThat(row.tokenEvents()).isEqualTo(22);
    }

    @Test
    void aReplyThatIsAllReasoningSucceedsAndIsReportedAsUnanswered() {
        Replay replay = reasoning("reasoning_content").at(300, finish("length"));
        RequestRow row = replay.done(300);

        assertThat(row.ttft()).hasValue(ofMillis(50));
        assertThat(row.timeToFirstAnswer()).isEmpty();
        assertThat(replay.result().finishReasons()).containsExactly(entry("length", 1));
        assertThat(replay.result().toString())
                .contains("[no-answer]", "0.0% reached an answer", "Mean time to first answer (ms):          n/a");
    }

    private static Replay reasoning(String field) {
        Replay replay = Replay.stream();
        for (int i = 0; i < 20; i++) {
            replay.at(50 + 10 * i, delta("\"content\":null,\"" + field + "\":\"hm\""));
        }
        return replay;
    }

    @Test
    void toolCallsAndEmptyTextsInMidStreamAreTokens() {
        RequestRow row = Replay.stream()
                .at(10, delta("\"role\":\"assistant\",\"tool_calls\":[]"))
                .at(20, delta("\"tool_calls\":[{\"function\":{\"name\":\"f\"}}]"))
                .at(30, delta("\"content\":\"\""))
                .at(40, finish("tool_calls"), delta("\"content\":\"\""))
                .done(50);

        assertThat(row.tokenEvents()).isEqualTo(2);
        assertThat(row.timeToFirstAnswer()).hasValue(ofMillis(20));
        assertThat(row.e2el()).hasValue(ofMillis(30));
    }

    @Test
    void commentsAndPingsAffectNoTiming() {
        RequestRow row = Replay.stream()
                .bytes(10, chunk(":\n\n"))
                .bytes(20, chunk(": keep-alive\n\nevent: ping\ndata: still here\n\n"))
                .at(100, text("a"))
                .bytes(105, chunk(": keep-alive\n\n"))
                .bytes(110, chunk("id: 7\nevent: message\ndata:" + text("b") + " \n\n"))
                .done(110);

        assertThat(row.timeToFirstEvent()).hasValue(ofMillis(100));
        assertThat(row.tokenEvents()).isEqualTo(2);
        assertThat(row.tpot()).hasValue(ofMillis(10));
    }

    @Test
    void anEventIsTimedWhenItsLastByteArrives() {
        byte[] event = Replay.events(text("x".repeat(200))).getBytes(UTF_8);

        RequestRow row = Replay.stream()
                .bytes(10, event, 0, 175)
                .bytes(30, event, 175, event.length)
                .done(30);

        assertThat(row.isSuccessful()).isTrue();
        assertThat(row.ttft()).hasValue(ofMillis(30));
    }

    @Test
    void withoutUsageTheCountIsOfEventsAndNeverTheLengthAskedFor() {
        Replay replay = Replay.stream();
        IntStream.range(0, 24).forEach(i -> replay.at(100 + 5 * i, text("w")));
        RequestRow row = replay.done(300);

        assertThat(row.outputTokens()).isEqualTo(24);
        assertThat(row.isEstimated()).isTrue();
        assertThat(row.tpot()).hasValue(ofMillis(5));
        assertThat(replay.result().has(Finding.Kind.ESTIMATED_TOKENS)).isTrue();
    }

    @Test
    void usageIsReadFromBesideTheChoicesToo() {
        String last = "{\"choices\":[{\"text\":\"\",\"finish_reason\":\"length\"}],\"usage\":{\"completion_tokens\":3,"
                + "\"prompt_tokens\":4,\"prompt_tokens_details\":{\"cached_tokens\":2},\"completion_tokens_details\":{\"reasoning_tokens\":9}}}";
        Replay replay = Replay.stream().at(1, text("a"), text("b"), text("c")).at(9, last);
        RequestRow row = replay.done(9);

        assertThat(List.of(
                        row.inputTokens().getAsInt(),
                        row.outputTokens(),
                        row.cachedTokens().getAsInt()))
                .containsExactly(4, 3, 2);
        assertThat(row.e2el()).hasValue(ofMillis(1));
        assertThat(replay.result().has(Finding.Kind.PREFIX_CACHE)).isTrue();
    }

    @Test
    void bundledTokensGiveAnEventGapAndATimePerTokenUnderDifferentNames() {
        Replay replay = Replay.stream();
        for (int i = 1; i <= 10; i++) {
            replay.at(40 * i, "{\"choices\":[{\"text\":\"four\"}],\"usage\":{\"completion_tokens\":" + 4 * i + "}}");
        }
        replay.done(400);
        RunResult result = replay.result();

        assertThat(result.itl().mean()).isEqualTo(ofMillis(40));
        assertThat(result.tpot().mean().toNanos()).isEqualTo(Math.round(360e6 / 39));
        assertThat(result.tokensPerEvent()).hasValue(4);
        assertThat(result.peakOutputThroughput()).as("40 tokens in 0.4 s").isEqualTo(100);
        assertThat(result.has(Finding.Kind.BUNDLED_EVENTS)).isTrue();
    }

    @Test
    void theTimelineSpreadsTokensOverTheSecondsOfTheirEvents() {
        Replay replay = Replay.stream()
                .at(900, text("a"))
                .at(1100, text("b"))
                .at(1200, text("c"))
                .at(3500, text("d"), usage(1, 40));
        replay.done(3500);

        assertThat(replay.result().timeline())
                .extracting(TimelineSecond::outputTokens)
                .containsExactly(10L, 20L, 0L, 10L);
        assertThat(replay.result().peakOutputThroughput()).isEqualTo(20);
    }

    @Test
    void aReplyHeldBackAndReleasedWholeIsReported() {
        Replay held = Replay.stream();
        Replay live = Replay.stream();
        for (int i = 0; i < 50; i++) {
            held.at(1000, text("w"));
            live.at(20 * i, text("w"));
        }
        held.done(1000);
        live.done(1000);

        assertThat(held.result().has(Finding.Kind.BUFFERED_EVENTS)).isTrue();
        assertThat(live.result().has(Finding.Kind.BUFFERED_EVENTS)).isFalse();
    }

    /** Makes a reply with a token every 4 ms, of which none arrives before this time. */
    private static boolean isReportedAsBuffered(int tokens, int heldUntilMillis) {
        Replay replay = Replay.stream();
        IntStream.rangeClosed(1, tokens).forEach(i -> replay.at(Math.max(4L * i, heldUntilMillis), text("w")));
        replay.done(4L * tokens);
        return replay.result().has(Finding.Kind.BUFFERED_EVENTS);
    }

    @Test
    void aReplyWhoseFirstEventsWereHeldBackIsReported() {
        assertThat(isReportedAsBuffered(16, 44)).isTrue();
        assertThat(isReportedAsBuffered(128, 44)).isTrue();
    }

    @Test
    void aFirstBurstThatHardlyChangesTheFiguresIsNotReported() {
        assertThat(isReportedAsBuffered(1000, 44)).isFalse();
        assertThat(isReportedAsBuffered(16, 12)).isFalse();
    }

    @Test
    void aReplyOfManyMinutesKeepsEveryGap() {
        Replay replay = Replay.stream();
        IntStream.rangeClosed(0, 36_000).forEach(i -> replay.at(79_000 + 10L * i, text("w")));
        RequestRow row = replay.done(439_000);

        assertThat(row.ttft()).hasValue(ofSeconds(79));
        assertThat(replay.itl().count()).isEqualTo(36_000);
        assertThat(replay.itl().mean()).isEqualTo(ofMillis(10));
        assertThat(replay.itl().percentile(99).toNanos()).isCloseTo(10_000_000L, withinPercentage(0.01));
    }

    @Test
    void anEndOfSequenceTokenAloneSucceedsWithoutATtft() {
        RequestRow row = Replay.stream().at(30, finish("stop"), usage(5, 1)).done(30);

        assertThat(row.isSuccessful()).isTrue();
        assertThat(row.ttft()).isEmpty();
        assertThat(row.e2el()).hasValue(ofMillis(30));
    }

    @Test
    void aWholeJsonReplyHasAnE2elAndNoTtft() {
        String body =
                "\n{\"choices\":[{\"message\":{\"role\":\"assistant\",\"reasoning\":\"hm\",\"content\":\"hi\"},\"finish_reason\":\"stop\"}],\n\"usage\":{\"completion_tokens\":2}}\n";
        Replay replay = Replay.raw()
                .bytes(
                        10,
                        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n")
                .bytes(70, body);
        RequestRow row = replay.close(99);

        assertThat(row.e2el()).hasValue(ofMillis(70));
        assertThat(replay.result().has(Finding.Kind.NO_ANSWER)).isFalse();
        assertThat(row.ttft()).isEmpty();
        assertThat(row.outputTokens()).isEqualTo(2);
        assertThat(replay.isReusable()).isTrue();
    }
}

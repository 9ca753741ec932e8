package dev.streamgauge.internal.reading;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.protocol.CustomProtocol;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.protocol.ReplyShape;
import dev.streamgauge.internal.replies.CustomReplies;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.Failure;
import dev.streamgauge.workload.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Jazzer's target for the HTTP and SSE framers and the fast path; .ci/real fuzz runs it. */
public final class ReplyFuzzer {
    private static LoopSamples scratch = new LoopSamples();
    private static int inputs;

    private static final List<Protocol> CUSTOM =
            customReplies().stream().map(CustomRepliesTest::protocol).toList();

    /** First bytes from this one on choose the reply of a custom API. */
    private static final int FIRST_CUSTOM = 'P';

    private ReplyFuzzer() {}

    static List<Reply> customReplies() {
        return List.of(
                Reply.sseText(),
                Reply.sseText().textEvent("token").endMarker("end"),
                Reply.sseJson("/delta/0/text").outputTokensField("/usage/out").inputTokensField("/usage/in"),
                Reply.sseJson("").textEvent("message").endMarker("end"),
                Reply.jsonLines("/data")
                        .textEvent("/type=token")
                        .endMarker("/type=end")
                        .errorField("/type=error"),
                Reply.text(),
                Reply.text().endMarker("<end>"),
                Reply.json("/answer"),
                Reply.json());
    }

    private static Protocol protocolOf(byte first) {
        return first >= FIRST_CUSTOM
                ? CUSTOM.get((first - FIRST_CUSTOM) / 2 % CUSTOM.size())
                : Protocols.ALL.get((first & 15) / 2 % Protocols.ALL.size());
    }

    /** The first byte says which API it is and whether the rest is a chunked body or a bare one, and the second how it is cut into reads. */
    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length < 2) {
            return;
        }
        String head = input[0] % 2 == 0 ? "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n" : Replay.HEAD;
        // Without chunks, each read of plain text is an event, so the reads would decide the count.
        if (protocolOf(input[0]) instanceof CustomProtocol custom
                && custom.shape().format() == ReplyShape.Format.TEXT) {
            head = CustomRepliesTest.PLAIN_HEAD;
        }
        scratch = ++inputs % 30_000 == 0 ? new LoopSamples() : scratch;
        Protocol api = protocolOf(input[0]);
        List<Object> reference = read(Replay.of(api, false, scratch), head, input, input.length);
        Replay fast = Replay.of(api, true, scratch);

        assertThat(read(fast, head, input, input.length)).as("the fast path").isEqualTo(reference);
        assertThat(read(fast.next(), head, input, input.length))
                .as("as a second reply")
                .isEqualTo(reference);
        assertThat(read(Replay.of(api, true, scratch), head, input, 1 + (input[1] & 0xff)))
                .as("in pieces")
                .isEqualTo(reference);
    }

    private static List<Object> read(Replay replay, String head, byte[] input, int size) {
        replay.bytes(0, head);
        for (int from = 2; from < input.length; from += size) {
            replay.bytes(1, input, from, Math.min(input.length, from + size));
        }
        RequestRow row = replay.close(1);
        return Arrays.asList(
                row.failure().map(Failure::kind),
                row.tokenEvents,
                row.outputTokens,
                row.reportedInputTokens,
                row.cachedTokens,
                row.text,
                row.estimated,
                row.reasoned,
                row.passedOver,
                row.hiddenReasoningTokens,
                row.untimedTokens,
                row.finishReason);
    }

    static List<String> seeds() {
        List<String> completion = List.of(
                Replay.text("a"),
                Replay.text("\\n é"),
                Replay.text("c"),
                Replay.finish("stop"),
                Replay.usage(3, 3),
                "[DONE]");
        List<String> chat = List.of(
                Replay.delta("\"role\":\"assistant\""),
                Replay.delta("\"reasoning\":\"a\""),
                Replay.delta("\"reasoning\":\"b\""),
                Replay.delta("\"content\":\"c\""),
                Replay.delta("\"content\":\"d\""),
                "{\"error\":{\"message\":\"no\"}}");
        List<String> varying = IntStream.rangeClosed(1, 5)
                .mapToObj(n ->
                        "{\"choices\":[{\"text\":\"t%1$d\",\"top\":{\"k%1$d\":-0.%1$d,\"bytes\":[1,%1$d]}}],\"pad\":\"%1$d\",\"usage\":{\"completion_tokens\":%1$d}}"
                                .formatted(n))
                .toList();
        Stream<String> others = Stream.of(Protocols.RESPONSES, Protocols.MESSAGES, Protocols.OLLAMA)
                .map(api -> {
                    List<String> writes = new ArrayList<>(OtherRepliesTest.STREAMS.get(api));
                    writes.addAll(2, Collections.nCopies(3, writes.get(2)));
                    return 2 * Protocols.ALL.indexOf(api) + " " + String.join("", writes);
                });
        Stream<String> pooled = Stream.of(
                ": {\"data\":[{\"embedding\":[0.5,1]},{\"embedding\":[2]}],\"usage\":{\"prompt_tokens\":3}}",
                "< [{\"score\":1}]");
        Stream<String> openAi = Stream.of(completion, chat, Copies.plus(varying, "[DONE]"))
                .flatMap(events -> Stream.of(
                        "0 "
                                + events.stream()
                                        .map(event -> "data: " + event + "\r\n\r\n: ping\n\n")
                                        .collect(Collectors.joining()),
                        "1\t" + Replay.events(events.toArray(String[]::new)) + "0\r\n\r\n"));
        Stream<String> custom = IntStream.range(0, CUSTOM.size())
                .mapToObj(i -> (char) (FIRST_CUSTOM + 2 * i + 1) + "\t"
                        + CustomReplies.events(Specs.of(customReplies().get(i)), List.of("a", " b", " é", " d", " e"))
                                .stream()
                                .map(Replay::chunk)
                                .collect(Collectors.joining())
                        + "0\r\n\r\n");
        return Stream.of(openAi, others, pooled, custom).flatMap(seeds -> seeds).toList();
    }

    /** Writes the inputs to start from into a folder. */
    public static void main(String[] args) throws IOException {
        for (String seed : seeds()) {
            Files.writeString(Path.of(args[0], Digests.of(seed)), seed);
        }
    }
}

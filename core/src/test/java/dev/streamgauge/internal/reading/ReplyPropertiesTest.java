package dev.streamgauge.internal.reading;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The fast path is held equal to Jackson. */
class ReplyPropertiesTest {
    private static final List<String> TEXTS = List.of(
            " a b ",
            "",
            "\\n",
            "\\\"",
            "\\\\",
            "\\u00e9",
            "é",
            "语",
            "😀",
            "\\ud83d\\ude00",
            "data: ",
            "}]}",
            "\\\\\\\"",
            "x".repeat(300));
    private static final List<String> ENDINGS = List.of(
            "",
            ",\"usage\":{\"prompt_tokens\":5,\"total_tokens\":%1$d5,\"completion_tokens\":%1$d,\"prompt_tokens_details\":{\"cached_tokens\":%1$d}}",
            ",\"usage\":{\"completion_tokens\":%1$d7,\"completion_tokens_details\":{\"reasoning_tokens\":%1$d}}",
            ",\"sequence_number\":%1$d,\"obfuscation\":\"%2$s\",\"object\":\"chunk\",\"error\":\"\"",
            ",\"logprobs\":{\"content\":[{\"token\":\"%2$s\",\"logprob\":-%1$d.5e-2,\"bytes\":[3%3$s],\"top\":{\"k%1$d\":true}}]}");
    private static final byte[] MISCHIEF =
            "\"\\\n\r\t\0{}[],:u0 \u007f\u0080\u00bf\u00c0\u00c2\u00e0\u00ed\u00f0\u00f4\u00f5\u00ff"
                    .getBytes(ISO_8859_1);

    private final LoopSamples scratch = new LoopSamples();

    @Test
    void theTextAndCountsAreTheSameWhereverTheBytesAreCut() {
        byte[] reply = (Replay.HEAD + Replay.events(Replay.text("a b"), Replay.text(" é😀 "), Replay.text(" c"))
                        + "a;ext=1\r\n: comment\n\r\n"
                        + Replay.chunk("data: {\"choices\":\r\ndata: [{\"text\":\"!\"}]}\r\n\r\n")
                        + Replay.events(Replay.usage(3, 4), "[DONE]") + "0\r\ntrailer: x\r\n\r\n")
                .getBytes(UTF_8);
        for (int cut = 0; cut <= reply.length; cut++) {
            for (boolean details : List.of(true, false)) {
                Replay replay =
                        new Replay(details, scratch).bytes(1, reply, 0, cut).bytes(2, reply, cut, reply.length);
                RequestRow row = replay.close(3);

                assertThat(List.of(row.isSuccessful(), row.tokenEvents(), row.outputTokens(), replay.isReusable()))
                        .as("cut at %d", cut)
                        .containsExactly(true, 4, 4, true);
                assertThat(row.text).isEqualTo(details ? "a b é😀  c!" : null);
            }
        }
    }

    @Test
    void theFastPathAgreesWithJacksonOnMutatedAndSplitStreams() {
        Map<String, Integer> outcomes = new HashMap<>();
        int takenByTheFastPath = 0;
        for (int seed = 0; seed < 6000; seed++) {
            Random random = new Random(seed);
            byte[] reply = chunked(mutated(stream(random), random), random);
            int[] cuts =
                    random.ints(random.nextInt(6), 0, reply.length).sorted().toArray();

            Replay fastPath = new Replay(true, scratch);
            Replay reference = Replay.reference(scratch);

            RequestRow fast = read(fastPath, reply, cuts);

            assertThat(facts(fast)).as("seed %d", seed).isEqualTo(facts(read(reference, reply, cuts)));
            takenByTheFastPath += reference.parsedEvents() - fastPath.parsedEvents();
            outcomes.merge(fast.failure == null ? "ok" : fast.failure.kind().name(), 1, Integer::sum);
        }
        assertThat(takenByTheFastPath).isGreaterThan(20_000);
        assertThat(outcomes.get("ok")).isGreaterThan(1500);
        assertThat(outcomes.get("malformed")).isGreaterThan(1500);
    }

    @Test
    void templatesThatEarlierRepliesLeftAgreeWithJackson() {
        Replay fastPath = new Replay(true, scratch);
        int takenByTheFastPath = 0;
        for (int seed = 0; seed < 6000; seed++) {
            Random random = new Random(seed);
            byte[] reply = chunked(mutated(stream(random), random), random);
            Replay reference = Replay.reference(scratch);
            // A new loop now and then has the credit to learn the mutations too.
            fastPath = seed % 10 == 0 ? new Replay(true, scratch) : fastPath.next();

            assertThat(facts(read(fastPath, reply, new int[0])))
                    .as("seed %d", seed)
                    .isEqualTo(facts(read(reference, reply, new int[0])));
            takenByTheFastPath += reference.parsedEvents() - fastPath.parsedEvents();
        }
        assertThat(takenByTheFastPath).isGreaterThan(30_000);
    }

    @Test
    void afterItsFirstRepliesAServersEventsAreNeitherParsedNorCopied() {
        Replay replay = Replay.raw();
        long copiedBefore = 0;
        for (int number = 1; number <= 3; number++) {
            String id = "{\"id\":\"reply-" + number + "\",";
            String[] events = Stream.of(
                            Replay.delta("\"role\":\"assistant\",\"content\":\"\""),
                            Replay.delta("\"content\":\"a\""),
                            Replay.delta("\"content\":\"b" + number + "\""),
                            Replay.finish("length"),
                            Replay.usage(10 * number, 2))
                    .map(event -> id + event.substring(1))
                    .toArray(String[]::new);
            copiedBefore = replay.copiedBytes();

            RequestRow row = replay.next().bytes(0, Replay.HEAD).at(1, events).done(2);

            assertThat(List.of(row.reportedInputTokens, row.outputTokens, row.tokenEvents))
                    .containsExactly(10 * number, 2, 2);
            assertThat(row.finishReason).isEqualTo("length");
        }
        assertThat(replay.parsedEvents()).isZero();
        assertThat(replay.copiedBytes()).isPositive().isEqualTo(copiedBefore);
    }

    @Test
    void anUnknownFieldThatWasEmptyInAnEarlierReplyStillCounts() {
        Replay replay = Replay.raw();
        RequestRow row = null;
        for (String thought : List.of("", "x", "a long thought that no known field carries, of many tokens")) {
            row = replay.next()
                    .bytes(0, Replay.HEAD)
                    .at(1, Replay.delta("\"role\":\"assistant\",\"musing\":\"" + thought + "\""))
                    .at(2, Replay.delta("\"content\":\"some\""))
                    .at(3, Replay.delta("\"content\":\" words of an answer\""), Replay.usage(1, 14))
                    .done(4);
        }
        assertThat(row.passedOver).contains("musing");
    }

    /** Without this, the test above could be comparing the fast path with itself. */
    @Test
    void theReferenceGivesEveryEventToJacksonAndTheFastPathDoesNot() {
        String[] events = Collections.nCopies(50, Replay.text("a")).toArray(String[]::new);
        Replay reference = Replay.reference(scratch).bytes(0, Replay.HEAD).at(1, events);
        Replay fast = new Replay(false, scratch).bytes(0, Replay.HEAD).at(1, events);

        assertThat(List.of(reference.done(2).tokenEvents, fast.done(2).tokenEvents))
                .containsOnly(50);
        assertThat(reference.parsedEvents()).isEqualTo(50);
        assertThat(fast.parsedEvents()).isEqualTo(1);
    }

    @Test
    void whateverStandsInAHoleIsJudgedAsJacksonJudgesIt() {
        String shape =
                "{\"choices\":[{\"text\":\"%s\",\"top\":{\"%s\":%s,\"bytes\":[%s]}}],\"pad\":\"%s\",\"usage\":{\"completion_tokens\":%s}}";
        Object[] first = {"a", "k", "-0.5", "1", "p", "1"};
        Object[] second = {"b", "l", "-1.5e-3", "1, 2", "", "2"};
        List<String> pieces = Copies.joined(
                List.of(
                        "0",
                        "1",
                        "9",
                        "-",
                        "+",
                        ".",
                        "e",
                        "E",
                        ",",
                        " ",
                        "2147483648",
                        "\\ud83d",
                        "\\u0041",
                        "\\n",
                        "\u00c3\u00a9"),
                new String(MISCHIEF, ISO_8859_1)
                        .chars()
                        .mapToObj(Character::toString)
                        .toList());
        Random random = new Random(1);
        int matches = 0;
        for (int i = 0; i < 20_000; i++) {
            Object[] third = second.clone();
            third[i % third.length] = random.ints(random.nextInt(5), 0, random.nextBoolean() ? 10 : pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            String events = Stream.of(first, second, third)
                    .map(values -> "data: " + shape.formatted(values) + "\n\n")
                    .collect(Collectors.joining());
            byte[] reply = ("HTTP/1.1 200 OK\r\n\r\n" + events + "data: [DONE]\n\n").getBytes(ISO_8859_1);
            Replay fast = new Replay(true, scratch);

            assertThat(facts(read(fast, reply, new int[0])))
                    .as(events)
                    .isEqualTo(facts(read(Replay.reference(scratch), reply, new int[0])));
            matches += fast.parsedEvents() == 2 ? 1 : 0;
        }
        assertThat(matches).isBetween(5000, 17_000);
    }

    @Test
    void keptTextIsWhatJacksonDecodesAndVaryingEventsAreLearnedInTwo() throws IOException {
        List<String> texts = TEXTS.stream().filter(text -> !text.isEmpty()).toList();
        for (int style = 0; style < ENDINGS.size(); style++) {
            Replay replay = new Replay(true, scratch).bytes(0, Replay.HEAD);
            for (int i = 0; i < texts.size(); i++) {
                replay.at(i, varied(Replay.text(texts.get(i)), style, i));
            }

            assertThat(replay.done(99).text).isEqualTo(Json.parse('"' + String.join("", texts) + '"'));
            assertThat(replay.parsedEvents()).isBetween(1, 2);
        }
    }

    @Test
    void aCountThatAnotherEventChangedIsSetBack() {
        String token = varied(Replay.text("a"), 1, 0);

        assertThat(Replay.stream().at(1, token, Replay.usage(77, 1), token).done(2).reportedInputTokens)
                .isEqualTo(5);
    }

    /** Adds what servers put in every event besides its text. */
    private static String varied(String event, int style, int index) {
        return event.substring(0, event.length() - 1)
                + ENDINGS.get(style).formatted(index + 1, "x".repeat(index % 4), ",7".repeat(index % 3)) + "}";
    }

    private static byte[] stream(Random random) {
        String end = List.of("\n\n", "\n\n", "\r\n\r\n", "\r\r").get(random.nextInt(4));
        boolean chat = random.nextBoolean();
        int style = random.nextInt(ENDINGS.size());
        StringBuilder stream = new StringBuilder(chat ? "data: " + Replay.delta("\"role\":\"assistant\"") + end : "");
        for (int i = 0; i < 12; i++) {
            String text = TEXTS.get(random.nextInt(TEXTS.size()));
            String field = i < 4 ? "reasoning" : "content";
            stream.append("data: ")
                    .append(varied(
                            chat ? Replay.delta("\"" + field + "\":\"" + text + "\"") : Replay.text(text), style, i))
                    .append(end);
            stream.append(random.nextInt(10) == 0 ? ": ping" + end : "");
        }
        List<String> tail = new ArrayList<>(List.of(
                Replay.finish("stop"),
                Replay.usage(5, 12),
                "[DONE]",
                chat ? Replay.delta("\"content\":\"late\"") : Replay.text("late")));
        if (random.nextInt(4) == 0) {
            Collections.shuffle(tail, random);
        }
        tail.forEach(data -> stream.append("data: ").append(data).append(end));
        return stream.toString().getBytes(UTF_8);
    }

    private static byte[] mutated(byte[] stream, Random random) {
        byte[] bytes = stream;
        for (int left = random.nextInt(3); left > 0; left--) {
            int at = random.nextInt(bytes.length);
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            out.write(bytes, 0, at);
            if (random.nextInt(4) > 0) {
                out.write(MISCHIEF[random.nextInt(MISCHIEF.length)]);
            }
            int resume = at + random.nextInt(2);
            out.write(bytes, resume, bytes.length - resume);
            bytes = out.toByteArray();
        }
        return bytes;
    }

    private static byte[] chunked(byte[] body, Random random) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(Replay.HEAD.getBytes(UTF_8));
        for (int at = 0, size; at < body.length; at += size) {
            size = Math.min(body.length - at, 1 + random.nextInt(600));
            out.writeBytes((Integer.toHexString(size) + "\r\n").getBytes(UTF_8));
            out.write(body, at, size);
            out.writeBytes("\r\n".getBytes(UTF_8));
        }
        out.writeBytes("0\r\n\r\n".getBytes(UTF_8));
        return out.toByteArray();
    }

    private static RequestRow read(Replay replay, byte[] reply, int[] cuts) {
        int from = 0;
        for (int cut : cuts) {
            replay.bytes(cut, reply, from, cut);
            from = cut;
        }
        return replay.bytes(reply.length, reply, from, reply.length).close(reply.length);
    }

    private static List<Object> facts(RequestRow row) {
        return Arrays.asList(
                row.failure().map(Failure::kind),
                row.firstEventNanos,
                row.firstTokenNanos,
                row.firstAnswerNanos,
                row.lastTokenNanos,
                row.endNanos,
                row.tokenEvents,
                row.outputTokens,
                row.reportedInputTokens,
                row.cachedTokens,
                row.text,
                row.estimated,
                row.reasoned,
                row.tpot(),
                row.passedOver,
                row.hiddenReasoningTokens,
                row.finishReason);
    }
}

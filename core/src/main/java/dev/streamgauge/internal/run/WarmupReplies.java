package dev.streamgauge.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.protocol.CustomProtocol;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.replies.CustomReplies;
import dev.streamgauge.internal.replies.PooledReplies;
import dev.streamgauge.internal.replies.ReplyScript;
import dev.streamgauge.internal.replies.ReplyScripts;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Generates the replies that the JIT warm-up's servers send. They imitate the styles of several engines, and the ways
 * in which a server splits a reply into writes.
 */
final class WarmupReplies {
    private static final List<String> TEXTS =
            List.of(" the", " quick", ",", " \\\"é", " fox", "\\n", " jumps", " 语", "\\u00e9", " over");
    private static final String USAGE =
            "\"usage\":{\"prompt_tokens\":1024,\"total_tokens\":1036,\"completion_tokens\":12,\"prompt_tokens_details\":{\"cached_tokens\":0}}";

    private static final int VARIANTS = 24;

    private WarmupReplies() {}

    /** Returns the events of each reply, with their framing. */
    static List<List<String>> in(Protocol api) {
        return IntStream.range(0, VARIANTS)
                .mapToObj(variant -> reply(api, variant))
                .toList();
    }

    /** Returns two long replies, each of whose events is written by itself. */
    static List<List<String>> longIn(Protocol api) {
        return List.of(reply(api, VARIANTS + 1), reply(api, VARIANTS + 4));
    }

    private static List<String> reply(Protocol api, int variant) {
        ReplyScript.Facts facts = new ReplyScript.Facts(
                variant, "org/model", 1024, variant % 3 - 1, tokensIn(variant), true, ReplyScript.Ending.AT_LIMIT);
        if (api instanceof CustomProtocol custom) {
            return CustomReplies.events(
                    custom.shape(),
                    IntStream.range(0, tokensIn(variant))
                            .mapToObj(i -> TEXTS.get((i + variant) % TEXTS.size()))
                            .toList());
        }
        if (!api.generates()) {
            int inputs = 1 + variant % 4;
            return List.of(
                    api.equals(Protocols.RERANK)
                            ? PooledReplies.scores(facts, inputs)
                            : PooledReplies.embeddings(facts, TEXTS.subList(0, inputs), 64, false));
        }
        if (api.dialect().equals(Protocols.CHAT.dialect())) {
            return openAiEvents(variant).stream()
                    .map(event -> "data: " + event + "\n\n")
                    .toList();
        }
        return events(variant, ReplyScripts.of(api, facts));
    }

    static List<List<byte[]>> asHttp1(List<List<String>> replies) {
        return IntStream.range(0, replies.size())
                .mapToObj(variant -> writes(variant, replies.get(variant)))
                .toList();
    }

    private static int tokensIn(int variant) {
        return variant == 0 || variant > VARIANTS ? 150 : 10;
    }

    /** Returns the events of a scripted reply. Some variants have a counter or a time in each event. */
    private static List<String> events(int variant, ReplyScript script) {
        List<String> events = new ArrayList<>(script.opening());
        for (int i = 0; i < tokensIn(variant); i++) {
            String varying = List.of("", ",\"sequence_number\":" + i, ",\"created_at\":\"12:00:00." + i + "Z\"")
                    .get(variant % 3);
            events.add(script.beforeText()
                    + TEXTS.get((i + variant) % TEXTS.size())
                    + script.afterText(false).replaceFirst("}\\s*$", varying + "$0"));
        }
        return Copies.joined(events, script.closing(() -> String.join("", TEXTS).repeat(1 + variant)));
    }

    private static List<String> openAiEvents(int variant) {
        boolean chat = variant % 2 == 1;
        String start = "{\"id\":\"cmpl-" + Integer.toHexString(variant * 0x1234567) + "\",\"object\":\""
                + (chat ? "chat.completion.chunk" : "text_completion") + "\",\"created\":" + (1798177411 + variant / 2)
                + ",\"model\":\"org/model\",\"choices\":[";
        String end = chat ? "],\"usage\":null}" : "],\"prompt_token_ids\":null,\"kv_transfer_params\":null}";
        List<String> events = new ArrayList<>();
        if (chat) {
            events.add(start
                    + "{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"\"},\"finish_reason\":null}" + end);
        }
        int tokens = tokensIn(variant);
        String lastFinish = variant % 5 == 0 ? "\"stop\"" : "\"length\"";
        for (int i = 0; i < tokens; i++) {
            String text = "\"" + (i == 4 && variant == 6 ? "" : TEXTS.get((i + variant) % TEXTS.size())) + "\"";
            String output = chat
                    ? "\"delta\":{\"" + (variant == 5 && i < 5 ? "reasoning" : "content") + "\":" + text + "}"
                    : "\"text\":" + text;
            String finish = i < tokens - 1 ? "null" : lastFinish;
            events.add(start + "{\"index\":0," + output + ",\"logprobs\":null,\"finish_reason\":" + finish
                    + ",\"stop_reason\":null}" + (variant % 8 < 6 ? end : varyingEnd(variant, i)));
        }
        events.add(start + "]," + USAGE + "}");
        events.add("[DONE]");
        return events;
    }

    /**
     * Returns the end of an event whose values vary: a running usage, or else padding, log probabilities and a counter.
     */
    private static String varyingEnd(int variant, int token) {
        return variant % 2 == 0
                ? "],\"usage\":{\"prompt_tokens\":1024,\"total_tokens\":" + (1025 + token) + ",\"completion_tokens\":"
                        + (token + 1) + "}}"
                : "],\"obfuscation\":\"" + "x".repeat(token * 7 % 11) + "\",\"sequence_number\":" + token
                        + ",\"top\":{\"t" + token + "\":-0." + (token + 1) + "5,\"bytes\":[32" + ",97".repeat(token % 3)
                        + "]}}";
    }

    private static List<byte[]> writes(int variant, List<String> events) {
        List<byte[]> writes = new ArrayList<>();
        // Most heads repeat the one before, as a server's do.
        writes.add(((variant % 12 != 0
                                ? "HTTP/1.1 200 OK\r\ndate: Thu, 01 Jan 2026 00:00:00 GMT\r\nserver: warm-up\r\ncontent-type: text/plain; charset=utf-8\r\ntransfer-encoding: chunked"
                                : "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nCache-Control: no-cache\r\nTransfer-Encoding: chunked")
                        + "\r\n\r\n")
                .getBytes(UTF_8));
        ByteArrayOutputStream pending = new ByteArrayOutputStream();
        for (int i = 0; i < events.size(); i++) {
            byte[] event = events.get(i).getBytes(UTF_8);
            pending.writeBytes((Integer.toHexString(event.length) + "\r\n").getBytes(UTF_8));
            pending.writeBytes(event);
            pending.writeBytes((i < events.size() - 1 ? "\r\n" : "\r\n0\r\n\r\n").getBytes(UTF_8));
            boolean bundled = (variant == 0 && i % 50 > 40) || (i >= events.size() - 3 && variant % 3 != 0);
            if (!bundled || i == events.size() - 1) {
                byte[] bytes = pending.toByteArray();
                pending.reset();
                // Some writes stop short, at places from the chunk's size line to its last byte.
                int kept = variant % 6 == 2 && i % 3 == 1 && i < events.size() - 1
                        ? List.of(1, 3, Math.min(40, bytes.length - 1), bytes.length - 1)
                                .get(i / 3 % 4)
                        : 0;
                writes.add(Arrays.copyOf(bytes, bytes.length - kept));
                pending.write(bytes, bytes.length - kept, kept);
            }
        }
        return writes;
    }
}

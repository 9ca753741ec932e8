package dev.streamgauge.internal.simulator;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.replies.PooledReplies;
import dev.streamgauge.internal.replies.ReplyScript;
import dev.streamgauge.internal.replies.ReplyScripts;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one simulated reply in the format of the request's API, as token events or as a whole body, for
 * {@link Generation} to send. It also formats the simulator's error bodies.
 */
final class ReplyFormat {
    private static final List<byte[]> TOKENS = IntStream.range(0, WordTokenizer.REPLY_CYCLE)
            .mapToObj(i -> (" " + WordTokenizer.word(WordTokenizer.idInReply(i))).getBytes(US_ASCII))
            .toList();
    private static final int TOKEN_BYTES = TOKENS.get(0).length;

    /** The text repeats after this many tokens. */
    static final int CYCLE = TOKENS.size();

    /** The text of a reply with more tokens than this is never built in memory. */
    static final int MAX_TOKENS_HELD = 1_000_000;

    final ReplyScript script;

    private final ParsedRequest request;
    private final ReplyScript.Facts facts;
    private final byte[] beforeText;
    private final byte[] afterText;
    private final byte[] afterLastText;
    private byte @Nullable [] cycle;

    ReplyFormat(ParsedRequest request, long number, boolean withUsage) {
        this.request = request;
        this.facts = new ReplyScript.Facts(
                number,
                request.model(),
                request.promptTokens(),
                request.cachedTokens(),
                request.outputTokens(),
                withUsage,
                request.reply().ending());
        this.script = ReplyScripts.of(request.api(), facts);
        this.beforeText = script.beforeText().getBytes(UTF_8);
        this.afterText = script.afterText(false).getBytes(UTF_8);
        this.afterLastText = script.afterText(true).getBytes(UTF_8);
    }

    /** Whether the text is made-up words, which repeat. */
    boolean hasCycle() {
        return request.reply().tokens() == null;
    }

    /** Writes the event for tokens {@code from} up to {@code to} as one chunk. The tokens of tool calls have no events. */
    void writeTokens(ByteBuf out, int from, int to, boolean last) {
        if (!hasCycle()) {
            if (from < request.reply().textTokens()) {
                HttpWriter.event(
                        out,
                        script.beforeText()
                                + text(from, Math.min(to, request.reply().textTokens()))
                                + script.afterText(last));
            }
            return;
        }
        byte[] after = last ? afterLastText : afterText;
        HttpWriter.startChunk(out, beforeText.length + (to - from) * TOKEN_BYTES + after.length);
        out.writeBytes(beforeText);
        for (int token = from; token < to; token++) {
            out.writeBytes(TOKENS.get(token % TOKENS.size()));
        }
        HttpWriter.endChunk(out.writeBytes(after));
    }

    /** Writes a whole cycle of one-token events as one copy, so that a flood can outrun a client. */
    void writeCycle(ByteBuf out) {
        if (cycle == null) {
            ByteBuf events = Unpooled.buffer(CYCLE * (beforeText.length + afterText.length + 16));
            IntStream.range(0, CYCLE).forEach(token -> writeTokens(events, token, token + 1, false));
            cycle = ByteBufUtil.getBytes(events);
        }
        out.writeBytes(cycle);
    }

    List<String> closing() {
        return script.closing(() -> request.outputTokens() > MAX_TOKENS_HELD
                ? ""
                : text(0, request.reply().textTokens()));
    }

    String whole() {
        if (request.api().generates()) {
            return script.whole(text(0, request.reply().textTokens()));
        }
        return request.embeddingWidth() == 0
                ? PooledReplies.scores(facts, request.inputs().size())
                : PooledReplies.embeddings(facts, request.inputs(), request.embeddingWidth(), request.wantsBase64());
    }

    /** Returns these tokens as the contents of a JSON string. */
    private String text(int from, int to) {
        List<String> scripted = request.reply().tokens();
        if (scripted != null) {
            return new String(
                    JsonStringEncoder.getInstance().quoteAsString(String.join("", scripted.subList(from, to))));
        }
        return IntStream.range(from, to)
                .mapToObj(i -> new String(TOKENS.get(i % TOKENS.size()), US_ASCII))
                .collect(Collectors.joining());
    }

    static String error(int status, String message) {
        return Json.toText(
                Map.of("error", new TreeMap<>(Map.of("message", message, "type", "SimulatedError", "code", status))));
    }
}

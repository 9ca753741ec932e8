package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Parses a request's body into what the simulator needs, such as its model, its token counts and its reply, in the same form for
 * every API. Parsing also counts the prompt's tokens, looks the prompt up in the {@link PrefixCache}, and adds it
 * there.
 *
 * @param cachedTokens -1 if there is no prefix cache
 * @param inputs the texts that are to be embedded or scored, which takes one step, like generating a first token
 * @param embeddingWidth 0 unless the request is for embeddings
 */
record ParsedRequest(
        Protocol api,
        String model,
        int promptTokens,
        int cachedTokens,
        PlannedReply reply,
        List<String> inputs,
        int embeddingWidth,
        boolean wantsBase64,
        boolean streaming,
        boolean wantsUsage) {
    private static final long MAX_EMBEDDED_NUMBERS = 1 << 25;
    private static final int TOKENS_PER_IMAGE = 256;
    private static final List<String> TEXT_FIELDS = List.of("text", "content", "output");

    static ParsedRequest read(
            JsonFields body,
            Protocol api,
            String defaultModel,
            @Nullable PrefixCache cache,
            ReplyPlanner planner,
            int defaultWidth)
            throws IOException {
        String model = body.has("model") ? body.text("model") : defaultModel;
        if (!api.generates()) {
            return pooling(body, api, model, defaultWidth);
        }
        boolean isOpenAi = api.equals(Protocols.CHAT) || api.equals(Protocols.COMPLETIONS);
        boolean streaming = body.has("stream") ? body.flag("stream") : api.equals(Protocols.OLLAMA);
        String text = promptText(body, api);
        JsonFields limits = api.equals(Protocols.OLLAMA) && body.has("options") ? body.object("options") : body;
        String lengthField = api.lengthField();
        if (isOpenAi) {
            lengthField = body.has("max_completion_tokens") ? "max_completion_tokens" : "max_tokens";
        }
        PlannedReply reply = planner.plan(
                body.asMap(),
                limits.has(lengthField)
                        ? OptionalInt.of((int) limits.whole(lengthField, 1, Integer.MAX_VALUE))
                        : OptionalInt.empty());
        int madeUpWords = reply.tokens() == null ? reply.outputTokens() : 0;
        return new ParsedRequest(
                api,
                model,
                WordTokenizer.count(text),
                cache == null ? -1 : cache.admit(WordTokenizer.encode(text), madeUpWords, WordTokenizer::idInReply),
                reply,
                List.of(),
                0,
                false,
                streaming,
                !streaming
                        || !isOpenAi
                        || Boolean.TRUE.equals(Json.at(body.asMap(), "stream_options", "include_usage")));
    }

    static String promptText(JsonFields body, Protocol api) throws IOException {
        if (api.takesMessages()) {
            return conversation(body, api.equals(Protocols.RESPONSES) ? "input" : "messages");
        }
        return body.asMap().get("prompt") instanceof List<?> ids
                ? Text.join(" ", ids, String::valueOf)
                : body.text("prompt");
    }

    private static ParsedRequest pooling(JsonFields body, Protocol api, String model, int defaultWidth)
            throws IOException {
        String field = api.equals(Protocols.RERANK) ? "documents" : "input";
        List<?> inputs = body.asMap().get(field) instanceof String one ? List.of(one) : body.list(field);
        int query = api.equals(Protocols.RERANK) ? WordTokenizer.count(body.text("query")) : 0;
        long tokens = inputs.stream()
                .mapToLong(input -> (long) query
                        + (input instanceof List<?> ids ? ids.size() : WordTokenizer.count(String.valueOf(input))))
                .sum();
        int width = 0;
        if (api.equals(Protocols.EMBEDDINGS)) {
            width = body.has("dimensions")
                    ? (int) body.whole("dimensions", 1, SimulatorSettings.MAX_EMBEDDING_WIDTH)
                    : defaultWidth;
        }
        if ((long) width * inputs.size() > MAX_EMBEDDED_NUMBERS) {
            throw new IOException("The embeddings would have over " + Text.count(MAX_EMBEDDED_NUMBERS, "number")
                    + " together; send fewer inputs at once");
        }
        return new ParsedRequest(
                api,
                model,
                (int) Math.min(Integer.MAX_VALUE, tokens),
                -1,
                PlannedReply.words(1, false),
                inputs.stream().map(String::valueOf).toList(),
                width,
                "base64".equals(body.value("encoding_format")),
                false,
                true);
    }

    int outputTokens() {
        return reply.outputTokens();
    }

    /** Each text of a batch has a context of its own. */
    long contextTokens() {
        return api.generates() ? (long) promptTokens + outputTokens() : promptTokens / Math.max(1, inputs.size());
    }

    /** The simulator's chat template adds nothing to the contents. */
    static String conversation(JsonFields body, String field) throws IOException {
        StringBuilder text = new StringBuilder();
        addWords(body.asMap().get("system"), text);
        addWords(body.asMap().get("instructions"), text);
        addWords(
                body.asMap().get(field) instanceof String words
                        ? words
                        : body.objects(field).stream().map(JsonFields::asMap).toList(),
                text);
        return text.toString();
    }

    private static void addWords(@Nullable Object value, StringBuilder text) {
        if (value instanceof String words) {
            text.append(words).append(' ');
        } else if (value instanceof List<?> parts) {
            parts.forEach(part -> addWords(part, text));
        } else if (value instanceof Map<?, ?> fields) {
            TEXT_FIELDS.forEach(name -> addWords(fields.get(name), text));
            List<?> images = String.valueOf(fields.get("type")).contains("image")
                    ? List.of(fields)
                    : Json.listAt(fields, "images");
            images.forEach(image -> text.append((image.hashCode() + " ").repeat(TOKENS_PER_IMAGE)));
        }
    }
}

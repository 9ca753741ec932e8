package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import dev.streamgauge.workload.Request;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The base of the chat APIs whose request bodies are first written in OpenAI's chat format and then translated. It
 * writes the body and drives the translation of its token limit and messages, and each subclass supplies its API's own
 * forms.
 */
abstract class TranslatedChat implements Protocol {
    private static final Pattern DATA_URL = Pattern.compile("data:([^;,]+);base64,");

    /** An image in a message. Its media type is empty unless its URL is a {@code data:} URL. */
    record Image(String url, String mediaType, String base64) {
        static Optional<Image> in(@Nullable Object part) {
            if (!(Json.at(part, "image_url", "url") instanceof String url)) {
                return Optional.empty();
            }
            Matcher start = DATA_URL.matcher(url);
            return Optional.of(
                    start.lookingAt()
                            ? new Image(url, start.group(1), url.substring(start.end()))
                            : new Image(url, "", ""));
        }
    }

    @Override
    public boolean takesMessages() {
        return true;
    }

    @Override
    public Map<String, @Nullable Object> body(String model, Request request) {
        return Json.object()
                .with("model", model)
                .with("messages", OpenAiChat.messagesOf(request))
                .with(lengthField(), request.maxOutputTokens());
    }

    @Override
    public Map<String, Object> streamingFields(boolean streaming) {
        return Map.of("stream", streaming);
    }

    @Override
    public final Json.Fields toNativeFormat(Json.Fields body) {
        for (String name : List.of("max_completion_tokens", "max_tokens")) {
            Object limit = name.equals(lengthField()) ? null : body.remove(name);
            if (limit != null) {
                body.putIfAbsent(lengthField(), limit);
            }
        }
        translate(body);
        if (body.get("messages") instanceof List<?> messages) {
            // An item that is not an object is the placeholder that a conversation fills in later.
            body.put(
                    "messages",
                    messages.stream()
                            .<Object>flatMap(message -> message instanceof Map
                                    ? history(Json.copyOf(message)).stream()
                                    : Stream.of(message))
                            .toList());
            rename(body, "messages", historyField());
        }
        return body;
    }

    /** Translates every field except the messages and the output token limit. */
    abstract void translate(Json.Fields body);

    String historyField() {
        return "messages";
    }

    static void rename(Json.Fields fields, String from, String to) {
        if (!from.equals(to) && fields.containsKey(from)) {
            fields.put(to, fields.remove(from));
        }
    }

    /** Sets a field of an object in the body, unless the user has set that field in the API's own form. */
    static void putInside(Json.Fields body, String object, String field, Object value) {
        Json.Fields inner = Json.copyOf(body.get(object));
        inner.putIfAbsent(field, value);
        body.put(object, inner);
    }

    /** Rewrites each tool that is in OpenAI's form, given the definition of its function. */
    static void translateTools(Json.Fields body, UnaryOperator<Json.Fields> ofFunction) {
        if (body.get("tools") instanceof List<?> tools) {
            body.put(
                    "tools",
                    tools.stream()
                            .map(tool -> Json.at(tool, "function") instanceof Map<?, ?> function
                                    ? ofFunction.apply(Json.copyOf(function))
                                    : tool)
                            .toList());
        }
    }

    static boolean hasContent(Json.Fields message) {
        return message.get("content") != null && !"".equals(message.get("content"));
    }

    /**
     * Returns a tool call's arguments as an object. OpenAI has them as text, and the other APIs have them as an object.
     */
    static Json.Fields argumentsOf(@Nullable Object call) {
        Object given = Json.at(call, "function", "arguments");
        try {
            return Json.copyOf(given instanceof String text ? Json.parse(text) : given);
        } catch (IOException cutOff) {
            return Json.object();
        }
    }
}

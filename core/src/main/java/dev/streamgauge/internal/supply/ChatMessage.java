package dev.streamgauge.internal.supply;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.dataset.Conversation;
import dev.streamgauge.internal.protocol.Protocol;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one message of a conversation in an API's format and holds it as pieces of JSON, so that the message is
 * encoded once however many turns repeat it.
 *
 * @param text the message's text, as a JSON string
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes go to the socket as they are, and nothing compares two of these.
record ChatMessage(List<byte[]> pieces, byte[] text, boolean isFromTool) {
    private static final byte[] QUOTE = {'"'};

    /**
     * Encodes a value with a byte generator, which escapes half a surrogate pair. Encoding a JSON string as UTF-8 would
     * lose it.
     */
    static byte[] json(@Nullable Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = Json.FACTORY.createGenerator(bytes)) {
            Json.write(json, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static ChatMessage of(Protocol api, Json.Fields message) {
        boolean isFromTool = "tool".equals(message.get("role"));
        if (message.get("content") instanceof String content && !content.isEmpty()) {
            byte[] text = json(content);
            BodyTemplate template = around(api, Json.copyOf(message));
            return new ChatMessage(List.of(template.before(), text, template.after()), text, isFromTool);
        }
        return new ChatMessage(
                List.of(items(api, message)),
                json(Conversation.textOf(Json.object().with("content", message.get("content")))),
                isFromTool);
    }

    static ChatMessage toolResult(Protocol api, @Nullable Object callId, byte[] text) {
        BodyTemplate template = around(api, Json.object().with("role", "tool").with("tool_call_id", callId));
        return new ChatMessage(List.of(template.before(), text, template.after()), text, true);
    }

    static BodyTemplate aroundReply(Protocol api) {
        return around(api, Json.object().with("role", "assistant"));
    }

    /** Returns the message for a reply that the server generated. The reply's text is never decoded. */
    static ChatMessage reply(BodyTemplate template, byte[] escapedText) {
        return new ChatMessage(
                List.of(template.before(), QUOTE, escapedText, QUOTE, template.after()), escapedText, false);
    }

    static ChatMessage reply(Protocol api, byte[] escapedText, List<Json.Fields> toolCalls) {
        Json.Fields message =
                Json.object().with("role", "assistant").with("content", "").with("tool_calls", toolCalls);
        return escapedText.length == 0 ? of(api, message) : reply(around(api, message), escapedText);
    }

    private static BodyTemplate around(Protocol api, Json.Fields message) {
        return BodyTemplate.in(items(api, message.with("content", BodyTemplate.PLACEHOLDER)))
                .orElseThrow();
    }

    /**
     * Encodes the items that represent a message in the API's history, without the brackets of their list. One message
     * may become several items.
     */
    private static byte[] items(Protocol api, Json.Fields message) {
        byte[] list = json(api.history(message));
        return Arrays.copyOfRange(list, 1, list.length - 1);
    }
}

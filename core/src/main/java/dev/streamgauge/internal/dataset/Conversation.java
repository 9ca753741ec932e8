package dev.streamgauge.internal.dataset;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Describes one conversation as it is planned before any reply has arrived. {@link ConversationFactory} makes these
 * plans, and a run sends their turns. Its static methods make messages in OpenAI's format and extract their text.
 *
 * @param opening what comes before the first turn and is never dropped, such as a system message
 * @param fields more fields for the body of each turn, such as tools
 * @param isMeasured whether its lengths come from a tokenizer, rather than from estimates
 */
public record Conversation(
        Messages opening, List<Turn> turns, Map<String, @Nullable Object> fields, boolean isMeasured) {
    /** Holds messages in OpenAI's format, with their total length in tokens. */
    public record Messages(List<Json.Fields> list, int tokens) {
        static final Messages NONE = new Messages(List.of(), 0);
    }

    /**
     * Holds the user's messages of one turn and the token limit of the reply.
     *
     * @param recordedReply empty unless it is fed back in place of the live one
     * @param thinkNanos the wait before this turn, which the first turn ignores
     * @param repeatedTokens how much of the prompt's start was sent before, not counting the conversation's own history
     */
    public record Turn(Messages said, int outputTokens, Messages recordedReply, long thinkNanos, int repeatedTokens) {}

    /** Returns a short conversation for warming the client up. */
    public static Conversation sample() {
        Messages said = new Messages(List.of(message("user", "word ".repeat(40))), 40);
        return new Conversation(Messages.NONE, Collections.nCopies(6, new Turn(said, 1, said, 0, 0)), Map.of(), true);
    }

    public static Json.Fields message(String role, String text) {
        return Json.object().with("role", role).with("content", text);
    }

    /** Returns a message's text, whether its content is a string or a list of parts, followed by any tool calls. */
    public static String textOf(Map<?, ?> message) {
        Object content = message.get("content");
        List<?> parts = content instanceof List<?> list ? list : Collections.singletonList(content);
        String text = Text.join(
                "",
                parts,
                part -> (part instanceof Map ? Json.at(part, "text") : part) instanceof String words ? words : "");
        return message.get("tool_calls") instanceof List<?> calls && !calls.isEmpty()
                ? text + Text.join("", calls, call -> String.valueOf(Json.at(call, "function")))
                : text;
    }
}

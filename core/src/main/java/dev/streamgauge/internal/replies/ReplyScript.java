package dev.streamgauge.internal.replies;

import dev.streamgauge.internal.Json;
import java.util.List;
import java.util.function.Supplier;

/**
 * Gives the text of one simulated reply in one API, including the framing of its events. The simulator and the client's
 * JIT warm-up send this text.
 */
public interface ReplyScript {
    /**
     * The values that a reply reports about itself.
     *
     * @param cachedTokens -1 if there is no prefix cache
     */
    record Facts(long number, String model, int inputTokens, int cachedTokens, int outputTokens, boolean withUsage) {
        String quotedModel() {
            return Json.toText(model);
        }
    }

    /** Returns the events that come before the first token. */
    List<String> opening();

    /** Returns the part of a token's event that comes before the token's text. */
    String beforeText();

    String afterText(boolean isLast);

    /** Returns the events that come after the last token. Some APIs repeat the whole text in them. */
    List<String> closing(Supplier<String> text);

    /** Returns the JSON of a reply that is not streamed. */
    String whole(String text);

    /** Frames any JSON as an event. */
    default String event(String json) {
        return "data: " + json + "\n\n";
    }

    /** Returns the events that follow an error in mid-stream. */
    default List<String> afterError() {
        return List.of();
    }

    default String contentType() {
        return "text/event-stream";
    }
}

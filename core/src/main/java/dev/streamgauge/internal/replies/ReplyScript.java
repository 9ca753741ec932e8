package dev.streamgauge.internal.replies;

import dev.streamgauge.internal.Json;
import java.util.List;
import java.util.function.Supplier;

/** One reply in one API, as the texts of its stream with their framing. */
public interface ReplyScript {
    /**
     * What a reply has to say of itself.
     *
     * @param cachedTokens -1 if there is no prefix cache
     */
    record Facts(long number, String model, int inputTokens, int cachedTokens, int outputTokens, boolean withUsage) {
        String quotedModel() {
            return Json.toText(model);
        }
    }

    /** The events before the first token. */
    List<String> opening();

    /** A token's event, up to its text. */
    String beforeText();

    String afterText(boolean isLast);

    /** The events after the last token. Some APIs repeat the text there. */
    List<String> closing(Supplier<String> text);

    /** The JSON of a reply that is not streamed. */
    String whole(String text);

    /** Frames any JSON as an event. */
    default String event(String json) {
        return "data: " + json + "\n\n";
    }

    /** What follows an error in mid-stream. */
    default List<String> afterError() {
        return List.of();
    }

    default String contentType() {
        return "text/event-stream";
    }
}

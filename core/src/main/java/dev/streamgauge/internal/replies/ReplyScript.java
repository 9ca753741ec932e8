package dev.streamgauge.internal.replies;

import dev.streamgauge.internal.Json;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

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
    record Facts(
            long number,
            String model,
            int inputTokens,
            int cachedTokens,
            int outputTokens,
            boolean withUsage,
            Ending ending) {
        /** Returns the JSON of each tool call, which {@code writer} makes from the call's position and the call. */
        List<String> calls(BiFunction<Integer, ToolCall, Object> writer) {
            return IntStream.range(0, ending.calls().size())
                    .mapToObj(i -> Json.toText(writer.apply(i, ending.calls().get(i))))
                    .toList();
        }

        String callId(int position) {
            return "call_" + number + "_" + position;
        }

        /** Returns an API's name for the way in which this reply ends. */
        String finishReason(String atLimit, String byItself, String withCalls) {
            if (!ending.calls().isEmpty()) {
                return withCalls;
            }
            return ending.isAtLimit() ? atLimit : byItself;
        }

        String quotedModel() {
            return Json.toText(model);
        }
    }

    /** Says how a reply ends: at its token limit, by itself, or with calls of tools, which are sent whole after any text. */
    record Ending(boolean isAtLimit, List<ToolCall> calls) {
        public static final Ending AT_LIMIT = new Ending(true, List.of());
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

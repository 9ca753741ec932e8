package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Copies;
import java.util.Map;

/** The base of OpenAI's completions and chat APIs, which ask for a stream in the same way and send the same events. */
abstract class OpenAiProtocol implements Protocol {
    static final OpenAiEvents EVENTS = new OpenAiEvents();

    @Override
    public Map<String, Object> streamingFields(boolean streaming) {
        return streaming
                ? Copies.plus(Map.of("stream", true), "stream_options", Map.of("include_usage", true))
                : Map.of("stream", false);
    }

    @Override
    public EventParser.Dialect dialect() {
        return EVENTS;
    }
}

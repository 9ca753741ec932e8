package dev.streamgauge.internal.replies;

import dev.streamgauge.internal.Json;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A call of a tool in a simulated reply, or in the history of a request to the simulator. */
public record ToolCall(String name, Map<String, @Nullable Object> arguments) {
    public String argumentsJson() {
        return Json.toText(arguments);
    }
}

package dev.streamgauge.sim;

import dev.streamgauge.workload.Message;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request to the simulator, in the same form for every API, as {@link Simulator#reply} gets it. Streamgauge implements this, and may add methods. */
public interface SimulatedRequest {
    /** The text of the user's last message, or the prompt of a completion. */
    String userText();

    /** The results of the tools that have been called since that message, in order. It is empty when the user has just spoken. */
    List<String> toolResults();

    /** The names of the tools that the request offers. */
    List<String> tools();

    /** The whole history. A tool's result has the role {@code tool}. */
    List<Message> messages();

    /** The request's JSON body, as maps, lists, strings, numbers and booleans. */
    Map<String, @Nullable Object> body();
}

package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import dev.streamgauge.workload.Request;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One API that servers speak. To add one, implement this and list it in {@code Protocols}. */
public interface Protocol {
    /** As plans record it, under the key {@code api}. */
    String name();

    /** What {@code --backend} may call it, the usual name first. */
    List<String> backends();

    /** Where requests go unless the endpoint says otherwise. */
    String route();

    /** Whether the server applies its chat template. If not, messages are templated before they are sent. */
    boolean takesMessages();

    /** The field of the body that limits the reply's length. */
    String lengthField();

    /** The fields that say what to generate, in the order in which they are written. */
    Map<String, @Nullable Object> body(String model, Request request);

    /** The fields that ask for a stream with token counts, or for one whole reply. */
    Map<String, Object> streamingFields(boolean streaming);

    /** What the events of a reply mean. APIs whose events are alike share one, so that the JIT's warm-up serves them all. */
    EventParser.Dialect dialect();

    /** The least token limit that all of its servers take. */
    default int leastOutputTokens() {
        return 1;
    }

    /** Whether it writes replies. If not, it is a {@link Pooling}. */
    default boolean generates() {
        return true;
    }

    /** The last step in making a body. Datasets and users write fields as OpenAI's chat route has them, and this respells those. */
    default Json.Fields inOwnForm(Json.Fields body) {
        return body;
    }

    /** The same, without the fields that the user has set to null, whether they are ours, the user's or the translation's. */
    default Json.Fields inOwnForm(Json.Fields body, Collection<String> removed) {
        body.keySet().removeAll(removed);
        Json.Fields own = inOwnForm(body);
        own.keySet().removeAll(removed);
        return own;
    }

    /** What stands in this API's history for one of OpenAI's chat messages. */
    default List<Json.Fields> history(Json.Fields message) {
        return List.of(message);
    }

    /** If not, {@link #inOwnForm} moves a history's opening system messages to a field of their own. */
    default boolean takesSystemMessages() {
        return true;
    }

    /** Those that its servers require, by lower-case name. */
    default Map<String, String> headers() {
        return Map.of();
    }

    /** Where some of its servers look for the API key, in place of {@code Authorization}. */
    default Optional<String> keyHeader() {
        return Optional.empty();
    }

    /** Which of its servers cannot be made to generate past an end-of-sequence token, as a sentence; empty if all can. */
    default String endOfSequenceCaveat() {
        return "";
    }
}

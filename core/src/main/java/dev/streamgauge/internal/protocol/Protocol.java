package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import dev.streamgauge.workload.Request;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Describes one API that servers speak: its route, how its requests are written and how its replies are read. To add an
 * API, implement this interface and list it in {@link Protocols}.
 */
public interface Protocol {
    /** Returns the name that plans record under the key {@code api}. */
    String name();

    /** Returns the names that {@code --backend} accepts for this API, with the usual name first. */
    List<String> backends();

    /** Returns the path to which requests go unless the endpoint gives another. */
    String route();

    /** Returns whether the server applies its chat template. If not, messages are templated before they are sent. */
    boolean takesMessages();

    /** Returns the field of the body that limits the reply's length. */
    String lengthField();

    /** Returns the fields that say what to generate, in the order in which they are written. */
    Map<String, @Nullable Object> body(String model, Request request);

    /** Returns the fields that ask for a stream with token counts, or for one whole reply. */
    Map<String, Object> streamingFields(boolean streaming);

    /**
     * Returns the reader of this API's events. APIs with the same events share a dialect, so that one JIT warm-up
     * serves them all.
     */
    EventParser.Dialect dialect();

    /** Returns the lowest output token limit that all servers of this API accept. */
    default int minOutputTokens() {
        return 1;
    }

    /** Returns whether this API generates text. If not, it is a {@link Pooling} API. */
    default boolean generates() {
        return true;
    }

    /**
     * Translates a body to this API's own format, as the last step in making it. Datasets and users write fields in the
     * format of OpenAI's chat API.
     */
    default Json.Fields toNativeFormat(Json.Fields body) {
        return body;
    }

    /**
     * Translates a body, and leaves out the fields that the user has set to null. They are left out whether
     * Streamgauge, the user or the translation added them.
     */
    default Json.Fields toNativeFormat(Json.Fields body, Collection<String> removed) {
        body.keySet().removeAll(removed);
        Json.Fields translated = toNativeFormat(body);
        translated.keySet().removeAll(removed);
        return translated;
    }

    /** Translates one of OpenAI's chat messages to the items that represent it in this API's history. */
    default List<Json.Fields> history(Json.Fields message) {
        return List.of(message);
    }

    /**
     * Returns whether a history may hold system messages. If not, {@link #toNativeFormat} moves the opening system
     * messages to a field of their own.
     */
    default boolean takesSystemMessages() {
        return true;
    }

    /** Returns the headers that this API's servers require, by lower-case name. */
    default Map<String, String> headers() {
        return Map.of();
    }

    /** Returns the header in which some of this API's servers expect the API key, in place of {@code Authorization}. */
    default Optional<String> keyHeader() {
        return Optional.empty();
    }

    /**
     * Returns a sentence that says which of this API's servers cannot be made to generate past an end-of-sequence
     * token. It is empty if all of them can.
     */
    default String endOfSequenceCaveat() {
        return "";
    }
}

package dev.streamgauge.workload;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One prompt, as text, token ids or chat messages, and how much output to ask for. Immutable. Later versions may add
 * other kinds of prompt.
 */
public final class Request {
    private final @Nullable String text;
    private final int @Nullable [] tokenIds;
    private final @Nullable List<Message> messages;
    private final boolean isBody;
    private final int maxOutputTokens;
    private final int inputTokens;
    private final Map<String, @Nullable Object> extraBody;

    private Request(
            @Nullable String text,
            int @Nullable [] tokenIds,
            @Nullable List<Message> messages,
            int maxOutputTokens,
            int inputTokens,
            Map<String, @Nullable Object> extraBody) {
        this.text = text;
        this.tokenIds = tokenIds;
        this.messages = messages;
        this.isBody = text == null && tokenIds == null && messages == null;
        this.maxOutputTokens = Checks.atLeast("maxOutputTokens", maxOutputTokens, isBody ? 0 : 1);
        this.inputTokens = inputTokens;
        this.extraBody = extraBody;
    }

    /** A text prompt. A chat workload sends it as one user message. */
    public static Request ofText(String prompt, int maxOutputTokens) {
        return new Request(Checks.notNull("prompt", prompt), null, null, maxOutputTokens, -1, Map.of());
    }

    /** A prompt that is already tokenized. A chat workload cannot send it. */
    public static Request ofTokenIds(int[] prompt, int maxOutputTokens) {
        Checks.notNull("prompt", prompt);
        Checks.atLeast("the number of token ids", prompt.length, 1);
        return new Request(null, prompt.clone(), null, maxOutputTokens, prompt.length, Map.of());
    }

    /** A conversation. A completions workload has the server apply its chat template before the run. */
    public static Request ofMessages(List<Message> messages, int maxOutputTokens) {
        Checks.notNull("messages", messages);
        Checks.atLeast("the number of messages", messages.size(), 1);
        return new Request(null, null, List.copyOf(messages), maxOutputTokens, -1, Map.of());
    }

    /**
     * A whole OpenAI request body, which goes to the chat route if it has {@code messages} and to completions if it has a {@code prompt}.
     * One with an {@code input} is for {@link Api#RESPONSES}.
     * The model and streaming are the run's, and the workload's body fields replace its own. Nothing else is changed.
     */
    public static Request ofBody(Map<String, ? extends @Nullable Object> body) {
        Map<String, @Nullable Object> fields = Copies.of(Json.copyOf(Json.frozen("body", body)));
        Checks.require(
                fields.get("messages") instanceof List || fields.get("prompt") != null || fields.get("input") != null,
                "a body with the fields",
                fields.keySet(),
                "one that has a list of messages, a prompt or an input");
        int limit = Stream.of("max_completion_tokens", "max_tokens", "max_output_tokens")
                .map(fields::get)
                .flatMap(value -> value instanceof Number number ? Stream.of(number.intValue()) : Stream.empty())
                .findFirst()
                .orElse(0);
        return new Request(null, null, null, Math.max(0, limit), -1, fields);
    }

    /** Whether it was given as a whole body, which {@link #extraBody()} then returns. */
    public boolean isBody() {
        return isBody;
    }

    /** States the prompt's length in tokens, which the result checks against the server's count. */
    public Request inputTokens(int count) {
        return new Request(
                text, tokenIds, messages, maxOutputTokens, Checks.atLeast("inputTokens", count, 0), extraBody);
    }

    /** The prompt's length in tokens, if known. */
    public OptionalInt inputTokens() {
        return inputTokens < 0 ? OptionalInt.empty() : OptionalInt.of(inputTokens);
    }

    /**
     * Sets a top-level field of this request's JSON body, over the workload's.
     *
     * @param value a string, number, boolean, null, {@code List} or {@code Map}
     */
    public Request extraBody(String name, @Nullable Object value) {
        Map<String, @Nullable Object> fields = Copies.plus(extraBody, name, Json.frozen("extraBody " + name, value));
        return new Request(text, tokenIds, messages, maxOutputTokens, inputTokens, fields);
    }

    /** The fields that this request adds to its JSON body. */
    public Map<String, @Nullable Object> extraBody() {
        return extraBody;
    }

    /** Present only for a prompt that was given as text. */
    public Optional<String> text() {
        return Optional.ofNullable(text);
    }

    /** A copy; present only for a prompt that was given as token ids. */
    public Optional<int[]> tokenIds() {
        return Optional.ofNullable(tokenIds).map(int[]::clone);
    }

    /** Present only for a prompt that was given as messages. */
    public Optional<List<Message>> messages() {
        return Optional.ofNullable(messages);
    }

    /** The limit that the server is asked to keep to; 0 for a body that sets none. */
    public int maxOutputTokens() {
        return maxOutputTokens;
    }

    @Override
    public String toString() {
        return "Request[" + Text.oneLine(describePrompt(), 60) + ", " + maxOutputTokens + " out]";
    }

    private String describePrompt() {
        if (isBody) {
            return "a body with " + extraBody.keySet();
        }
        if (text != null) {
            return text;
        }
        return messages != null ? messages.toString() : Arrays.toString(tokenIds);
    }
}

package dev.streamgauge.internal.dataset;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the JSON lines of vLLM's custom dataset, for {@code Dataset.jsonl}. A line may also hold a conversation or a
 * whole request body in place of a prompt.
 */
public record JsonlFormat(boolean everyTurn) implements RecordFormat {
    @Override
    public RecordFormat withEveryTurn() {
        return new JsonlFormat(true);
    }

    @Override
    public String example() {
        return "lines like {\"prompt\": \"...\", \"output_tokens\": 128}";
    }

    @Override
    public Optional<Draft> read(JsonFields given, int outputTokens, SkippedRecords skipped) throws IOException {
        Optional<String> otherRoute = RequestBodies.otherRoute(given);
        if (otherRoute.isPresent()) {
            skipped.add(
                    1,
                    "line",
                    "for " + Text.oneLine(otherRoute.get(), 60) + " (only completions, chat and responses are sent)");
            return Optional.empty();
        }
        JsonFields record = given.withAlias("output_tokens", RequestBodies.OUTPUT_LENGTH);
        Json.Fields body = RequestBodies.in(record).orElse(null);
        if (body != null) {
            if (outputTokens > 0) {
                String own = RequestBodies.LIMITS.stream()
                        .filter(body::containsKey)
                        .findFirst()
                        .orElse("max_tokens");
                body.keySet().removeAll(RequestBodies.LIMITS);
                body.put(own, outputTokens);
            }
            return Optional.of(Draft.ofBody(body));
        }
        for (String field : Copies.plus(RequestBodies.MORE_SETTINGS, "system").stream()
                .filter(record::has)
                .toList()) {
            skipped.add(
                    1,
                    "field",
                    "called " + field + " (only a whole request, with max_tokens in place of output_tokens, sends it)");
        }
        if (everyTurn && record.has("messages")) {
            return Optional.of(Draft.ofBody(conversation(record)));
        }
        if (outputTokens > 0 && record.has("output_tokens")) {
            skipped.add(
                    1, "output length", "that the file gives, since " + outputTokens + " is set for the whole dataset");
        }
        if (record.has("messages") && !record.list("messages").stream().allMatch(RequestBodies::isPlain)) {
            Json.Fields whole = conversation(record);
            return Optional.of(Draft.ofBody(outputTokens > 0 ? whole.with("max_tokens", outputTokens) : whole));
        }
        if (!record.has("prompt")
                && Json.at(record.asMap(), "input", "messages", 1, "content") instanceof String text) {
            // This is TensorRT-LLM's layout. Its first message is a system prompt, which that tool's client does not
            // send.
            long output =
                    outputTokens > 0 ? outputTokens : record.object("input").whole("max_tokens", 1, Integer.MAX_VALUE);
            return Optional.of(new Draft(text, null, "", (int) output));
        }
        List<Message> messages = record.has("messages") && !record.has("prompt") ? messages(record) : null;
        String prompt = messages == null ? record.text("prompt") : Text.join("\n", messages, Message::text);
        int output = outputTokens > 0 ? outputTokens : ownOutputTokens(record);
        if (prompt.isEmpty()) {
            skipped.add(1, "record", "with an empty prompt");
            return Optional.empty();
        }
        return Optional.of(new Draft(prompt, messages, "", output)
                .withImages(imageFiles(record))
                .withSettings(RequestBodies.settingsIn(record)));
    }

    /** Returns the record's output length, which only a record that is read as a conversation may omit. */
    private int ownOutputTokens(JsonFields record) throws IOException {
        if (record.has("output_tokens")) {
            return (int) record.whole("output_tokens", 1, Integer.MAX_VALUE);
        }
        if (!everyTurn) {
            throw record.wrong("output_tokens", "a number, or one output length set for the whole dataset");
        }
        return ConversationFactory.DEFAULT_OUTPUT_TOKENS;
    }

    private static List<String> imageFiles(JsonFields record) throws IOException {
        if (!record.has("image_files")) {
            return List.of();
        }
        List<?> names =
                record.asMap().get("image_files") instanceof String one ? List.of(one) : record.list("image_files");
        if (!names.stream().allMatch(String.class::isInstance)) {
            throw record.wrong("image_files", "a list of file names");
        }
        return names.stream().map(String::valueOf).toList();
    }

    private static Json.Fields conversation(JsonFields record) throws IOException {
        List<Object> messages = new ArrayList<>();
        for (JsonFields turn : record.objects("messages")) {
            Json.Fields message = Json.copyOf(turn.asMap());
            message.keySet().removeIf(key -> key.matches("(?i)role|content"));
            boolean isText = !(turn.asMap().get("content") instanceof List) && turn.has("content");
            messages.add(message.with("role", turn.text("role").strip().toLowerCase(Locale.ROOT))
                    .with(
                            "content",
                            isText ? turn.text("content") : turn.asMap().get("content")));
        }
        Json.Fields body = RequestBodies.settingsIn(record).with("messages", messages);
        return record.has("output_tokens")
                ? body.with("max_tokens", record.whole("output_tokens", 1, Integer.MAX_VALUE))
                : body;
    }

    private static List<Message> messages(JsonFields record) throws IOException {
        List<Message> messages = new ArrayList<>();
        for (JsonFields turn : record.objects("messages")) {
            if (turn.text("role").isBlank()) {
                throw turn.wrong("role", "a role such as \"user\"");
            }
            messages.add(Message.of(turn.text("role"), turn.text("content")));
        }
        return messages;
    }

    @Override
    public Optional<Request> request(Draft draft, RecordLengths lengths, SkippedRecords skipped) {
        if (draft.body() != null) {
            return Optional.of(draft.body());
        }
        Request request = draft.messages() == null
                ? Request.ofText(draft.prompt(), draft.outputTokens())
                : Request.ofMessages(draft.messages(), draft.outputTokens());
        for (Map.Entry<String, @Nullable Object> setting : draft.settings().entrySet()) {
            request = request.extraBody(setting.getKey(), setting.getValue());
        }
        return Optional.of(lengths.plan(request, lengths.of(draft.prompt())));
    }
}

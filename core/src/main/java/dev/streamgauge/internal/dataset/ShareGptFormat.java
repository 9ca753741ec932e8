package dev.streamgauge.internal.dataset;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Reads ShareGPT conversations for {@code Dataset.shareGpt}. It gives either whole conversations, or only the first
 * user turn of each with the length of its reply. In the second case it skips records whose prompt or reply is too
 * short or too long.
 */
public record ShareGptFormat(boolean everyTurn) implements RecordFormat {
    private static final Set<String> USERS = Set.of("human", "user");
    private static final Set<String> ASSISTANTS = Set.of("gpt", "chatgpt", "assistant", "bing", "bard", "model");
    private static final int MIN_TOKENS = 4;
    private static final int MAX_PROMPT_TOKENS = 1024;
    private static final int MAX_TOTAL_TOKENS = 2048;

    @Override
    public RecordFormat withEveryTurn() {
        return new ShareGptFormat(true);
    }

    @Override
    public String example() {
        return "records like {\"conversations\": [{\"from\": \"human\", \"value\": \"...\"}, {\"from\": \"gpt\", \"value\": \"...\"}]}";
    }

    @Override
    public Optional<Draft> read(JsonFields record, int outputTokens, SkippedRecords skipped) throws IOException {
        List<JsonFields> turns = record.objects(record.has("conversation") ? "conversation" : "conversations");
        List<Message> messages = new ArrayList<>();
        for (JsonFields turn : turns) {
            String role = roleOf(turn, messages.size());
            boolean known = USERS.contains(role) || ASSISTANTS.contains(role) || role.equals("system");
            if (!known) {
                skipped.add(1, "turn", "by a speaker that is not a known user, assistant or system");
            }
            String field = turn.names("content") ? "content" : "value";
            // Scraped conversations have turns whose text is null, which the length limits then drop.
            messages.add(Message.of(role, turn.names(field) && !turn.has(field) ? "" : turn.text(field)));
        }
        // Some files keep the system prompt and the tools in fields of their own.
        String system = record.value("system") instanceof String text ? text : "";
        if (!system.isBlank()) {
            if (everyTurn) {
                messages.add(0, Message.of("system", system));
            } else {
                skipped.add(1, "system prompt", "(only conversations send one)");
            }
        }
        if (!Objects.toString(record.value("tools"), "").matches("\\s*(\\[\\s*])?\\s*")) {
            skipped.add(1, "list", "of tools");
        }
        if (everyTurn) {
            return Optional.of(Draft.ofBody(Json.object().with("messages", asOpenAi(messages))));
        }
        for (int i = 0; i < messages.size(); i++) {
            boolean answered = i + 1 < messages.size()
                    && ASSISTANTS.contains(messages.get(i + 1).role());
            if (USERS.contains(messages.get(i).role()) && (answered || outputTokens > 0)) {
                int unused = messages.size() - (answered ? 2 : 1);
                skipped.add(unused, "turn", "beyond each record's first user turn and its reply");
                String reply = outputTokens > 0 ? "" : messages.get(i + 1).text();
                return Optional.of(new Draft(messages.get(i).text(), null, reply, outputTokens));
            }
        }
        boolean asked = messages.stream().anyMatch(message -> USERS.contains(message.role()));
        String unanswered = "with no reply to give an output length (set one to use them)";
        skipped.add(1, "record", asked ? unanswered : "with no user turn");
        return Optional.empty();
    }

    private static List<?> asOpenAi(List<Message> messages) {
        List<Object> known = new ArrayList<>();
        for (Message message : messages) {
            if (USERS.contains(message.role())) {
                known.add(Conversation.message("user", message.text()));
            } else if (ASSISTANTS.contains(message.role())) {
                known.add(Conversation.message("assistant", message.text()));
            } else if (message.role().equals("system")) {
                known.add(Conversation.message("system", message.text()));
            }
        }
        return known;
    }

    /** Turns that name no speaker alternate, the user first. */
    private static String roleOf(JsonFields turn, int position) throws IOException {
        String role = turn.textOrNull(turn.has("role") ? "role" : "from");
        if (role == null || role.isBlank()) {
            return position % 2 == 0 ? "user" : "assistant";
        }
        return role.strip().toLowerCase(Locale.ROOT);
    }

    @Override
    public Optional<Request> request(Draft draft, RecordLengths lengths, SkippedRecords skipped) {
        if (draft.body() != null) {
            return Optional.of(draft.body());
        }
        int input = lengths.of(draft.prompt());
        if (input >= MIN_TOKENS && input <= MAX_PROMPT_TOKENS) {
            boolean given = draft.outputTokens() > 0;
            int output = given ? draft.outputTokens() : lengths.of(draft.reply());
            if ((given || output >= MIN_TOKENS) && output <= MAX_TOTAL_TOKENS - input) {
                return Optional.of(lengths.plan(Request.ofText(draft.prompt(), output), input));
            }
        }
        String limits = "prompt 4 to 1,024 tokens, reply 4 or more, 2,048 together";
        skipped.add(1, "sampled record", "outside the length limits (" + limits + ")");
        return Optional.empty();
    }
}

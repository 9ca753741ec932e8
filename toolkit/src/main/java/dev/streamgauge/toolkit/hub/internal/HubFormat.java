package dev.streamgauge.toolkit.hub.internal;

import static dev.streamgauge.internal.plan.DatasetSettings.HUB_SPLIT;
import static dev.streamgauge.internal.plan.DatasetSettings.HUB_SUBSET;
import static dev.streamgauge.internal.plan.DatasetSettings.HUB_TEXT_COLUMN;

import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.OptionalLibraries;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.Conversation;
import dev.streamgauge.internal.dataset.ConversationFactory;
import dev.streamgauge.internal.dataset.FileDigest;
import dev.streamgauge.internal.dataset.FilePrompts;
import dev.streamgauge.internal.dataset.Images;
import dev.streamgauge.internal.dataset.RecordFormat;
import dev.streamgauge.internal.dataset.RecordLengths;
import dev.streamgauge.internal.dataset.ShareGptFormat;
import dev.streamgauge.internal.dataset.SkippedRecords;
import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.workload.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the Parquet or JSON files of a Hugging Face dataset's split, finds the column of prompts, and converts the rows
 * into requests for {@code HubDataset}. A row holds a conversation, or a prompt with an optional answer and images. A
 * null component is a setting that the user did not give.
 */
public record HubFormat(
        @Nullable String split,
        @Nullable String subset,
        @Nullable String textColumn,
        boolean everyTurn) implements RecordFormat {
    private static final List<String> CONVERSATIONS = List.of("conversations", "conversation", "messages");
    private static final List<String> PROMPTS =
            List.of("prompt", "question", "problem", "instruction", "turns", "input", "text", "article", "content");
    private static final List<String> SYSTEM_PROMPTS = List.of("system", "system_prompt");
    private static final List<String> REPLIES =
            List.of("solution", "answer", "response", "output", "completion", "summary", "highlights");

    /** The dataset that these values of {@link DatasetSettings} describe. */
    public static FilePrompts prompts(Settings settings) {
        return new FilePrompts(
                settings,
                new HubFormat(
                        settings.find(HUB_SPLIT).orElse(null),
                        settings.find(HUB_SUBSET).orElse(null),
                        settings.find(HUB_TEXT_COLUMN).orElse(null),
                        false));
    }

    @Override
    public RecordFormat withEveryTurn() {
        return new HubFormat(split, subset, textColumn, true);
    }

    @Override
    public String example() {
        return "Parquet or JSON files, with a column of prompts or of conversations";
    }

    @Override
    public void forEachRecord(Path path, IOConsumer<JsonFields> reader) throws IOException {
        for (Path file : SplitFiles.of(path, subset, split)) {
            try {
                if (!SplitFiles.isParquet(file)) {
                    RecordFormat.readJson(file, reader);
                } else if (OptionalLibraries.has("blue.strategic.parquet.ParquetReader")) {
                    // Parquet's jars share packages, so they are always on the class path.
                    HubFormat.class
                            .getModule()
                            .addReads(HubFormat.class.getClassLoader().getUnnamedModule());
                    ParquetRows.read(file, reader);
                } else {
                    throw new IOException("it is Parquet; add the dependency blue.strategic.parquet:parquet-floor:2.3");
                }
            } catch (IOException e) {
                throw file.equals(path) ? e : new IOException("in " + file.getFileName() + ", " + Json.problem(e), e);
            }
        }
    }

    @Override
    public Optional<String> digest(Path path) {
        try {
            return Optional.of(Digests.of(Text.join(
                    "",
                    SplitFiles.of(path, subset, split),
                    file -> FileDigest.of(file).orElse(""))));
        } catch (IOException reportedByTheRun) {
            return Optional.empty();
        }
    }

    @Override
    public Optional<Draft> read(JsonFields record, int outputTokens, SkippedRecords skipped) throws IOException {
        Map<String, @Nullable Object> row = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        row.putAll(Json.copyOf(record.asMap()));
        String column = textColumn != null
                ? textColumn
                : Stream.concat(CONVERSATIONS.stream(), PROMPTS.stream())
                        .filter(row::containsKey)
                        .findFirst()
                        .orElse("");
        if (!row.containsKey(column)) {
            throw new IOException((textColumn == null
                            ? "no column has a usual name for prompts"
                            : "there is no column \"" + textColumn + "\"")
                    + ". Name one (--hf-text-column, or HubDataset.textColumn) of "
                    + Text.oneLine(String.join(", ", row.keySet()), 300));
        }
        Object value = row.get(column);
        List<String> images = imagesIn(row);
        String system = firstText(row, SYSTEM_PROMPTS);
        if (Json.at(value, 0) instanceof Map) {
            return new ShareGptFormat(everyTurn && images.isEmpty())
                    .read(
                            record.holding(Json.object()
                                    .with("conversations", value)
                                    .with("system", system)
                                    .with("tools", row.get("tools"))),
                            outputTokens,
                            skipped)
                    .map(draft -> draft.withImages(images));
        }
        if (!((value instanceof List ? Json.at(value, 0) : value) instanceof String prompt) || prompt.isBlank()) {
            skipped.add(1, "row", "with no text in " + column);
            return Optional.empty();
        }
        List<?> turns = value instanceof List<?> several ? several : List.of(prompt);
        if (everyTurn && turns.size() > 1 && images.isEmpty()) {
            return Optional.of(conversationOf(system, turns));
        }
        skipped.add(turns.size() - 1L, "turn", "beyond each row's first");
        skipped.add(system.isBlank() ? 0 : 1, "system prompt", "(only conversations send one)");
        // The Alpaca layout has the instruction in one column and the instruction's input in another.
        String fullPrompt =
                textColumn == null && column.equals("instruction") && row.get("input") instanceof String input
                        ? (prompt + "\n\n" + input).strip()
                        : prompt;
        String reply = firstText(row, REPLIES);
        int output = outputTokens == 0 && reply.isBlank() ? ConversationFactory.DEFAULT_OUTPUT_TOKENS : outputTokens;
        return Optional.of(new Draft(fullPrompt, null, output == 0 ? reply : "", output).withImages(images));
    }

    /**
     * Builds a conversation from a row that has only the user's turns, as in MT-Bench. An empty reply ends each turn.
     */
    private static Draft conversationOf(String system, List<?> turns) {
        List<Json.Fields> messages = new ArrayList<>();
        if (!system.isBlank()) {
            messages.add(Conversation.message("system", system));
        }
        for (Object turn : turns) {
            messages.add(Conversation.message("user", String.valueOf(turn)));
            messages.add(Conversation.message("assistant", ""));
        }
        return Draft.ofBody(Json.object().with("messages", messages));
    }

    /** Returns the text in the first of these columns that holds text, or an empty string. */
    private static String firstText(Map<String, @Nullable Object> row, List<String> columns) {
        for (String column : columns) {
            if (row.get(column) instanceof String text) {
                return text;
            }
        }
        return "";
    }

    private static List<String> imagesIn(Map<String, @Nullable Object> row) throws IOException {
        List<String> urls = new ArrayList<>();
        for (Object image :
                row.get("images") instanceof List<?> all ? all : Collections.singletonList(row.get("image"))) {
            if (Json.at(image, "bytes") instanceof byte[] bytes) {
                urls.add(Images.dataUrlOf(bytes));
            } else if ((image instanceof Map ? Json.at(image, "path") : image) instanceof String name) {
                urls.add(name);
            }
        }
        return urls;
    }

    @Override
    public Optional<Request> request(Draft draft, RecordLengths lengths, SkippedRecords skipped) {
        if (draft.body() != null) {
            return Optional.of(draft.body());
        }
        int output = draft.outputTokens() > 0 ? draft.outputTokens() : Math.max(1, lengths.of(draft.reply()));
        return Optional.of(lengths.plan(Request.ofText(draft.prompt(), output), lengths.of(draft.prompt())));
    }
}

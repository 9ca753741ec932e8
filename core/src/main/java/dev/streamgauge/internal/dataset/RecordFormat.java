package dev.streamgauge.internal.dataset;

import com.fasterxml.jackson.core.JsonParser;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one kind of dataset file for {@link FilePrompts}. Every record is checked and made into a cheap {@link Draft},
 * but only the sampled drafts are tokenized and become requests.
 */
public interface RecordFormat {

    /** Gives each record to the reader, in order. By default the file is read as JSON. */
    default void forEachRecord(Path path, IOConsumer<JsonFields> reader) throws IOException {
        readJson(path, reader);
    }

    static void readJson(Path file, IOConsumer<JsonFields> reader) throws IOException {
        try (InputStream in = InputFiles.open(file);
                JsonParser parser = Json.FACTORY.createParser(in)) {
            for (long number = 1; Json.nextRecord(parser); number++) {
                String place = "record " + number + " (line "
                        + parser.currentTokenLocation().getLineNr() + ")";
                reader.accept(new JsonFields(place, Json.read(parser)));
            }
        }
    }

    /** Returns a digest that identifies the file's contents. */
    default Optional<String> digest(Path path) {
        return FileDigest.of(path);
    }

    /** Returns an example of a valid record, for error messages. */
    String example();

    /**
     * Checks one record and takes what a request needs.
     *
     * @param outputTokens the length that replaces the record's own, or 0
     * @return empty if the record is well formed but of no use, which is counted in {@code skipped}
     * @throws IOException if it is malformed
     */
    Optional<Draft> read(JsonFields record, int outputTokens, SkippedRecords skipped) throws IOException;

    Optional<Request> request(Draft draft, RecordLengths lengths, SkippedRecords skipped);

    /**
     * Returns this format in a mode that reads every turn. A record then gives a request body with all of its messages.
     */
    RecordFormat withEveryTurn();

    /**
     * Holds a record that has been read but not yet tokenized.
     *
     * @param messages null unless the record is a conversation, and then {@code prompt} is their joined contents
     * @param reply the recorded reply, whose length is the output length if {@code outputTokens} is 0
     * @param body null unless the record is a whole request, and then {@code prompt} is its JSON
     * @param images names of files, or data: URLs
     * @param settings more fields for the request's body, such as its tools
     */
    record Draft(
            String prompt,
            @Nullable List<Message> messages,
            String reply,
            int outputTokens,
            @Nullable Request body,
            List<String> images,
            Map<String, @Nullable Object> settings) {
        public Draft(String prompt, @Nullable List<Message> messages, String reply, int outputTokens) {
            this(prompt, messages, reply, outputTokens, null, List.of(), Map.of());
        }

        public Draft withImages(List<String> names) {
            return new Draft(prompt, messages, reply, outputTokens, body, names, settings);
        }

        Draft withSettings(Map<String, @Nullable Object> fields) {
            return new Draft(prompt, messages, reply, outputTokens, body, images, fields);
        }

        public static Draft ofBody(Map<String, @Nullable Object> body) {
            return new Draft(Json.toText(body), null, "", 0, Request.ofBody(body), List.of(), Map.of());
        }

        long bytesHeld() {
            return 200
                    + (settings.isEmpty() ? 0 : 4L * Json.toText(settings).length())
                    + images.stream().mapToLong(String::length).sum()
                    + 2L * (prompt.length() * (messages == null && body == null ? 1L : 2L) + reply.length());
        }
    }
}

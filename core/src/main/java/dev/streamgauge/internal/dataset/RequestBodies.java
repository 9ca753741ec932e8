package dev.streamgauge.internal.dataset;

import com.fasterxml.jackson.core.JsonParser;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * Recognises and checks the records of a dataset file that are whole OpenAI requests, which are the lines of a batch
 * file and bare request bodies. For any other record it picks out the fields that are request settings, such as tools
 * and temperature. It can also scan a file's first records to tell which kind the file holds.
 */
public final class RequestBodies {
    /**
     * These fields of a record are always sent. No dataset uses their names for other columns, such as an id or a
     * score.
     */
    static final List<String> SETTINGS = List.of(
            "tools",
            "tool_choice",
            "parallel_tool_calls",
            "response_format",
            "temperature",
            "top_p",
            "top_k",
            "stop",
            "frequency_penalty",
            "presence_penalty",
            "reasoning_effort",
            "chat_template_kwargs",
            "ignore_eos",
            "min_p",
            "repetition_penalty",
            "min_tokens",
            "top_logprobs",
            "logit_bias",
            "cache_salt",
            "structured_outputs",
            "guided_json",
            "guided_regex",
            "guided_choice",
            "guided_grammar");

    /** These fields are settings in a whole request, but in any other record they could be a dataset's columns. */
    static final List<String> MORE_SETTINGS =
            List.of("n", "seed", "logprobs", "verbosity", "priority", "reasoning", "thinking");

    static final List<String> LIMITS = List.of("max_completion_tokens", "max_tokens", "max_output_tokens");

    /** AIPerf's name for {@code output_tokens}. */
    static final String OUTPUT_LENGTH = "output_length";

    private static final int MAX_RECORDS_SCANNED = 1_000;

    private RequestBodies() {}

    public static boolean isForResponses(Map<?, ?> body) {
        return body.get("input") != null
                && body.get("messages") == null
                && (body.get("prompt") == null || body.get("prompt") instanceof Map);
    }

    /** Returns the route of a batch line if that route generates no text, such as the route for embeddings. */
    static Optional<String> otherRoute(JsonFields record) throws IOException {
        String url = record.asMap().get("body") instanceof Map ? record.textOrNull("url") : null;
        return Optional.ofNullable(url)
                .map(given -> given.replaceFirst("/?(\\?.*)?$", ""))
                .filter(route -> !route.endsWith("/completions") && !route.endsWith("/responses"));
    }

    /** Returns the body settings that a record has besides its prompt and its output length. */
    static Json.Fields settingsIn(JsonFields record) {
        Json.Fields settings = Json.copyOf(record.asMap());
        settings.keySet().retainAll(SETTINGS);
        settings.values().removeIf(Objects::isNull);
        return settings;
    }

    /**
     * Returns the request body in a record. It returns empty if the record is only a prompt, or messages of plain text,
     * with an output length.
     */
    static Optional<Json.Fields> in(JsonFields record) throws IOException {
        if (record.asMap().get("body") instanceof Map) {
            return otherRoute(record).isPresent() ? Optional.empty() : Optional.of(checked(record.object("body")));
        }
        Map<?, ?> fields = record.asMap();
        boolean hasSettings = Stream.concat(SETTINGS.stream(), LIMITS.stream()).anyMatch(fields::containsKey)
                || fields.containsKey("stream");
        boolean isBody = fields.get("messages") instanceof List<?> messages
                ? (hasSettings
                        || fields.containsKey("model")
                        || !messages.stream().allMatch(RequestBodies::isPlain))
                : hasSettings && (fields.containsKey("prompt") || fields.containsKey("max_output_tokens"));
        boolean givesLength = record.has("output_tokens") || record.has(OUTPUT_LENGTH);
        return isBody && !givesLength ? Optional.of(checked(record)) : Optional.empty();
    }

    static boolean isPlain(@Nullable Object message) {
        return !(Json.at(message, "content") instanceof List)
                && Json.at(message, "name") == null
                && Json.at(message, "tool_calls") == null
                && Json.at(message, "tool_call_id") == null;
    }

    private static Json.Fields checked(JsonFields body) throws IOException {
        if (body.asMap().get("prompt") == null
                && !isForResponses(body.asMap())
                && (!body.asMap().containsKey("messages")
                        || body.objects("messages").isEmpty())) {
            throw body.wrong("messages", "a list of messages, or else a \"prompt\"");
        }
        for (String limit : LIMITS) {
            if (body.has(limit)) {
                body.whole(limit, 1, Integer.MAX_VALUE);
            }
        }
        return Json.copyOf(body.asMap());
    }

    /**
     * Returns the first request body among a file's first records. An error in the file is left for the file's reader
     * to report.
     */
    public static Optional<Json.Fields> firstIn(Path file) {
        return firstIn(file, RequestBodies::in);
    }

    /** Whether one of a file's first records gives its output length under AIPerf's name. */
    public static boolean givesOutputLength(Path file) {
        return firstIn(file, record -> Optional.ofNullable(record.value(OUTPUT_LENGTH)))
                .isPresent();
    }

    private static <T> Optional<T> firstIn(Path file, IOFunction<JsonFields, Optional<T>> finder) {
        Optional<T> found = Optional.empty();
        if (!Files.isRegularFile(file)) {
            return found;
        }
        try (InputStream in = InputFiles.open(file);
                JsonParser parser = Json.FACTORY.createParser(in)) {
            for (int read = 0; found.isEmpty() && read < MAX_RECORDS_SCANNED && Json.nextRecord(parser); read++) {
                found = finder.apply(new JsonFields("a record", Json.read(parser)));
            }
            return found;
        } catch (IOException unreadable) {
            return found;
        }
    }
}

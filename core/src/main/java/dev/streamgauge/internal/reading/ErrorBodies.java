package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.Json;
import dev.streamgauge.result.FailureKind;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Extracts the message from a server's error body, in each of the JSON shapes that engines use. It also recognizes the
 * errors which say that a request exceeded the context length.
 */
public final class ErrorBodies {
    /**
     * Matches how vLLM, SGLang, llama.cpp, TensorRT-LLM, Ollama, OpenAI and Anthropic report a context overflow. They
     * have no error code in common for it.
     */
    private static final Pattern OVERFLOW = Pattern.compile(
            "(?i)maximum (context|model|allowed) length|model's context length|exceed_context_size|context_length_exceeded"
                    + "|exceeds? (the available context size|max_seq_len)|prompt is too long|exceeds the context length"
                    + "|should not exceed max_num_tokens|longer than the context length");

    private ErrorBodies() {}

    static boolean isOverflow(String body) {
        return OVERFLOW.matcher(body).find();
    }

    /** Returns the failure for an error that came inside a reply with status 200. */
    static BadReply failure(String data) {
        return new BadReply(
                isOverflow(data) ? FailureKind.CONTEXT_OVERFLOW : FailureKind.SERVER_ERROR,
                data.isBlank() ? "the server sent an error event" : message(data));
    }

    private static String message(String body) {
        try {
            Object json = Json.parse(body);
            return Stream.of("error.message", "response.error.message", "error", "message", "detail")
                    .map(path -> Json.at(json, (Object[]) path.split("\\.", -1)))
                    .filter(found -> found instanceof String text && !text.isBlank())
                    .map(String::valueOf)
                    .findFirst()
                    .orElse(body.strip());
        } catch (IOException notJson) {
            return body.strip();
        }
    }

    /** Describes an error reply, such as "HTTP 404 Not Found: The model does not exist". */
    public static String describe(HttpResponseStatus status, String body) {
        String words = message(body);
        return ("HTTP " + status).strip() + (words.isEmpty() ? "" : ": " + words);
    }
}

package dev.streamgauge.internal.dataset;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.WorkloadException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * Attaches images to requests as data URLs, for both file datasets and random prompts. It also reads the image files
 * that a dataset names, checks their size and type, and encodes them.
 */
public final class Images {
    private static final int MAX_FILE_BYTES = 64 << 20;

    private Images() {}

    /**
     * Returns a chat request with the images after the text of its last message. Only the server can count image
     * tokens, so the request has no planned input length.
     */
    public static Request attach(Request request, List<String> urls) {
        List<Message> messages = request.messages()
                .or(() -> request.text().map(text -> List.of(Message.user(text))))
                .orElseThrow(() -> new WorkloadException(
                        "A prompt of token ids cannot have images; use text, and an API that takes messages"));
        List<Json.Fields> all = messages.stream()
                .map(message -> Conversation.message(message.role(), message.text()))
                .toList();
        Json.Fields last = all.get(all.size() - 1);
        last.put(
                "content",
                Copies.joined(
                        List.of(Json.object().with("type", "text").with("text", last.get("content"))),
                        urls.stream()
                                .map(url ->
                                        Json.object().with("type", "image_url").with("image_url", Map.of("url", url)))
                                .toList()));
        return Request.ofBody(
                Json.object().with("messages", all).with("max_completion_tokens", request.maxOutputTokens()));
    }

    /** A relative name is looked for in the working folder, as vLLM does, and then beside the dataset. */
    static String dataUrlOf(String name, Path dataset) {
        if (name.startsWith("data:")) {
            return name;
        }
        try {
            if (name.matches("(?i)https?://.*")) {
                throw new IOException(
                        "it is an address, and fetching it would be timed as the model's work. Download it");
            }
            Path file = Files.exists(Path.of(name)) ? Path.of(name) : dataset.resolveSibling(name);
            if (Files.size(file) > MAX_FILE_BYTES) {
                throw new IOException("it is larger than 64 MiB");
            }
            return dataUrlOf(Files.readAllBytes(file));
        } catch (IOException | InvalidPathException e) {
            throw new WorkloadException(
                    "Cannot use the image "
                            + Text.oneLine(Secrets.withoutUrlCredentials(name).replaceFirst("\\?.*", ""), 200) + " of "
                            + dataset + ": " + Text.reason(e),
                    e);
        }
    }

    public static String dataUrlOf(byte[] image) throws IOException {
        boolean isWebP = image.length > 12 && new String(image, 8, 4, US_ASCII).equals("WEBP");
        String type = isWebP ? "image/webp" : URLConnection.guessContentTypeFromStream(new ByteArrayInputStream(image));
        if (type == null || !type.startsWith("image/")) {
            throw new IOException("it is not a JPEG, PNG, GIF or WebP image");
        }
        return "data:" + type + ";base64," + Base64.getEncoder().encodeToString(image);
    }
}

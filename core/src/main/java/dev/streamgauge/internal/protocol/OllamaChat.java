package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.dataset.Conversation;
import dev.streamgauge.workload.WorkloadException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Writes requests for Ollama's native chat API, by translating them from OpenAI's chat format. */
final class OllamaChat extends TranslatedChat {
    private static final OllamaEvents EVENTS = new OllamaEvents();

    /** Ollama silently ignores these fields unless they are inside {@code options}. */
    private static final List<String> OPTIONS = List.of(
            "num_predict",
            "num_ctx",
            "temperature",
            "top_p",
            "top_k",
            "min_p",
            "seed",
            "stop",
            "frequency_penalty",
            "presence_penalty",
            "repeat_penalty");

    @Override
    public String name() {
        return "ollama";
    }

    @Override
    public List<String> backends() {
        return List.of("ollama");
    }

    @Override
    public String route() {
        return "/api/chat";
    }

    @Override
    public String lengthField() {
        return "num_predict";
    }

    @Override
    public EventParser.Dialect dialect() {
        return EVENTS;
    }

    @Override
    public String endOfSequenceCaveat() {
        return "Ollama cannot be made to ignore end-of-sequence.";
    }

    @Override
    void translate(Json.Fields body) {
        body.remove("ignore_eos");
        // Ollama would otherwise drop the oldest messages of a prompt that does not fit, and say nothing.
        body.putIfAbsent("truncate", false);
        if (body.remove("reasoning_effort") instanceof String effort) {
            body.putIfAbsent(
                    "think",
                    switch (effort) {
                        case "none" -> false;
                        case "minimal" -> "low";
                        case "xhigh" -> "max";
                        default -> effort;
                    });
        }
        rename(body, "repetition_penalty", "repeat_penalty");
        body.computeIfPresent("stop", (name, stop) -> stop instanceof List ? stop : List.of(stop));
        Json.Fields options = Json.object();
        OPTIONS.stream().filter(body::containsKey).forEach(name -> options.put(name, body.remove(name)));
        options.putAll(Json.copyOf(body.get("options")));
        body.put("options", options);
        if (body.remove("response_format") instanceof Map<?, ?> format && !"text".equals(format.get("type"))) {
            body.putIfAbsent("format", Objects.requireNonNullElse(Json.at(format, "json_schema", "schema"), "json"));
        }
    }

    @Override
    public List<Json.Fields> history(Json.Fields message) {
        Json.Fields translated = Json.copyOf(message);
        translated.remove("tool_calls");
        translated.put("content", Conversation.textOf(translated));
        List<String> images = Json.listAt(message, "content").stream()
                .flatMap(part -> Image.in(part).stream())
                .map(OllamaChat::base64Of)
                .toList();
        if (!images.isEmpty()) {
            translated.put("images", images);
        }
        if (!Json.listAt(message, "tool_calls").isEmpty()) {
            translated.put(
                    "tool_calls",
                    Json.listAt(message, "tool_calls").stream()
                            .map(call -> Json.object()
                                    .with("id", Json.at(call, "id"))
                                    .with(
                                            "function",
                                            Json.copyOf(Json.at(call, "function"))
                                                    .with("arguments", argumentsOf(call))))
                            .toList());
        }
        return List.of(translated);
    }

    private static String base64Of(Image image) {
        if (image.mediaType().isEmpty()) {
            throw new WorkloadException(
                    "A request gives an image by its address, and Ollama fetches none; put the image in a data: URL");
        }
        return image.base64();
    }
}

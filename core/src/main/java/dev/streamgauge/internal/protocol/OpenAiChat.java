package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.WorkloadException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes requests for OpenAI's chat completions API, which takes a list of messages. */
final class OpenAiChat extends OpenAiProtocol {
    @Override
    public String name() {
        return "chat";
    }

    @Override
    public List<String> backends() {
        return List.of("openai-chat");
    }

    @Override
    public String route() {
        return "/v1/chat/completions";
    }

    @Override
    public boolean takesMessages() {
        return true;
    }

    @Override
    public String lengthField() {
        return "max_completion_tokens";
    }

    @Override
    public Map<String, @Nullable Object> body(String model, Request request) {
        return Json.object()
                .with("model", model)
                .with("messages", messagesOf(request))
                .with(lengthField(), request.maxOutputTokens());
    }

    static List<Map<String, String>> messagesOf(Request request) {
        return request
                .messages()
                .or(() -> request.text().map(text -> List.of(Message.user(text))))
                .orElseThrow(() -> new WorkloadException(
                        "The chat route cannot take a prompt of token ids; use text, or the completions route"))
                .stream()
                .<Map<String, String>>map(
                        message -> new TreeMap<>(Map.of("role", message.role(), "content", message.text())))
                .toList();
    }
}

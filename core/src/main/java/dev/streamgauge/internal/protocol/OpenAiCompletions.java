package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import dev.streamgauge.workload.Request;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes requests for OpenAI's completions API, which takes a plain prompt as text or as token ids. */
final class OpenAiCompletions extends OpenAiProtocol {
    @Override
    public String name() {
        return "completions";
    }

    @Override
    public List<String> backends() {
        return List.of("openai", "vllm");
    }

    @Override
    public String route() {
        return "/v1/completions";
    }

    @Override
    public boolean takesMessages() {
        return false;
    }

    @Override
    public String lengthField() {
        return "max_tokens";
    }

    @Override
    public Map<String, @Nullable Object> body(String model, Request request) {
        Object prompt = request.text().isPresent()
                ? request.text().get()
                : request.tokenIds().orElseThrow();
        return Json.object().with("model", model).with("prompt", prompt).with(lengthField(), request.maxOutputTokens());
    }
}

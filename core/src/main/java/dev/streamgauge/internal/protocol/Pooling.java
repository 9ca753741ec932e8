package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.WorkloadException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes requests for the pooling APIs, which embed or rerank a batch of inputs and generate no text. Their replies are
 * not streamed.
 */
public abstract class Pooling implements Protocol {
    private Pooling() {}

    /** Returns how many of a dataset's prompts a request takes before its inputs. Reranking takes one as its query. */
    public abstract int leadingPrompts();

    public abstract Json.Fields body(String model, List<Request> prompts);

    @Override
    public Map<String, @Nullable Object> body(String model, Request request) {
        return body(model, Collections.nCopies(1 + leadingPrompts(), request));
    }

    @Override
    public boolean generates() {
        return false;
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
    public Map<String, Object> streamingFields(boolean streaming) {
        return Map.of();
    }

    @Override
    public Json.Fields toNativeFormat(Json.Fields body) {
        body.keySet().removeAll(Set.of("ignore_eos", lengthField()));
        return body;
    }

    /** These replies have no events, but a reader always needs a dialect. */
    @Override
    public EventParser.Dialect dialect() {
        return OpenAiProtocol.EVENTS;
    }

    private static Object inputOf(Request prompt) {
        if (prompt.isBody()) {
            throw new WorkloadException(
                    "Embeddings and reranking take texts, and the dataset has whole chat requests; use prompts");
        }
        return prompt.text()
                .or(() -> prompt.messages().map(all -> Text.join("\n", all, Message::text)))
                .map(Object.class::cast)
                .orElseGet(() -> prompt.tokenIds().orElseThrow());
    }

    static final class Embeddings extends Pooling {
        @Override
        public String name() {
            return "embeddings";
        }

        @Override
        public List<String> backends() {
            return List.of("openai-embeddings");
        }

        @Override
        public String route() {
            return "/v1/embeddings";
        }

        @Override
        public int leadingPrompts() {
            return 0;
        }

        @Override
        public Json.Fields body(String model, List<Request> prompts) {
            return Json.object()
                    .with("model", model)
                    .with("input", prompts.stream().map(Pooling::inputOf).toList());
        }
    }

    static final class Rerank extends Pooling {
        @Override
        public String name() {
            return "rerank";
        }

        @Override
        public List<String> backends() {
            return List.of("vllm-rerank");
        }

        @Override
        public String route() {
            return "/v1/rerank";
        }

        @Override
        public int leadingPrompts() {
            return 1;
        }

        @Override
        public Json.Fields body(String model, List<Request> prompts) {
            if (prompts.stream().anyMatch(prompt -> prompt.tokenIds().isPresent())) {
                throw new WorkloadException("Reranking cannot take a prompt of token ids; use text");
            }
            List<Object> texts = prompts.stream().map(Pooling::inputOf).toList();
            return Json.object()
                    .with("model", model)
                    .with("query", texts.get(0))
                    .with("documents", texts.subList(1, texts.size()));
        }
    }
}

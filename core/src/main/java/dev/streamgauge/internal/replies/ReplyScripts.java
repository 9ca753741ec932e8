package dev.streamgauge.internal.replies;

import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes the simulated replies that the simulator and the JIT warm-up send. It creates the {@link ReplyScript} for each
 * API that generates text, and the whole replies of the embedding and reranking APIs. The replies have the same shapes
 * as those of vLLM and Ollama, but no model produces them.
 */
public final class ReplyScripts {
    private static final int EMBEDDING_LENGTH = 64;

    private ReplyScripts() {}

    public static ReplyScript of(Protocol api, ReplyScript.Facts facts) {
        if (api.equals(Protocols.RESPONSES)) {
            return new Responses(facts);
        }
        if (api.equals(Protocols.MESSAGES)) {
            return new Messages(facts);
        }
        return api.equals(Protocols.OLLAMA)
                ? new Ollama(facts)
                : new OpenAi(facts, api.takesMessages(), Instant.now().getEpochSecond());
    }

    private static String namedEvent(String type, String fields) {
        return "event: " + type + "\ndata: {\"type\":\"" + type + "\"" + fields + "}\n\n";
    }

    private record OpenAi(Facts facts, boolean chat, long created) implements ReplyScript {
        private String start(boolean streaming) {
            String chatObject = streaming ? "chat.completion.chunk" : "chat.completion";
            String object = chat ? chatObject : "text_completion";
            return "{\"id\":\"sim-" + facts.number() + "\",\"object\":\"" + object + "\",\"created\":" + created
                    + ",\"model\":" + facts.quotedModel() + ",\"choices\":[";
        }

        @Override
        public List<String> opening() {
            String roleChoice =
                    "{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"\"},\"logprobs\":null,\"finish_reason\":null}]}";
            return chat ? List.of(event(start(true) + roleChoice)) : List.of();
        }

        @Override
        public String beforeText() {
            return "data: " + start(true) + "{\"index\":0," + (chat ? "\"delta\":{\"content\":\"" : "\"text\":\"");
        }

        @Override
        public String afterText(boolean isLast) {
            return (chat ? "\"}" : "\"") + ",\"logprobs\":null,\"finish_reason\":" + (isLast ? "\"length\"" : "null")
                    + "}]}\n\n";
        }

        @Override
        public List<String> closing(Supplier<String> text) {
            return facts.withUsage()
                    ? List.of(event(start(true) + "]" + usage() + "}"), event("[DONE]"))
                    : afterError();
        }

        @Override
        public List<String> afterError() {
            return List.of(event("[DONE]"));
        }

        @Override
        public String whole(String text) {
            String output = chat
                    ? "\"message\":{\"role\":\"assistant\",\"content\":\"" + text + "\"}"
                    : "\"text\":\"" + text + "\"";
            return start(false) + "{\"index\":0," + output + ",\"logprobs\":null,\"finish_reason\":\"length\"}]"
                    + usage() + "}";
        }

        private String usage() {
            String cached = facts.cachedTokens() < 0
                    ? ""
                    : ",\"prompt_tokens_details\":{\"cached_tokens\":" + facts.cachedTokens() + "}";
            long total = (long) facts.inputTokens() + facts.outputTokens();
            return !facts.withUsage()
                    ? ""
                    : ",\"usage\":{\"prompt_tokens\":" + facts.inputTokens() + ",\"total_tokens\":" + total
                            + ",\"completion_tokens\":" + facts.outputTokens() + cached + "}";
        }
    }

    private record Responses(Facts facts) implements ReplyScript {
        private String start() {
            return "{\"id\":\"sim-" + facts.number() + "\",\"object\":\"response\",\"model\":" + facts.quotedModel();
        }

        private static String item(String text) {
            return "{\"id\":\"msg\",\"type\":\"message\",\"role\":\"assistant\",\"content\":[{\"type\":\"output_text\",\"text\":\""
                    + text + "\"}]}";
        }

        @Override
        public List<String> opening() {
            return List.of(
                    namedEvent(
                            "response.created",
                            ",\"response\":" + start() + ",\"status\":\"in_progress\",\"output\":[]}"),
                    namedEvent("response.output_item.added", ",\"output_index\":0,\"item\":" + item("")));
        }

        @Override
        public String beforeText() {
            return "event: response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"";
        }

        @Override
        public String afterText(boolean isLast) {
            return "\",\"item_id\":\"msg\",\"output_index\":0,\"type\":\"response.output_text.delta\"}\n\n";
        }

        @Override
        public List<String> closing(Supplier<String> text) {
            String all = text.get();
            return List.of(
                    namedEvent("response.output_item.done", ",\"output_index\":0,\"item\":" + item(all)),
                    namedEvent("response.incomplete", ",\"response\":" + whole(all)));
        }

        @Override
        public String whole(String text) {
            String cached = facts.cachedTokens() < 0
                    ? ""
                    : ",\"input_tokens_details\":{\"cached_tokens\":" + facts.cachedTokens() + "}";
            String usage = ",\"usage\":{\"input_tokens\":" + facts.inputTokens() + ",\"output_tokens\":"
                    + facts.outputTokens() + cached + "}";
            return start()
                    + ",\"status\":\"incomplete\",\"incomplete_details\":{\"reason\":\"max_output_tokens\"},\"output\":["
                    + item(text) + "]" + (facts.withUsage() ? usage : "") + "}";
        }
    }

    private record Messages(Facts facts) implements ReplyScript {
        private String message(String rest, int outputTokens) {
            String cached = facts.cachedTokens() < 0 ? "" : ",\"cache_read_input_tokens\":" + facts.cachedTokens();
            String usage = ",\"usage\":{\"input_tokens\":" + (facts.inputTokens() - Math.max(0, facts.cachedTokens()))
                    + cached + ",\"output_tokens\":" + outputTokens + "}";
            return "{\"id\":\"sim-" + facts.number() + "\",\"type\":\"message\",\"role\":\"assistant\",\"model\":"
                    + facts.quotedModel() + rest + (facts.withUsage() ? usage : "") + "}";
        }

        @Override
        public List<String> opening() {
            return List.of(
                    namedEvent("message_start", ",\"message\":" + message(",\"content\":[]", 0)),
                    namedEvent(
                            "content_block_start", ",\"index\":0,\"content_block\":{\"type\":\"text\",\"text\":\"\"}"));
        }

        @Override
        public String beforeText() {
            return "event: content_block_delta\ndata: {\"type\":\"content_block_delta\",\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":\"";
        }

        @Override
        public String afterText(boolean isLast) {
            return "\"}}\n\n";
        }

        @Override
        public List<String> closing(Supplier<String> text) {
            String usage = facts.withUsage() ? ",\"usage\":{\"output_tokens\":" + facts.outputTokens() + "}" : "";
            return List.of(
                    namedEvent("content_block_stop", ",\"index\":0"),
                    namedEvent("message_delta", ",\"delta\":{\"stop_reason\":\"max_tokens\"}" + usage),
                    namedEvent("message_stop", ""));
        }

        @Override
        public String whole(String text) {
            return message(
                    ",\"content\":[{\"type\":\"text\",\"text\":\"" + text + "\"}],\"stop_reason\":\"max_tokens\"",
                    facts.outputTokens());
        }
    }

    private record Ollama(Facts facts) implements ReplyScript {
        @Override
        public List<String> opening() {
            return List.of();
        }

        @Override
        public String beforeText() {
            return "{\"model\":" + facts.quotedModel() + ",\"message\":{\"role\":\"assistant\",\"content\":\"";
        }

        @Override
        public String afterText(boolean isLast) {
            return "\"},\"done\":false}\n";
        }

        @Override
        public List<String> closing(Supplier<String> text) {
            return List.of(event(whole("")));
        }

        @Override
        public String whole(String text) {
            String cached = facts.cachedTokens() < 0 ? "" : ",\"prompt_eval_cached_count\":" + facts.cachedTokens();
            String usage = ",\"prompt_eval_count\":" + facts.inputTokens() + cached + ",\"eval_count\":"
                    + facts.outputTokens();
            return beforeText() + text + "\"},\"done\":true,\"done_reason\":\"length\""
                    + (facts.withUsage() ? usage : "") + "}";
        }

        @Override
        public String event(String json) {
            return json + "\n";
        }

        @Override
        public String contentType() {
            return "application/x-ndjson";
        }
    }

    /** Returns the whole reply of an API that embeds or scores the given number of inputs. */
    public static String pooled(Protocol api, ReplyScript.Facts facts, int inputs) {
        boolean embeds = api.equals(Protocols.EMBEDDINGS);
        String result = embeds
                ? "\"embedding\":[" + "-0.0123456,".repeat(EMBEDDING_LENGTH - 1) + "0.5]"
                : "\"relevance_score\":0.5";
        String usage = ",\"usage\":{\"prompt_tokens\":" + facts.inputTokens() + ",\"total_tokens\":"
                + facts.inputTokens() + "}";
        return IntStream.range(0, inputs)
                .mapToObj(index -> "{\"index\":" + index + "," + result + "}")
                .collect(Collectors.joining(
                        ",",
                        "{\"model\":" + facts.quotedModel() + (embeds ? ",\"data\":[" : ",\"results\":["),
                        "]" + (facts.withUsage() ? usage : "") + "}"));
    }
}

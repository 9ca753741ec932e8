package dev.streamgauge.internal.replies;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Writes the simulated replies that the simulator and the JIT warm-up send. It creates the {@link ReplyScript} for each
 * API that generates text. The replies have the same shapes
 * as those of vLLM and Ollama, but no model produces them.
 */
public final class ReplyScripts {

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
            return (chat ? "\"}" : "\"") + ",\"logprobs\":null,\"finish_reason\":"
                    + (isLast && facts.ending().calls().isEmpty() ? reason() : "null") + "}]}\n\n";
        }

        private String reason() {
            return '"' + facts.finishReason("length", "stop", "tool_calls") + '"';
        }

        private List<String> calls() {
            return facts.calls((i, call) -> Json.object()
                    .with("index", i)
                    .with("id", facts.callId(i))
                    .with("type", "function")
                    .with("function", Json.object().with("name", call.name()).with("arguments", call.argumentsJson())));
        }

        @Override
        public List<String> closing(Supplier<String> text) {
            List<String> events = new ArrayList<>();
            calls().forEach(call -> events.add(event(
                    start(true) + "{\"index\":0,\"delta\":{\"tool_calls\":[" + call + "]},\"finish_reason\":null}]}")));
            if (!events.isEmpty()) {
                events.add(event(start(true) + "{\"index\":0,\"delta\":{},\"finish_reason\":" + reason() + "}]}"));
            }
            if (facts.withUsage()) {
                events.add(event(start(true) + "]" + usage() + "}"));
            }
            return Copies.joined(events, afterError());
        }

        @Override
        public List<String> afterError() {
            return List.of(event("[DONE]"));
        }

        @Override
        public String whole(String text) {
            String calls = calls().isEmpty() ? "" : ",\"tool_calls\":" + calls();
            String output = chat
                    ? "\"message\":{\"role\":\"assistant\",\"content\":\"" + text + "\"" + calls + "}"
                    : "\"text\":\"" + text + "\"";
            return start(false) + "{\"index\":0," + output + ",\"logprobs\":null,\"finish_reason\":" + reason() + "}]"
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
            List<String> events = new ArrayList<>(
                    List.of(namedEvent("response.output_item.done", ",\"output_index\":0,\"item\":" + item(all))));
            for (int i = 0; i < facts.ending().calls().size(); i++) {
                String place = ",\"output_index\":" + (i + 1);
                String arguments = Json.toText(facts.ending().calls().get(i).argumentsJson());
                events.add(namedEvent(
                        "response.output_item.added",
                        place + ",\"item\":" + calls(false).get(i)));
                events.add(namedEvent(
                        "response.function_call_arguments.delta",
                        place + ",\"item_id\":\"" + facts.callId(i) + "\",\"delta\":" + arguments));
                events.add(namedEvent(
                        "response.output_item.done",
                        place + ",\"item\":" + calls(true).get(i)));
            }
            return Copies.plus(events, namedEvent("response." + status(), ",\"response\":" + whole(all)));
        }

        private String status() {
            return facts.finishReason("incomplete", "completed", "completed");
        }

        private List<String> calls(boolean hasArguments) {
            return facts.calls((i, call) -> Json.object()
                    .with("id", facts.callId(i))
                    .with("type", "function_call")
                    .with("call_id", facts.callId(i))
                    .with("name", call.name())
                    .with("arguments", hasArguments ? call.argumentsJson() : ""));
        }

        @Override
        public String whole(String text) {
            String cached = facts.cachedTokens() < 0
                    ? ""
                    : ",\"input_tokens_details\":{\"cached_tokens\":" + facts.cachedTokens() + "}";
            String usage = ",\"usage\":{\"input_tokens\":" + facts.inputTokens() + ",\"output_tokens\":"
                    + facts.outputTokens() + cached + "}";
            String details =
                    facts.ending().isAtLimit() ? ",\"incomplete_details\":{\"reason\":\"max_output_tokens\"}" : "";
            return start() + ",\"status\":\"" + status() + "\"" + details + ",\"output\":"
                    + Copies.joined(List.of(item(text)), calls(true)) + (facts.withUsage() ? usage : "") + "}";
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
            List<String> events = new ArrayList<>(List.of(namedEvent("content_block_stop", ",\"index\":0")));
            for (int i = 0; i < facts.ending().calls().size(); i++) {
                String place = ",\"index\":" + (i + 1);
                String arguments = Json.toText(facts.ending().calls().get(i).argumentsJson());
                events.add(namedEvent(
                        "content_block_start",
                        place + ",\"content_block\":" + calls(false).get(i)));
                events.add(namedEvent(
                        "content_block_delta",
                        place + ",\"delta\":{\"type\":\"input_json_delta\",\"partial_json\":" + arguments + "}"));
                events.add(namedEvent("content_block_stop", place));
            }
            return Copies.joined(
                    events,
                    List.of(
                            namedEvent("message_delta", ",\"delta\":{" + stopReason() + "}" + usage),
                            namedEvent("message_stop", "")));
        }

        private String stopReason() {
            return "\"stop_reason\":\"" + facts.finishReason("max_tokens", "end_turn", "tool_use") + "\"";
        }

        private List<String> calls(boolean hasArguments) {
            return facts.calls((i, call) -> Json.object()
                    .with("type", "tool_use")
                    .with("id", facts.callId(i))
                    .with("name", call.name())
                    .with("input", hasArguments ? call.arguments() : Map.of()));
        }

        @Override
        public String whole(String text) {
            List<String> blocks = text.isEmpty() ? List.of() : List.of("{\"type\":\"text\",\"text\":\"" + text + "\"}");
            return message(
                    ",\"content\":" + Copies.joined(blocks, calls(true)) + "," + stopReason(), facts.outputTokens());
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
            String last = event(end("", ""));
            return calls().isEmpty()
                    ? List.of(last)
                    : List.of(event(beforeText() + "\"" + calls() + "},\"done\":false}"), last);
        }

        private String calls() {
            List<String> calls = facts.calls((i, call) -> Json.object()
                    .with("id", facts.callId(i))
                    .with("function", Json.object().with("name", call.name()).with("arguments", call.arguments())));
            return calls.isEmpty() ? "" : ",\"tool_calls\":" + calls;
        }

        @Override
        public String whole(String text) {
            return end(text, calls());
        }

        private String end(String text, String calls) {
            String cached = facts.cachedTokens() < 0 ? "" : ",\"prompt_eval_cached_count\":" + facts.cachedTokens();
            String usage = ",\"prompt_eval_count\":" + facts.inputTokens() + cached + ",\"eval_count\":"
                    + facts.outputTokens();
            return beforeText() + text + "\"" + calls + "},\"done\":true,\"done_reason\":\""
                    + facts.finishReason("length", "stop", "stop") + "\"" + (facts.withUsage() ? usage : "") + "}";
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
}

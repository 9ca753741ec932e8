package dev.streamgauge.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;

/** Replies shaped like vLLM's, as the bytes on the wire. */
public final class Streams {
    public static final String HEAD =
            "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";
    public static final String END = chunk("[DONE]") + "0\r\n\r\n";

    private static final List<String> TEXTS = List.of(" the", " quick", ",", " brown", "\\n", " café");

    private Streams() {}

    /** An event of about 300 bytes. */
    public static String event(int number, boolean runningUsage) {
        return "{\"id\":\"cmpl-b7650d97f1130254\",\"object\":\"text_completion\",\"created\":1798177411,\"model\":\"openai/gpt-oss-120b\","
                + "\"choices\":[{\"index\":0,\"text\":\"" + TEXTS.get(number % TEXTS.size())
                + "\",\"logprobs\":null,\"finish_reason\":null,\"stop_reason\":null,\"prompt_token_ids\":null,\"token_ids\":null}],\"usage\":"
                + (runningUsage ? "{\"prompt_tokens\":1024,\"completion_tokens\":" + (number + 1) + "}" : "null") + "}";
    }

    public static String eventWithLogProbabilities(int number) {
        String token = "\"token\":\"" + TEXTS.get(number % TEXTS.size()) + "\",\"logprob\":-0." + (number * 7919 + 1)
                + ",\"bytes\":[32" + ",116".repeat(number % 5) + "]";
        return event(number, false)
                .replace(
                        "\"logprobs\":null",
                        "\"logprobs\":{\"content\":[{" + token + ",\"top_logprobs\":[{" + token + "}]}]}");
    }

    public static String chunk(String data) {
        String event = "data: " + data + "\n\n";
        return Integer.toHexString(event.getBytes(UTF_8).length) + "\r\n" + event + "\r\n";
    }

    /** Returns the text in native memory, as a socket's buffer holds it. */
    public static ByteBuffer buffer(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return ByteBuffer.allocateDirect(bytes.length).put(0, bytes);
    }
}

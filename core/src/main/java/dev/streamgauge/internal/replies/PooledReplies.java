package dev.streamgauge.internal.replies;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes the simulated replies of the embedding and reranking APIs. */
public final class PooledReplies {
    private PooledReplies() {}

    /** Returns a reply with an embedding of each input, as numbers or else in Base64. */
    public static String embeddings(ReplyScript.Facts facts, List<String> inputs, int width, boolean isBase64) {
        return reply(facts, "data", inputs.size(), index -> {
            float[] vector = embeddingOf(inputs.get(index), width);
            return "\"object\":\"embedding\",\"embedding\":" + (isBase64 ? base64(vector) : Arrays.toString(vector));
        });
    }

    public static String scores(ReplyScript.Facts facts, int inputs) {
        return reply(facts, "results", inputs, index -> "\"relevance_score\":0.5");
    }

    /** Each word adds to one dimension, so that texts which share words are close, and a search among them finds something. The length is 1. */
    private static float[] embeddingOf(String text, int width) {
        float[] vector = new float[width];
        for (String word : text.toLowerCase(Locale.ROOT).split("[^\\p{L}\\p{N}]+", -1)) {
            vector[Math.floorMod(word.hashCode(), width)] += word.isEmpty() ? 1e-3f : 1;
        }
        double length = Math.sqrt(IntStream.range(0, width)
                .mapToDouble(i -> vector[i] * vector[i])
                .sum());
        for (int i = 0; i < width; i++) {
            vector[i] = (float) (vector[i] / length);
        }
        return vector;
    }

    private static String base64(float[] vector) {
        byte[] bytes = new byte[Float.BYTES * vector.length];
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().put(vector);
        return '"' + Base64.getEncoder().encodeToString(bytes) + '"';
    }

    private static String reply(ReplyScript.Facts facts, String field, int inputs, IntFunction<String> result) {
        String usage = ",\"usage\":{\"prompt_tokens\":" + facts.inputTokens() + ",\"total_tokens\":"
                + facts.inputTokens() + "}";
        return IntStream.range(0, inputs)
                .mapToObj(index -> "{\"index\":" + index + "," + result.apply(index) + "}")
                .collect(Collectors.joining(
                        ",",
                        "{\"object\":\"list\",\"model\":" + facts.quotedModel() + ",\"" + field + "\":[",
                        "]" + (facts.withUsage() ? usage : "") + "}"));
    }
}

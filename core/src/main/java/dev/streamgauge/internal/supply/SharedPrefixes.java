package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Measures how much of a dataset's prompts repeats the start of an earlier prompt, as a common system message does. A prefix cache is
 * expected to hit that much, and any more shows that the server had seen the prompts before.
 */
final class SharedPrefixes {
    private static final int BLOCK_CHARACTERS = 32;

    /** The share is taken from the first prompts, which bounds the memory. */
    private static final int MAX_BLOCKS = 200_000;

    private final Set<Long> seen = new HashSet<>();
    private long blocks;
    private long repeatedBlocks;

    synchronized void add(Request request) {
        if (blocks >= MAX_BLOCKS) {
            return;
        }
        String prompt = textOf(request);
        long hash = 0;
        for (int from = 0; from < prompt.length(); from += BLOCK_CHARACTERS) {
            // A block's hash covers all the text before it, as a prefix cache's does.
            hash = hash * 0x9E3779B97F4A7C15L
                    + prompt.substring(from, Math.min(prompt.length(), from + BLOCK_CHARACTERS))
                            .hashCode();
            blocks++;
            if (!seen.add(hash)) {
                repeatedBlocks++;
            }
        }
    }

    private static String textOf(Request request) {
        if (request.isBody()) {
            return Stream.of("tools", "instructions", "system", "messages", "prompt", "input")
                    .map(request.extraBody()::get)
                    .filter(Objects::nonNull)
                    .map(Json::toText)
                    .collect(Collectors.joining());
        }
        return request.text()
                .or(() -> request.messages().map(messages -> Text.join("\n", messages, Message::text)))
                .orElseGet(() -> Arrays.toString(request.tokenIds().orElse(null)));
    }

    synchronized double share() {
        return repeatedBlocks / (double) Math.max(1, blocks);
    }
}

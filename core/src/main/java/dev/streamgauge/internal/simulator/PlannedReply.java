package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.replies.ReplyScript;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says what the simulator will answer to one request.
 *
 * @param tokens the pieces of a scripted text; null for made-up words
 * @param textTokens how many of the output tokens are text. The rest are those of the tool calls.
 */
record PlannedReply(@Nullable List<String> tokens, int textTokens, int outputTokens, ReplyScript.Ending ending) {
    /** A token starts at each word, and at each name or value of JSON that has no spaces. */
    private static final Pattern TOKEN_START = Pattern.compile("(?<=\\S)(?=\\s+\\S)|(?<=[,:])(?=[\"\\[{])");

    static PlannedReply words(int count, boolean isAtLimit) {
        return new PlannedReply(null, count, count, new ReplyScript.Ending(isAtLimit, List.of()));
    }

    /** The limit cuts a text short, and then there is no call. It never cuts a call. */
    static PlannedReply of(ScriptedReply reply, int limit) {
        List<String> tokens = reply.text().isEmpty() ? List.of() : List.of(TOKEN_START.split(reply.text(), -1));
        if (tokens.size() > limit) {
            return new PlannedReply(tokens.subList(0, limit), limit, limit, new ReplyScript.Ending(true, List.of()));
        }
        int ofCalls = reply.calls().stream()
                .mapToInt(call -> 1 + TOKEN_START.split(call.argumentsJson(), -1).length)
                .sum();
        return new PlannedReply(
                tokens, tokens.size(), tokens.size() + ofCalls, new ReplyScript.Ending(false, reply.calls()));
    }
}

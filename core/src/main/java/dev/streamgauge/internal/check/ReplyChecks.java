package dev.streamgauge.internal.check;

import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.workload.CheckedReply;
import dev.streamgauge.workload.Tokenizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds what is done with the text of each successful reply of one part of a workload: the checks on it, and the counting of its
 * tokens if the server gave no count.
 *
 * @param tokenizer null unless output tokens are to be counted
 */
public record ReplyChecks(
        List<Map.Entry<String, Predicate<CheckedReply>>> checks,
        @Nullable Tokenizer tokenizer) {
    private record Received(String text, RequestResult request) implements CheckedReply {}

    public static ReplyChecks of(WorkloadPart part, @Nullable Tokenizer tokenizer) {
        List<Map.Entry<String, Predicate<CheckedReply>>> checks = new ArrayList<>();
        part.get(WorkloadSettings.REQUIRED_TEXT).forEach((name, regex) -> checks.add(Map.entry(name, finding(regex))));
        part.get(WorkloadSettings.FORBIDDEN_TEXT)
                .forEach((name, regex) ->
                        checks.add(Map.entry(name, finding(regex).negate())));
        checks.addAll(part.functions().checks().entrySet());
        return new ReplyChecks(List.copyOf(checks), tokenizer);
    }

    private static Predicate<CheckedReply> finding(String regex) {
        Pattern pattern = Pattern.compile(regex);
        return reply -> pattern.matcher(reply.text()).find();
    }

    public boolean isEmpty() {
        return checks.isEmpty() && tokenizer == null;
    }

    /** Counts the reply's tokens into its row if that is needed, and returns why the reply fails, if it does. The first check that fails counts. */
    Optional<String> failureOf(RequestRow row, String text) {
        String step = "the tokenizer";
        try {
            if (tokenizer != null && row.estimated) {
                row.outputTokens = Math.max(1, tokenizer.encode(text).length);
                row.isTokenized = true;
            }
            for (Map.Entry<String, Predicate<CheckedReply>> check : checks) {
                step = "the check \"" + check.getKey() + "\"";
                if (!check.getValue().test(new Received(text, row))) {
                    return Optional.of(step + " failed");
                }
            }
            return Optional.empty();
        } catch (Throwable e) {
            // An assertion's error is the usual way for a check in a test to fail.
            return Optional.of(step + " threw " + e);
        }
    }
}

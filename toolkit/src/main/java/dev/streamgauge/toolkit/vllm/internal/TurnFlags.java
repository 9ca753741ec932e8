package dev.streamgauge.toolkit.vllm.internal;

import static dev.streamgauge.internal.setting.SettingValues.set;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.workload.Conversations;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Distribution;
import dev.streamgauge.workload.FileDataset;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Conversations. A {@code DIST} is a number or a distribution. */
final class TurnFlags {
    @Option(
            names = "--multi-turn",
            description = "Send conversations, which --num-prompts, the rate and the cap then count.")
    boolean multiTurn;

    @Option(
            names = "--multi-turn-num-turns",
            paramLabel = "DIST",
            description =
                    "Default 3, or all of a file's. A DIST is a number, uniform:MIN:MAX, exponential:MEAN, normal:MEAN:SD or lognormal:MEAN:SD.")
    private @Nullable String numTurns;

    @Option(
            names = "--multi-turn-min-turns",
            paramLabel = "N",
            description = "The fewest turns; a file's shorter conversations are left out.")
    int minTurns;

    @Option(names = "--multi-turn-max-turns", paramLabel = "N", description = "The most turns.")
    int maxTurns;

    @Option(names = "--multi-turn-concurrency", paramLabel = "N", description = "Replaces --max-concurrency.")
    @Nullable
    Integer concurrency;

    @Option(
            names = "--multi-turn-delay-ms",
            paramLabel = "DIST",
            description = "The think time before each later turn. Default 0.")
    private @Nullable String delayMillis;

    @Option(
            names = "--per-turn-input-len",
            paramLabel = "DIST",
            description = "Of each random message after the first. Default: as the first.")
    private @Nullable String laterInput;

    @Option(names = "--per-turn-output-len", paramLabel = "DIST", description = "Replaces the dataset's output length.")
    private @Nullable String output;

    @Option(
            names = "--multi-turn-system-len",
            paramLabel = "N",
            description = "A random system prompt that all share. Default 0.")
    private @Nullable Integer systemTokens;

    @Option(
            names = "--multi-turn-replies",
            paramLabel = "NAME",
            description = "What is fed back: live (the default) or recorded.")
    private @Nullable String replies;

    @Option(
            names = "--multi-turn-tool-result",
            paramLabel = "TEXT",
            description = "Answers each tool call. Default: the next turn's text.")
    private @Nullable String toolResult;

    @Option(
            names = "--multi-turn-overflow",
            paramLabel = "NAME",
            description =
                    "When a turn will not fit: fail, stop or drop-oldest. Default: stop with --max-model-len, and otherwise fail.")
    private @Nullable String overflow;

    @Option(
            names = "--multi-turn-prefix-global-ratio",
            paramLabel = "R",
            description = "Send no history, and share this much of each message among all.")
    String globalRatio = "0";

    @Option(
            names = "--multi-turn-prefix-conversation-ratio",
            paramLabel = "R",
            description = "Send no history, and share this much within a conversation.")
    String conversationRatio = "0";

    @Option(
            names = "--session-header",
            paramLabel = "NAME",
            description = "Carries each conversation's id. Default X-Session-ID.")
    @Nullable
    String sessionHeader;

    /** {@code lengths} gives what --random-range-ratio makes of an input length. */
    Dataset applyTo(Dataset source, boolean hasContext, IntFunction<RangeRatio.Range> lengths) {
        requireNoneWithout();
        if (!multiTurn) {
            return source;
        }
        Conversations talks = turns(Dataset.conversations(source), source instanceof FileDataset);
        talks = distribution(talks, "--multi-turn-delay-ms", delayMillis, Conversations::thinkTimeMillis);
        talks = distribution(talks, "--per-turn-input-len", laterInput(lengths), Conversations::laterInputTokens);
        talks = distribution(talks, "--per-turn-output-len", output, Conversations::outputTokens);
        talks = set(talks, "--multi-turn-system-len", systemTokens, Conversations::systemPrompt);
        talks = set(talks, "--multi-turn-tool-result", toolResult, Conversations::toolResult);
        talks = replies != null
                        && SettingValues.oneOf("--multi-turn-replies", replies, "live", "recorded")
                                .equals("recorded")
                ? talks.recordedReplies()
                : talks;
        if (sharesPrefixes()) {
            talks = set(
                    talks,
                    "--multi-turn-prefix-global-ratio and --multi-turn-prefix-conversation-ratio",
                    globalShare(),
                    (before, byAll) -> before.withoutHistory(byAll, conversationShare()));
        }
        return switch (SettingValues.oneOf(
                "--multi-turn-overflow",
                Objects.requireNonNullElse(overflow, hasContext ? "stop" : "fail"),
                "fail",
                "stop",
                "drop-oldest")) {
            case "stop" -> talks.stopAtOverflow();
            case "drop-oldest" -> talks.dropOldestAtOverflow();
            default -> talks;
        };
    }

    private double globalShare() {
        return SettingValues.ratio("--multi-turn-prefix-global-ratio", globalRatio);
    }

    private double conversationShare() {
        return SettingValues.ratio("--multi-turn-prefix-conversation-ratio", conversationRatio);
    }

    private boolean sharesPrefixes() {
        return globalShare() != 0 || conversationShare() != 0;
    }

    void requireNoneWithout() {
        boolean isSet = minTurns != 0
                || maxTurns != 0
                || sharesPrefixes()
                || Stream.<@Nullable Object>of(
                                numTurns,
                                concurrency,
                                delayMillis,
                                laterInput,
                                output,
                                systemTokens,
                                replies,
                                toolResult,
                                overflow)
                        .anyMatch(Objects::nonNull);
        if (isSet && !multiTurn) {
            throw new IllegalArgumentException(
                    "the --multi-turn-* and --per-turn-* flags are for conversations; add --multi-turn");
        }
    }

    private Conversations turns(Conversations talks, boolean isFile) {
        Checks.atLeast("--multi-turn-min-turns", minTurns, 0);
        Checks.atLeast("--multi-turn-max-turns", maxTurns, maxTurns == 0 ? 0 : Math.max(1, minTurns));
        if (isFile) {
            Conversations cut = distribution(
                    talks,
                    maxTurns > 0 ? "--multi-turn-max-turns" : "--multi-turn-num-turns",
                    maxTurns > 0 ? Integer.toString(maxTurns) : numTurns,
                    Conversations::turns);
            return set(cut, "--multi-turn-min-turns", minTurns > 0 ? minTurns : null, Conversations::minTurns);
        }
        String usual = Objects.requireNonNullElse(numTurns, "3");
        if (minTurns == 0 && maxTurns == 0) {
            return distribution(talks, "--multi-turn-num-turns", usual, Conversations::turns);
        }
        String range = "uniform:" + (minTurns > 0 ? minTurns : usual) + ":" + (maxTurns > 0 ? maxTurns : usual);
        return distribution(talks, "--multi-turn-min-turns to --multi-turn-max-turns", range, Conversations::turns);
    }

    /** As in vLLM, 0 means the first turn's length, and a plain number is varied by the range ratio. */
    private @Nullable String laterInput(IntFunction<RangeRatio.Range> lengths) {
        if (laterInput == null || !laterInput.matches("\\d{1,8}")) {
            return laterInput;
        }
        int tokens = Integer.parseInt(laterInput);
        RangeRatio.Range range = lengths.apply(tokens);
        return tokens == 0
                ? null
                : range.minimum() == range.maximum()
                        ? laterInput
                        : "uniform:" + range.minimum() + ":" + range.maximum();
    }

    private static Conversations distribution(
            Conversations talks,
            String flag,
            @Nullable String text,
            BiFunction<Conversations, Distribution, Conversations> setting) {
        if (text == null) {
            return talks;
        }
        String[] parts = text.strip().toLowerCase(Locale.ROOT).split("\\s*:\\s*", -1);
        double[] numbers = Arrays.stream(parts)
                .skip(parts.length == 1 ? 0 : 1)
                .filter(part -> part.matches("[-+.\\de]+"))
                .mapToDouble(part -> SettingValues.number(flag, part))
                .toArray();
        String form = (parts.length == 1 ? "" : parts[0]) + "/" + numbers.length + "/" + parts.length;
        Supplier<Distribution> distribution = switch (form) {
            case "/1/1" -> () -> Distribution.constant(numbers[0]);
            case "uniform/2/3" -> () -> Distribution.uniform(numbers[0], numbers[1]);
            case "exponential/1/2" -> () -> Distribution.exponential(numbers[0]);
            case "normal/2/3" -> () -> Distribution.normal(numbers[0], numbers[1]);
            case "lognormal/2/3" -> () -> Distribution.logNormal(numbers[0], numbers[1]);
            default ->
                throw SettingValues.bad(
                        flag,
                        text,
                        "use a number, uniform:MIN:MAX, exponential:MEAN, normal:MEAN:SD or lognormal:MEAN:SD");
        };
        return SettingValues.named(flag, () -> setting.apply(talks, distribution.get()));
    }
}

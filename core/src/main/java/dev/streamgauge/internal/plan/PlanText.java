package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.plan.ClientSettings.FORK;
import static dev.streamgauge.internal.plan.ClientSettings.ITERATION;
import static dev.streamgauge.internal.plan.DatasetSettings.*;
import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.setting.ValueTypes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a plan for people, and makes the entries that a result's metadata has for it, by which reports can be
 * grouped. No plan is read back from these words, so they can change freely.
 */
public final class PlanText {
    private PlanText() {}

    /** The whole load, such as "640 requests, concurrency 64, random, 1024 in, 128 out". */
    public static String workload(RunPlan plan) {
        return byPart(plan, PlanText::workload);
    }

    /** The datasets alone, such as "random, 1024 in, 128 out". */
    public static String datasets(RunPlan plan) {
        return byPart(plan, PlanText::dataset);
    }

    /** Describes the datasets with the digest of each file, which tells two files of one kind apart. */
    public static String datasetsWithDigests(RunPlan plan) {
        return byPart(
                plan,
                part -> dataset(part)
                        + part.find(DATASET_DIGEST).map(" #"::concat).orElse(""));
    }

    private static String byPart(RunPlan plan, Function<Settings, String> words) {
        return plan.isMix()
                ? Text.join(
                        "; ",
                        plan.workloads().entrySet(),
                        part -> part.getKey() + " (" + words.apply(part.getValue()) + ")")
                : words.apply(plan.workload());
    }

    /**
     * The entries that a result's metadata has for a plan, such as {@code workload.maxConcurrency}, by which reports can be grouped. They
     * are made from the declarations, and the plan is never read from them.
     */
    public static Map<String, String> metadata(RunPlan plan) {
        Map<String, String> metadata = new LinkedHashMap<>();
        metadata.put("workload.dataset", datasets(plan));
        plan.workloads().forEach((name, part) -> {
            metadata.put(metadataKey(name, SEED.key()), Long.toString(RunPlan.statedSeedOf(part)));
            part.canonical(Setting.Effect.WORKLOAD)
                    .forEach((key, value) -> metadata.put(metadataKey(name, key), value(value)));
        });
        metadata.put(FORK.key(), plan.client().get(FORK).toString());
        metadata.put(ITERATION.key(), plan.client().get(ITERATION).toString());
        return metadata;
    }

    /** The name in the metadata of a setting of this part. A workload that is not a mix has one part with an empty name. */
    public static String metadataKey(String part, String key) {
        return "workload." + (part.isEmpty() ? "" : "part." + part + ".")
                + Pattern.compile("-(\\w)")
                        .matcher(key)
                        .replaceAll(dash -> dash.group(1).toUpperCase(Locale.ROOT));
    }

    /** A setting's written value; null stands for a setting that has none. */
    public static String value(@Nullable Object written) {
        if (written instanceof Double number) {
            return Text.plain(number);
        }
        return written instanceof Map || written instanceof List
                ? Json.toText(written)
                : Objects.toString(written, "unset");
    }

    private static String workload(Settings part) {
        List<String> words = new ArrayList<>();
        String noun = part.get(MULTI_TURN) ? "conversation" : "request";
        if (part.has(REQUESTS)) {
            words.add(Text.count(part.get(REQUESTS), noun));
        } else if (!part.has(DURATION)) {
            words.add("every " + noun);
        }
        part.find(DURATION).ifPresent(time -> words.add(noun + "s for " + ValueTypes.withUnit(time)));
        part.find(MAX_CONCURRENCY).ifPresent(cap -> words.add("concurrency " + cap));
        Arrivals arrivals = Arrivals.of(part);
        if (arrivals.isPaced()) {
            words.add("rate " + arrivals);
        }
        part.find(STAGES).ifPresent(stages -> words.add(Text.join(" then ", stages, Stage::toString)));
        if (part.find(DATASET).filter(DatasetKind::isTrace).isPresent()) {
            words.add("speed " + Text.plain(part.get(TRACE_SPEED)));
        }
        if (part.get(WARMUPS) > 0) {
            words.add(Text.count(part.get(WARMUPS), "warm-up"));
        }
        words.add(dataset(part));
        addIfChanged(words, part, BATCH_SIZE, size -> "batches of " + size);
        addIfChanged(words, part, ADAPTERS, names -> "adapters " + String.join(", ", names));
        addIfChanged(words, part, ADAPTER_ASSIGNMENT, assignment -> "in turn");
        addIfChanged(words, part, API, api -> CustomApiSettings.isCustom(part) ? "custom API" : api);
        addIfChanged(
                words,
                part,
                WorkloadSettings.CANCEL_AFTER,
                time -> Text.percent(part.get(WorkloadSettings.CANCEL_SHARE)) + " giving up after "
                        + ValueTypes.withUnit(time));
        return String.join(", ", words);
    }

    /** Describes the dataset of one part, or returns an empty string if the plan does not record it. */
    public static String dataset(Settings part) {
        List<String> words = new ArrayList<>();
        part.find(DATASET_DESCRIPTION)
                .or(() -> part.find(DATASET).map(kind -> name(kind, part)))
                .ifPresent(words::add);
        addIfChanged(words, part, INPUT_LENGTH, tokens -> tokens + " in");
        addIfChanged(words, part, OUTPUT_LENGTH, tokens -> tokens + " out");
        String prefixes = part.get(PREFIXES) == 1 ? "a shared prefix" : part.get(PREFIXES) + " shared prefixes";
        addIfChanged(words, part, PREFIX_TOKENS, tokens -> prefixes + " of " + tokens);
        addIfChanged(words, part, TOKEN_IDS, on -> "as token ids");
        String sizes = Text.join(" or ", part.get(IMAGE_SIZES), size -> size.width() + "x" + size.height());
        addIfChanged(
                words, part, IMAGES, count -> count + (count.highest() == 1 ? " image of " : " images of ") + sizes);
        addIfChanged(words, part, IN_FILE_ORDER, on -> "in file order");
        addIfChanged(words, part, CHAT_TEMPLATE, on -> "chat template");
        addConversations(words, part);
        addTrace(words, part);
        return String.join(", ", words);
    }

    private static String name(DatasetKind kind, Settings part) {
        return switch (kind) {
            case JSON_LINES -> "jsonl";
            case TIMED_TRACE -> "timed trace";
            case HUB ->
                "hf" + part.find(HUB_SUBSET).map(" subset "::concat).orElse("")
                        + part.find(HUB_SPLIT).map(" split "::concat).orElse("")
                        + part.find(HUB_TEXT_COLUMN).map(" column "::concat).orElse("");
            default -> kind.toString();
        };
    }

    private static void addConversations(List<String> words, Settings part) {
        String turns = part.find(TURNS).map(count -> " of " + count + " turns").orElse("");
        addIfChanged(words, part, MULTI_TURN, on -> "conversations" + turns);
        addIfChanged(words, part, MIN_TURNS, count -> "with at least " + count);
        addIfChanged(words, part, LATER_INPUT_LENGTH, tokens -> tokens + " in after the first");
        addIfChanged(words, part, TURN_OUTPUT_LENGTH, tokens -> tokens + " out a turn");
        addIfChanged(words, part, THINK_MILLIS, millis -> "thinking for " + millis + " ms");
        addIfChanged(words, part, SYSTEM_TOKENS, tokens -> "a system prompt of " + tokens);
        addIfChanged(words, part, REPLIES, replies -> replies + " replies");
        addIfChanged(words, part, TOOL_RESULT, text -> "a fixed tool result");
        addIfChanged(words, part, OVERFLOW, action -> action + " at overflow");
        addIfChanged(
                words,
                part,
                SHARED_BY_ALL,
                share -> "no history but shares of " + Text.plain(share) + " and "
                        + Text.plain(part.find(SHARED_BY_CONVERSATION).orElse(0.0)));
    }

    private static void addTrace(List<String> words, Settings part) {
        addIfChanged(words, part, TRACE_BLOCK_TOKENS, tokens -> "blocks of " + tokens);
        addIfChanged(words, part, TRACE_TIME_UNIT, unit -> "times in units of " + ValueTypes.withUnit(unit));
        Stream.of(TRACE_TIME_KEY, TRACE_INPUT_KEY, TRACE_OUTPUT_KEY, TRACE_IDS_KEY)
                .forEach(setting -> addIfChanged(words, part, setting, key -> "key " + key));
        addIfChanged(words, part, TRACE_FROM, time -> "from " + ValueTypes.withUnit(time));
        addIfChanged(words, part, TRACE_TO, time -> "up to " + ValueTypes.withUnit(time));
        addIfChanged(words, part, TRACE_BUSIEST, time -> "the busiest " + ValueTypes.withUnit(time));
        addIfChanged(words, part, TRACE_MAX_GAP, time -> "gaps of at most " + ValueTypes.withUnit(time));
    }

    private static <T> void addIfChanged(
            List<String> words, Settings part, Setting<T> setting, Function<T, String> phrase) {
        if (!part.find(setting).equals(setting.defaultValue())) {
            words.add(phrase.apply(part.get(setting)));
        }
    }
}

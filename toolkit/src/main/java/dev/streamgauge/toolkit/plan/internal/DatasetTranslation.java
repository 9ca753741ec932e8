package dev.streamgauge.toolkit.plan.internal;

import static dev.streamgauge.internal.plan.DatasetSettings.*;
import static dev.streamgauge.internal.plan.WorkloadSettings.MAX_MODEL_LEN;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.*;

import com.fasterxml.jackson.core.JsonParser;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.dataset.RequestBodies;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.plan.DistributionSpec;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Turns the flags that name a dataset, in vLLM's spellings or ours, into the values of {@link DatasetSettings}. It
 * applies vLLM's defaults for lengths and conversations, and refuses flags that conflict. It also reads a custom file,
 * to see what its records hold and to count them.
 */
final class DatasetTranslation {
    private static final int DEFAULT_CUSTOM_OUTPUT = 256;

    private final SettingReader given;
    private final boolean hasVllmDefaults;
    final DatasetKind kind;

    /** The first request body in a custom file, or empty if the file does not hold whole request bodies. */
    final Optional<Json.Fields> firstBody;

    DatasetTranslation(SettingReader given) {
        this.given = given;
        this.hasVllmDefaults = !given.get(WITHOUT_VLLM_DEFAULTS);
        // The style always counts as used, because imported commands of other clients set it even without a ratio.
        given.take(RANGE_RATIO_STYLE);
        DatasetKind named = given.find(DATASET).orElse(DatasetKind.RANDOM);
        if (given.has(TRACE_FILE) && (given.has(DATASET_PATH) || named != DatasetKind.RANDOM)) {
            throw SettingException.about(TRACE_FILE, "is the dataset, so leave out --dataset-name and --dataset-path");
        }
        this.kind = given.has(TRACE_FILE) ? DatasetKind.TRACE : named;
        this.firstBody = kind == DatasetKind.JSON_LINES ? RequestBodies.firstIn(file()) : Optional.empty();
    }

    boolean isRandom() {
        return List.of(DatasetKind.RANDOM, DatasetKind.RANDOM_WITH_IMAGES, DatasetKind.RANDOM_TO_RERANK)
                .contains(kind);
    }

    boolean needsMessages() {
        return given.get(MULTI_TURN)
                || given.has(IMAGES)
                || kind == DatasetKind.RANDOM_WITH_IMAGES
                || kind == DatasetKind.JSON_LINES_WITH_IMAGES;
    }

    /** Returns the dataset's settings. For reranking, vLLM's input length covers a query and one document together. */
    Settings translate(boolean isRerank) {
        Settings dataset = switch (kind) {
            case RANDOM, RANDOM_TO_RERANK -> random(isRerank ? 2 : 1).plus(given.take(TOKEN_IDS, IMAGES, IMAGE_SIZES));
            case RANDOM_WITH_IMAGES -> random(1).plus(ImageTranslation.of(given));
            case PREFIX_REPETITION -> prefixRepetition();
            case SHAREGPT -> records(kind, () -> given.find(SHAREGPT_OUTPUT_LEN).orElse(-1));
            case HUB ->
                records(kind, () -> given.find(HUB_OUTPUT_LEN).orElse(-1)).plus(given.take(DatasetSettings.HUB));
            case JSON_LINES, JSON_LINES_WITH_IMAGES -> custom();
            case TRACE, TIMED_TRACE -> trace();
            case LIST, OWN ->
                throw SettingException.about(
                        DATASET, "is " + kind + ", which only a Java program can make; name another");
        };
        return given.get(MULTI_TURN) ? dataset.plus(conversations(dataset.has(DATASET_PATH))) : dataset;
    }

    Path file() {
        return given.find(given.has(TRACE_FILE) ? TRACE_FILE : DATASET_PATH)
                .orElseThrow(() -> SettingException.about(DATASET, kind + " needs a file; add --dataset-path"));
    }

    private Settings random(int textsPerInput) {
        DistributionSpec input = given.find(INPUT_LENGTH).orElseGet(() -> {
            int tokens = given.find(INPUT_LEN).orElseGet(() -> given.get(RANDOM_INPUT_LEN));
            return withRangeRatio(Math.max(1, tokens / textsPerInput), "input");
        });
        DistributionSpec output =
                given.find(OUTPUT_LENGTH).orElseGet(() -> withRangeRatio(outputLength(RANDOM_OUTPUT_LEN), "output"));
        return Settings.of(DATASET, DatasetKind.RANDOM)
                .with(INPUT_LENGTH, input)
                .with(OUTPUT_LENGTH, output)
                .plus(given.take(PREFIX_TOKENS, PREFIXES));
    }

    private DistributionSpec withRangeRatio(int length, String side) {
        RangeRatio style = RangeRatio.valueOf(given.get(RANGE_RATIO_STYLE).toUpperCase(Locale.ROOT));
        return style.lengths(length, given.find(RANGE_RATIO).orElse(null), side);
    }

    private int outputLength(Setting<Integer> datasetSetting) {
        return given.find(OUTPUT_LEN)
                .map(tokens -> Checks.atLeast(OUTPUT_LEN.flag(), tokens, 1))
                .orElseGet(() -> given.get(datasetSetting));
    }

    private Settings prefixRepetition() {
        return Settings.of(DATASET, DatasetKind.RANDOM)
                .with(INPUT_LENGTH, DistributionSpec.constant(given.get(REPETITION_SUFFIX_LEN)))
                .with(
                        OUTPUT_LENGTH,
                        given.find(OUTPUT_LENGTH)
                                .orElseGet(() -> DistributionSpec.constant(outputLength(REPETITION_OUTPUT_LEN))))
                .with(PREFIXES, given.get(REPETITION_PREFIXES))
                .with(PREFIX_TOKENS, given.get(REPETITION_PREFIX_LEN));
    }

    /** Translates a dataset that is read from a file. An output length of -1 keeps each record's own length. */
    private Settings records(DatasetKind format, Supplier<Integer> datasetOutputLength) {
        Settings file = Settings.of(DATASET, format).with(DATASET_PATH, file()).plus(given.take(DatasetSettings.FILE));
        if (given.has(OUTPUT_LENGTH)) {
            if (given.get(OUTPUT_LENGTH).shape() != DistributionSpec.Shape.CONSTANT) {
                throw SettingException.about(
                        OUTPUT_LENGTH, "is " + given.get(OUTPUT_LENGTH) + "; for a file, use one number");
            }
            return file.plus(given.take(OUTPUT_LENGTH));
        }
        int output = given.find(OUTPUT_LEN).orElseGet(datasetOutputLength);
        if (output == 0) {
            throw SettingException.about(
                    given.has(OUTPUT_LEN) ? OUTPUT_LEN : CUSTOM_OUTPUT_LEN,
                    "is 0; use 1 or more, or -1 for each record's own length");
        }
        return output == -1 ? file : file.with(OUTPUT_LENGTH, DistributionSpec.constant(output));
    }

    private Settings custom() {
        Settings file = records(
                DatasetKind.JSON_LINES,
                () -> given.find(CUSTOM_OUTPUT_LEN).orElseGet(() -> {
                    // Whole requests, recorded replies and AIPerf's rows have lengths of their own. vLLM's client
                    // overrides output_tokens.
                    boolean hasOwnLengths =
                            given.get(MULTI_TURN) || firstBody.isPresent() || RequestBodies.givesOutputLength(file());
                    return hasOwnLengths || !hasVllmDefaults ? -1 : DEFAULT_CUSTOM_OUTPUT;
                }));
        return !given.get(SKIP_CHAT_TEMPLATE) && hasVllmDefaults ? file.with(CHAT_TEMPLATE, true) : file;
    }

    private Settings trace() {
        for (Setting<?> setting : List.of(INPUT_LEN, OUTPUT_LEN, OUTPUT_LENGTH, MULTI_TURN)) {
            if (given.has(setting) && !given.find(setting).equals(setting.defaultValue())) {
                throw SettingException.about(
                        setting, "cannot go with a trace, which has its own turns and lengths; leave it out");
            }
        }
        return Settings.of(DATASET, kind).with(DATASET_PATH, file()).plus(given.take(DatasetSettings.TRACE));
    }

    private Settings conversations(boolean isFile) {
        Settings settings = given.take(DatasetSettings.CONVERSATIONS);
        if (settings.has(SHARED_BY_ALL) || settings.has(SHARED_BY_CONVERSATION)) {
            settings = Settings.of(SHARED_BY_ALL, 0.0)
                    .with(SHARED_BY_CONVERSATION, 0.0)
                    .plus(settings);
        }
        if (!hasVllmDefaults) {
            return settings;
        }
        if (settings.has(SHARED_BY_ALL) && settings.get(SHARED_BY_ALL) + settings.get(SHARED_BY_CONVERSATION) == 0) {
            settings = settings.without(SHARED_BY_ALL, SHARED_BY_CONVERSATION);
        }
        DistributionSpec later = settings.find(LATER_INPUT_LENGTH).orElse(null);
        if (later != null && later.shape() == DistributionSpec.Shape.CONSTANT) {
            // As in vLLM, 0 means the first turn's length, and a plain number is varied by the range ratio.
            settings = later.first() == 0
                    ? settings.without(LATER_INPUT_LENGTH)
                    : settings.with(LATER_INPUT_LENGTH, withRangeRatio((int) later.first(), "input"));
        }
        if (given.has(MAX_MODEL_LEN) && !settings.has(OVERFLOW)) {
            settings = settings.with(OVERFLOW, "stop");
        }
        return withTurns(settings, isFile);
    }

    /**
     * Applies the minimum and maximum number of turns, where 0 means no bound. A file's conversations are filtered by
     * the minimum and cut at the maximum. Random conversations draw their number of turns from that range.
     */
    private Settings withTurns(Settings settings, boolean isFile) {
        int minTurns = settings.has(MIN_TURNS) ? settings.get(MIN_TURNS) : 0;
        int maxTurns = given.get(MAX_TURNS_BOUND);
        if (maxTurns > 0 && maxTurns < minTurns) {
            throw SettingException.about(MAX_TURNS_BOUND, "is " + maxTurns + "; use " + minTurns + " or more");
        }
        if (isFile) {
            Settings cut = maxTurns > 0 ? settings.with(TURNS, DistributionSpec.constant(maxTurns)) : settings;
            return minTurns > 0 ? cut : cut.without(MIN_TURNS);
        }
        DistributionSpec stated = settings.find(TURNS).orElse(DistributionSpec.constant(3));
        if (minTurns == 0 && maxTurns == 0) {
            return settings.without(MIN_TURNS).with(TURNS, stated);
        }
        return SettingValues.named(
                (maxTurns > 0 ? MAX_TURNS_BOUND : MIN_TURNS).flag(),
                () -> settings.without(MIN_TURNS)
                        .with(
                                TURNS,
                                DistributionSpec.uniform(
                                        minTurns > 0 ? minTurns : stated.first(),
                                        maxTurns > 0 ? maxTurns : stated.highest())));
    }

    /** Counts the records of a custom file for {@code --num-prompts -1}, which sends each record once. */
    int countRecords() {
        try (InputStream in = InputFiles.open(file());
                JsonParser parser = Json.FACTORY.createParser(in)) {
            int records = 0;
            for (; Json.nextRecord(parser); records++) {
                parser.skipChildren();
            }
            return Math.max(1, records);
        } catch (IOException e) {
            throw new WorkloadException("Cannot read the dataset " + file() + ": " + Json.problem(e), e);
        }
    }
}

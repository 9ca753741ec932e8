package dev.streamgauge.internal.spec;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_DIGEST;
import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.workload.Tokenizer;
import dev.streamgauge.workload.WorkloadException;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Holds one stream of a workload's requests or conversations, with its own dataset, count, rate and cap. A mix has
 * several parts, and any other workload has one. A part works out how many sessions to send and for how long, refuses a
 * duration that does not fit its rate, stages or cap, and gives the settings that a plan records for it.
 *
 * @param name empty unless it is a part of a mix
 * @param settings the values of {@link WorkloadSettings}
 * @param tokenizer null unless the user wrote one
 */
@RecordBuilder
public record WorkloadPart(
        String name,
        Settings settings,
        DatasetSpec dataset,
        @Nullable Tokenizer tokenizer,
        UserFunctions functions) implements WorkloadPartBuilder.With {
    public WorkloadPart(String name, Settings settings, DatasetSpec dataset, @Nullable Tokenizer tokenizer) {
        this(name, settings, dataset, tokenizer, UserFunctions.NONE);
    }

    /** Whether its requests go to the user's own service, which has no route but the one that the user named. */
    public boolean hasCustomApi() {
        return CustomApiSettings.isCustom(settings);
    }

    public <T> T get(Setting<T> setting) {
        return settings.get(setting);
    }

    public <T> Optional<T> find(Setting<T> setting) {
        return settings.find(setting);
    }

    public <T> WorkloadPart with(Setting<T> setting, T value) {
        return withSettings(settings.with(setting, value));
    }

    public Arrivals arrivals() {
        return Arrivals.of(settings);
    }

    public WorkloadPart withArrivals(Arrivals arrivals) {
        return withSettings(settings.only(setting -> !setting.group().equals(WorkloadSettings.RATE))
                .plus(arrivals.settings()));
    }

    /** Returns how long the part sends, which its stages decide if it has any, or null if only a count ends it. */
    public @Nullable Duration duration() {
        return settings.has(STAGES)
                ? arrivals().lengthOfStages()
                : find(DURATION).orElse(null);
    }

    /** Returns the concurrency cap, or 0 if there is none. */
    public int maxConcurrency() {
        return find(MAX_CONCURRENCY).orElse(0);
    }

    /** The context length that the user stated; 0 to use the server's. */
    public int maxModelLen() {
        return find(MAX_MODEL_LEN).orElse(0);
    }

    /** The fields that go in every request, replacing the protocol's own. */
    public Map<String, @Nullable Object> body() {
        return get(EXTRA_BODY);
    }

    /**
     * Sets a body field. The field {@code stream} sets {@link WorkloadSettings#WITHOUT_STREAMING}, since the two
     * control the same thing.
     */
    public WorkloadPart withBodyField(String field, @Nullable Object value) {
        if (field.equals("stream") && value instanceof Boolean streaming) {
            return with(WITHOUT_STREAMING, !streaming);
        }
        WorkloadPart changed = with(EXTRA_BODY, Copies.plus(body(), field, value));
        return field.equals("stream") && value == null ? changed.with(WITHOUT_STREAMING, true) : changed;
    }

    /** The names in these body fields that are set to null, which means that requests go without them. */
    public static List<String> removedFields(Map<String, @Nullable Object> fields) {
        return fields.keySet().stream()
                .filter(field -> fields.get(field) == null)
                .toList();
    }

    /** How many sessions to measure; empty if only a duration, or the end of a trace, ends the run. */
    public OptionalInt count() {
        OptionalInt stated = find(REQUESTS).map(OptionalInt::of).orElse(OptionalInt.empty());
        Arrivals arrivals = arrivals();
        Duration duration = duration();
        if (get(SELF_TIMED)) {
            return stated;
        }
        if (duration == null) {
            return OptionalInt.of(stated.orElseGet(dataset::defaultCount));
        }
        if (!duration.equals(find(DURATION).orElse(duration))) {
            throw new WorkloadException(
                    "The stages last " + Text.time(duration.toNanos()) + ", which is the run's duration; set no other");
        }
        if (arrivals.isPaced()) {
            if (arrivals.countIn(duration) == 0) {
                throw new WorkloadException("No request is due within a duration of " + Text.time(duration.toNanos())
                        + " at the rate " + arrivals + "; raise one of the two");
            }
            return OptionalInt.of(Math.min(arrivals.countIn(duration), stated.orElse(Integer.MAX_VALUE)));
        }
        if (maxConcurrency() == 0) {
            throw new WorkloadException("A duration of " + Text.time(duration.toNanos())
                    + " with no rate and no concurrency cap would send without limit; set a rate or a cap");
        }
        return stated;
    }

    /**
     * Returns the settings that a plan records for this part. A count that was left to the dataset is filled in, so
     * that stating the same count changes nothing.
     */
    public Settings planned() {
        Settings planned = dataset.settings()
                .withIfGiven(DATASET_DIGEST, dataset.digest().orElse(null))
                .plus(settings)
                .withIfGiven(OWN_TOKENIZER, tokenizer == null ? null : tokenizer.name())
                .withIfGiven(
                        WorkloadSettings.OWN_FUNCTIONS,
                        functions.equals(UserFunctions.NONE) ? null : functions.descriptions());
        if (settings.has(STAGES)) {
            return planned.without(DURATION);
        }
        return settings.has(DURATION) || get(SELF_TIMED) ? planned : planned.with(REQUESTS, count().orElseThrow());
    }

    WorkloadPart lengthened(double factor) {
        Duration duration = duration();
        WorkloadPart longer = duration == null
                ? this
                : with(DURATION, Duration.ofMillis((long) Math.ceil(factor * duration.toMillis())));
        if (duration != null && !settings.has(REQUESTS)) {
            return longer;
        }
        return longer.with(REQUESTS, (int) Math.ceil(factor * find(REQUESTS).orElseGet(dataset::defaultCount) - 1e-6));
    }
}

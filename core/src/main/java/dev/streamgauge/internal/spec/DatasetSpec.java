package dev.streamgauge.internal.spec;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET;
import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_DESCRIPTION;
import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_PATH;

import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Optional;

/**
 * Describes a workload's source of requests, conversations or trace records, with what is known about it before any is
 * drawn. Every public {@code Dataset} and {@code Trace} has an implementation behind it.
 */
public interface DatasetSpec {
    /** The unit that a load starts, and that its count, rate and cap therefore count. */
    enum Session {
        REQUEST("request"),
        CONVERSATION("conversation"),
        /** A single request of a trace, or an agent's whole session. */
        TRACE_RECORD("trace record");

        public final String noun;

        Session(String noun) {
            this.noun = noun;
        }
    }

    /** Wraps a dataset that the user wrote, and unwraps a built-in dataset. */
    static DatasetSpec of(Dataset dataset) {
        Object inside = dataset instanceof SpecHolder<?> holder ? Specs.of(holder) : dataset;
        return inside instanceof DatasetSpec builtIn ? builtIn : new UserDataset(dataset);
    }

    /** The values of {@link DatasetSettings} that make this dataset. */
    Settings settings();

    /** Reads and checks any file, and throws a {@code WorkloadException} if it is missing or malformed. */
    void check(Dataset.Context context);

    default Session session() {
        return Session.REQUEST;
    }

    default String description() {
        return PlanText.dataset(settings());
    }

    /** The range of its lengths, if they are drawn from one. */
    default Optional<Lengths> lengths() {
        return Optional.empty();
    }

    default Optional<Path> file() {
        return settings().find(DATASET_PATH);
    }

    /** How many sessions a run sends when its workload does not say. */
    default int defaultCount() {
        return 1000;
    }

    /** Whether its prompts are meant to share their starts, so that a prefix cache's hits are expected. */
    default boolean reusesPrefixes() {
        return session() != Session.REQUEST;
    }

    /** Whether Streamgauge makes up all of its text, which can then be fresh in each run. */
    default boolean makesUpText() {
        DatasetKind kind = settings().get(DATASET);
        return kind == DatasetKind.RANDOM || kind.isTrace();
    }

    /** Whether only an API that takes messages can carry it. */
    default boolean needsMessages() {
        return false;
    }

    /** Returns a digest that identifies the contents of its file or list. */
    default Optional<String> digest() {
        return Optional.empty();
    }

    /** Whether it gives the same prompts whatever the seed, so that a server sees them again in each iteration. */
    default boolean ignoresSeed() {
        return false;
    }

    /** Bounds the lengths in tokens. Any shared prefix counts as input. */
    record Lengths(int minInput, int maxInput, int minOutput, int maxOutput) {
        public boolean vary() {
            return minInput < maxInput || minOutput < maxOutput;
        }
    }

    /** A source of single requests. */
    interface Requests extends DatasetSpec, Dataset {
        @Override
        default String description() {
            return DatasetSpec.super.description();
        }

        /** Opening a file dataset reads the whole file. */
        @Override
        default void check(Context context) {
            if (file().isPresent()) {
                requests(context);
            }
        }
    }

    record UserDataset(Dataset dataset) implements Requests {
        @Override
        public Settings settings() {
            return Settings.of(DATASET, DatasetKind.OWN).with(DATASET_DESCRIPTION, dataset.description());
        }

        @Override
        public Iterator<Request> requests(Context context) {
            return dataset.requests(context);
        }
    }
}

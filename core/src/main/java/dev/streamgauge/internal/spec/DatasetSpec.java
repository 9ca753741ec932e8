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

/** The source of a workload's sessions, with what is known of it before any is drawn. */
public interface DatasetSpec {
    /** What the load starts as one, and what its count, rate and cap therefore count. */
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

    /** Wraps a dataset that the user wrote, and unwraps one of ours. */
    static DatasetSpec of(Dataset dataset) {
        Object inside = dataset instanceof SpecHolder<?> front ? Specs.of(front) : dataset;
        return inside instanceof DatasetSpec ours ? ours : new UsersOwn(dataset);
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

    /** Whether its prompts are meant to share their starts, so that a prefix cache's hits are no fault. */
    default boolean reusesPrefixes() {
        return session() != Session.REQUEST;
    }

    /** Whether only an API that takes messages can carry it. */
    default boolean needsMessages() {
        return false;
    }

    /** Tells its contents from those of another file or list. */
    default Optional<String> digest() {
        return Optional.empty();
    }

    /** Whether it gives the same prompts whatever the seed, so that a server sees them again in each iteration. */
    default boolean ignoresSeed() {
        return false;
    }

    /** In tokens, with any shared prefix counted in the input. */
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

    record UsersOwn(Dataset dataset) implements Requests {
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

package dev.streamgauge.toolkit.hub;

import static dev.streamgauge.internal.plan.DatasetSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.dataset.FilePrompts;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.toolkit.hub.internal.HubFormat;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import java.nio.file.Path;
import java.util.Iterator;

/**
 * Samples requests from a Hugging Face dataset that is on this machine, in Parquet or JSON. Nothing is downloaded.
 * Immutable. Parquet needs the dependency {@code blue.strategic.parquet:parquet-floor}.
 */
public final class HubDataset extends SpecHolder<FilePrompts> implements Dataset {
    private HubDataset(FilePrompts spec) {
        super(spec);
    }

    /** A file, a folder, or a name such as {@code openai/gsm8k} that is in the Hub's cache. */
    public static HubDataset of(String nameOrPath) {
        return new HubDataset(HubFormat.prompts(Settings.of(DATASET, DatasetKind.HUB)
                .with(DATASET_PATH, Path.of(Checks.notBlank("the dataset's name", nameOrPath)))));
    }

    private HubDataset with(Setting<String> setting, String value) {
        return new HubDataset(HubFormat.prompts(spec().settings().with(setting, value)));
    }

    /** Chooses a split, such as {@code test}. The default is the only split, or else {@code train}. */
    public HubDataset split(String name) {
        return with(HUB_SPLIT, name);
    }

    /** The folder of one configuration, where there are several. */
    public HubDataset subset(String name) {
        return with(HUB_SUBSET, name);
    }

    /** The column of the prompts. By default it is found by its name, such as {@code question}. */
    public HubDataset textColumn(String name) {
        return with(HUB_TEXT_COLUMN, name);
    }

    /** Asks for this many output tokens, in place of the length of each row's answer. */
    public HubDataset outputTokens(int count) {
        return new HubDataset(spec().withOutputTokens(count));
    }

    @Override
    public Iterator<Request> requests(Context context) {
        return spec().requests(context);
    }

    @Override
    public String description() {
        return spec().description();
    }

    @Override
    public String toString() {
        return description() + " from " + spec().path();
    }
}

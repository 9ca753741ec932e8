package dev.streamgauge.toolkit.plan.internal;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET;
import static dev.streamgauge.internal.plan.DatasetSettings.MULTI_TURN;

import dev.streamgauge.internal.dataset.ConversationSpec;
import dev.streamgauge.internal.dataset.FilePrompts;
import dev.streamgauge.internal.dataset.JsonlFormat;
import dev.streamgauge.internal.dataset.RandomPrompts;
import dev.streamgauge.internal.dataset.ShareGptFormat;
import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.trace.TraceSpec;
import dev.streamgauge.toolkit.hub.internal.HubFormat;

/** Builds the dataset that the values of {@link DatasetSettings} describe. */
final class Datasets {
    private Datasets() {}

    static DatasetSpec of(Settings settings) {
        Settings source = settings.only(setting -> !setting.group().equals(DatasetSettings.CONVERSATIONS));
        DatasetSpec dataset = switch (settings.get(DATASET)) {
            case SHAREGPT -> new FilePrompts(source, new ShareGptFormat(false));
            case JSON_LINES -> new FilePrompts(source, new JsonlFormat(false));
            case HUB -> HubFormat.prompts(source);
            case TRACE, TIMED_TRACE -> new TraceSpec(source);
            default -> new RandomPrompts(source);
        };
        return settings.get(MULTI_TURN)
                ? ConversationSpec.of(dataset, settings.only(DatasetSettings.CONVERSATIONS))
                : dataset;
    }
}

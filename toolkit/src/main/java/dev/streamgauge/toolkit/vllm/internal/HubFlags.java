package dev.streamgauge.toolkit.vllm.internal;

import static dev.streamgauge.internal.setting.SettingValues.set;

import dev.streamgauge.toolkit.hub.HubDataset;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which part of a Hugging Face dataset to send. */
final class HubFlags {
    @Option(names = "--hf-split", paramLabel = "NAME", description = "Default: the only one, or else train.")
    private @Nullable String split;

    @Option(names = "--hf-subset", paramLabel = "NAME", description = "Needed if the dataset has several.")
    private @Nullable String subset;

    @Option(names = "--hf-text-column", paramLabel = "NAME", description = "Default: found by its name.")
    private @Nullable String textColumn;

    @Option(
            names = "--hf-output-len",
            paramLabel = "N",
            description = "Default: the length of each row's answer, or else 256.")
    private @Nullable Integer outputLen;

    @Option(
            names = "--hf-name",
            paramLabel = "NAME",
            hidden = true,
            description = "Accepted; the columns say how a dataset is read.")
    @Nullable
    String name;

    boolean areSet() {
        return split != null || subset != null || textColumn != null || outputLen != null;
    }

    HubDataset dataset(Path path, @Nullable Integer anyOutputLen) {
        HubDataset dataset = set(HubDataset.of(path.toString()), "--hf-split", split, HubDataset::split);
        dataset = set(dataset, "--hf-subset", subset, HubDataset::subset);
        dataset = set(dataset, "--hf-text-column", textColumn, HubDataset::textColumn);
        dataset = set(dataset, "--hf-output-len", outputLen, HubDataset::outputTokens);
        return set(dataset, "--output-len", anyOutputLen, HubDataset::outputTokens);
    }
}

package dev.streamgauge.internal.dataset;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET;
import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_DESCRIPTION;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.workload.Request;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * Gives the requests that the user passed to {@code Dataset.of}, in their order, and computes the digest by which a
 * plan identifies them.
 */
public final class ListDataset implements DatasetSpec.Requests {
    private final List<Request> requests;

    public ListDataset(List<Request> requests) {
        Checks.atLeast("the number of requests in a dataset", requests.size(), 1);
        this.requests = List.copyOf(requests);
    }

    @Override
    public Iterator<Request> requests(Context context) {
        return requests.iterator();
    }

    @Override
    public Settings settings() {
        return Settings.of(DATASET, DatasetKind.LIST)
                .with(DATASET_DESCRIPTION, Text.count(requests.size(), "given request"));
    }

    @Override
    public Optional<String> digest() {
        String digest = "";
        for (Request request : requests) {
            digest = Digests.of(digest
                    + Json.toText(Arrays.asList(
                            request.text().orElse(null),
                            request.tokenIds().orElse(null),
                            request.messages().map(Object::toString).orElse(null),
                            request.maxOutputTokens(),
                            Secrets.redact(request.extraBody(), secret -> {}))));
        }
        return Optional.of(digest);
    }

    @Override
    public int defaultCount() {
        return requests.size();
    }

    @Override
    public boolean ignoresSeed() {
        return true;
    }
}

package dev.streamgauge.workload;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.workload.internal.Finite;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** The caller's own requests. */
final class ListDataset implements Dataset, Finite {
    private final List<Request> requests;

    ListDataset(List<Request> requests) {
        Checks.atLeast("the number of requests in a dataset", requests.size(), 1);
        this.requests = List.copyOf(requests);
    }

    @Override
    public Iterator<Request> requests(Context context) {
        return requests.iterator();
    }

    @Override
    public String description() {
        return Text.count(requests.size(), "given request");
    }

    @Override
    public String digest() {
        return requests.stream()
                .reduce(
                        "",
                        (earlier, request) -> Folders.digest(earlier
                                + Json.toText(Arrays.asList(
                                        request.text().orElse(null),
                                        request.tokenIds().orElse(null),
                                        request.messages().map(Object::toString).orElse(null),
                                        request.maxOutputTokens(),
                                        Secrets.redact(request.extraBody(), secret -> {})))),
                        String::concat);
    }

    @Override
    public int size() {
        return requests.size();
    }
}

package dev.streamgauge.internal.measure;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the {@link Audit} what a run's workload and API asked of the server, so that it knows what to expect of the
 * replies.
 *
 * @param templated whether a chat template adds tokens that the planned lengths lack
 * @param body the fields that went in every request
 * @param cap the concurrency cap of this client's share of the load; 0 for none
 * @param endOfSequenceCaveat which servers of the API cannot fix a reply's length; empty if all can
 */
public record RunFacts(
        boolean templated,
        Map<String, @Nullable Object> body,
        boolean streaming,
        int cap,
        String lengthField,
        String endOfSequenceCaveat) {
    boolean ignoreEos() {
        return Objects.equals(body.get("ignore_eos"), true);
    }

    /** How many replies each request asks for, all of which its usage counts. */
    int choices() {
        return Stream.of("n", "best_of")
                .mapToInt(field -> body.get(field) instanceof Integer count ? count : 1)
                .reduce(1, Math::max);
    }
}

package dev.streamgauge.internal.run;

import static dev.streamgauge.internal.plan.ClientSettings.*;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUEST_ID_PREFIX;

import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.spec.WorkloadPart;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives each request of a phase an id if its workload has a request id prefix, so that the request can be found in a
 * server's log. No two requests of one sweep point get the same id.
 */
final class RequestIds {
    private final Map<String, String> prefixByPart = new HashMap<>();

    RequestIds(LoadSpec test, boolean isWarmup) {
        String run = "";
        if (test.get(FORK) != 0 || test.get(ITERATION) != 0) {
            String repetition = test.get(REPETITION) == 0 ? "" : "." + test.get(REPETITION);
            run = test.get(FORK) + (test.get(IS_WARMUP_ITERATION) ? ".w" : ".") + test.get(ITERATION) + repetition
                    + "-";
        }
        String phase = run + (isWarmup ? "warmup-" : "");
        for (WorkloadPart part : test.workload().parts()) {
            part.find(REQUEST_ID_PREFIX)
                    .ifPresent(prefix -> prefixByPart.put(
                            part.name(), prefix + phase + (part.name().isEmpty() ? "" : part.name() + "-")));
        }
    }

    @Nullable
    String of(RequestRow row) {
        String prefix = prefixByPart.get(row.part);
        return prefix == null ? null : prefix + row.index + (row.turns == 0 ? "" : "-turn" + row.turn);
    }
}

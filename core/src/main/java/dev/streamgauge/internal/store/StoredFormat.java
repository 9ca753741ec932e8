package dev.streamgauge.internal.store;

import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.plan.RunPlan;
import java.io.IOException;
import java.util.List;

/** Defines the format version of every file that Streamgauge stores, and reads the plan from a file of any version. */
public final class StoredFormat {
    public static final int VERSION = 3;

    private StoredFormat() {}

    /** Formats 1 and 2 have no plan, so it is made from their metadata. */
    public static RunPlan planIn(JsonFields holder) throws IOException {
        if (holder.has("plan")) {
            return RunPlan.read(holder.object("plan"));
        }
        return LegacyPlans.read(
                holder.texts("metadata"), holder.has("findings") ? SummaryFile.findings(holder) : List.of());
    }
}

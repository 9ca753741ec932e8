package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.plan.EndpointSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.result.Finding;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.accuracy.LmEval;
import dev.streamgauge.toolkit.plan.internal.Endpoints;
import dev.streamgauge.toolkit.plan.internal.ParsedLoad;
import dev.streamgauge.toolkit.yaml.internal.Value;
import dev.streamgauge.workload.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds one point of a {@link RecipeDraft}. A point either sends a workload to a launched server, a fleet, a simulator or an
 * endpoint, or is a job that runs a program. It also builds the endpoint from its settings, and adds a warning for each
 * key of another tool's file that is not read.
 */
public final class DraftPoint {
    public final String benchmark;

    /** This names the file and the line that define the point. */
    public final String where;

    public final Map<String, String> params = new LinkedHashMap<>();
    public final Map<String, String> metadata = new LinkedHashMap<>();
    public final List<Finding> findings = new ArrayList<>();

    @Nullable
    public DraftServer server;

    @Nullable
    public DraftFleet fleet;

    @Nullable
    public Endpoint endpoint;

    /** The endpoint was made from these settings. */
    public Settings endpointSettings = Settings.NONE;

    @Nullable
    public Simulator simulator;

    @Nullable
    public Workload workload;

    /** These are the values of the point's {@link ClientSettings}. */
    public Settings client = Settings.NONE;

    @Nullable
    public LmEval accuracy;

    /**
     * Points that are compared with each other have equal values here, and must run on one machine. It is null for a
     * point that is compared with none.
     */
    @Nullable
    public Object comparedAs;

    DraftPoint(String benchmark, String where) {
        this.benchmark = benchmark;
        this.where = where;
    }

    void use(ParsedLoad load) {
        workload = Specs.wrap(load.workload(), Workload.class);
        client = load.client();
        findings.addAll(load.findings());
    }

    void callEndpoint(Settings given) {
        endpoint = Endpoints.of(given, System.getenv());
        endpointSettings = given.only(EndpointSettings.ENDPOINT, EndpointSettings.RECIPE_ONLY)
                .with(EndpointSettings.URL, endpoint.url());
    }

    /** Adds a warning for each of these keys, which are in another tool's file and which Streamgauge does not read. */
    void warnOfUnread(List<Value> keys) {
        for (Value unread : keys) {
            findings.add(
                    Finding.warning(
                            Finding.Kind.SETUP,
                            "The key " + Text.oneLine(unread.key(), 80) + " (" + unread.place()
                                    + ") is not one that Streamgauge reads. It may change the server or the load, so these figures may not be those of that file's own tool."));
        }
    }

    public String name() {
        return PointData.nameOf(benchmark, params);
    }
}

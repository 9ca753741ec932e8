package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.plan.ClientSettings.OWN_CODE;
import static dev.streamgauge.internal.plan.ClientSettings.SHARD;
import static dev.streamgauge.internal.plan.ClientSettings.SLO;
import static dev.streamgauge.internal.plan.DatasetSettings.DATASET;
import static dev.streamgauge.internal.plan.DatasetSettings.TRACE_SPEED;
import static dev.streamgauge.internal.plan.ServerSettings.ENGINE;
import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Plan;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Describes a run by its server, workload and client settings. The Java API, flags, recipes and importers all make a
 * plan, and results store it. This record writes and reads that stored form, redacts its secrets, and derives point ids
 * and seeds from its canonical form.
 *
 * @param server the settings of an endpoint, of a launch or of the simulator; none if that is not known
 * @param workloads the settings of each part of a mix by name, or else of the one workload, under the empty name
 */
public record RunPlan(Settings server, Map<String, Settings> workloads, Settings client) implements Plan {
    /** The plan of results that do not record how they were measured. */
    public static final RunPlan UNKNOWN = ofWorkload(Settings.NONE);

    public static RunPlan ofWorkload(Settings workload) {
        return new RunPlan(Settings.NONE, Map.of("", workload), Settings.NONE);
    }

    public static RunPlan of(Summary run) {
        return (RunPlan) run.plan();
    }

    public boolean isMix() {
        return !workloads.containsKey("");
    }

    /** The settings of the one workload; none for a mix. */
    public Settings workload() {
        return workloads.getOrDefault("", Settings.NONE);
    }

    /** The settings of the part that sent a request. A part's own plan has them under the empty name. */
    public Settings workloadOf(String part) {
        return workloads.getOrDefault(part, workload());
    }

    /** The plan of one part, as if that had been the whole workload. */
    public RunPlan ofPart(String part) {
        return new RunPlan(server, Map.of("", workloadOf(part)), client);
    }

    public RunPlan withServer(Settings other) {
        return new RunPlan(other, workloads, client);
    }

    public RunPlan withClient(Settings other) {
        return new RunPlan(server, workloads, other);
    }

    /** Changes the workload, or every part of a mix. */
    public RunPlan changingWorkloads(UnaryOperator<Settings> change) {
        Map<String, Settings> changed = new LinkedHashMap<>(workloads);
        changed.replaceAll((name, part) -> change.apply(part));
        return new RunPlan(server, Collections.unmodifiableMap(changed), client);
    }

    /** A copy that is safe to store. */
    public RunPlan redacted() {
        return changingWorkloads(Settings::redacted)
                .withServer(server.redacted())
                .withClient(client.redacted());
    }

    /** Returns a value that is equal for plans that send the same requests at the same times, given the same seed and position. */
    public Map<String, ?> canonicalWorkload() {
        return canonicalWorkload(Setting.Effect.WORKLOAD);
    }

    private Map<String, ?> canonicalWorkload(Setting.Effect minEffect) {
        Map<String, Object> byName = new TreeMap<>();
        workloads.forEach((name, part) -> byName.put(name, part.canonical(minEffect)));
        return byName;
    }

    /** Returns a value that is equal for plans that use the same datasets, whatever their load. */
    public Map<String, ?> canonicalDatasets() {
        return changingWorkloads(part -> part.only(DatasetSettings.groups()).without(TRACE_SPEED))
                .canonicalWorkload();
    }

    /**
     * Names the folder of a point, so that a stored run is reused only for the same plan.
     *
     * @param more whatever else decides what is measured, as plain JSON values
     */
    public String pointId(Object... more) {
        Setting.Effect minEffect = Setting.Effect.POINT;
        return Digests.of(Json.toText(List.of(
                server.canonical(minEffect),
                canonicalWorkload(minEffect),
                client.canonical(minEffect),
                List.of(more))));
    }

    /** Derives a part's seed from the whole workload, so that no point of a sweep replays another's prompts into a prefix cache. */
    public long seedOf(String part) {
        Object position = client.only(ClientSettings.POSITION).canonical(Setting.Effect.NONE);
        return Seeds.derive(statedSeedOf(workloadOf(part)), Json.toText(List.of(part, position, canonicalWorkload())));
    }

    /** The parts of the run that only the user's program can make, such as "a dataset". */
    public List<String> ownCode() {
        List<String> parts = new ArrayList<>(client.get(OWN_CODE));
        if (server.find(ENGINE).equals(Optional.of(ServerSettings.OWN_LAUNCHER))) {
            parts.add("a launcher");
        }
        if (server.get(SimulatorSettings.OWN_REPLIES)) {
            parts.add("a function for the simulator's replies");
        }
        for (Settings part : workloads.values()) {
            if (part.find(DATASET).filter(DatasetKind::isFromJava).isPresent()) {
                parts.add("a dataset");
            }
            if (part.has(OWN_TOKENIZER)) {
                parts.add("a tokenizer");
            }
            parts.addAll(part.get(WorkloadSettings.OWN_FUNCTIONS));
        }
        return parts.stream().distinct().toList();
    }

    public Shard shard() {
        return client.get(SHARD);
    }

    @Override
    public Map<String, Plan> parts() {
        Map<String, Plan> parts = new LinkedHashMap<>();
        if (isMix()) {
            workloads.keySet().forEach(name -> parts.put(name, ofPart(name)));
        }
        return Collections.unmodifiableMap(parts);
    }

    @Override
    public OptionalInt requests() {
        return workload().find(REQUESTS).map(OptionalInt::of).orElse(OptionalInt.empty());
    }

    @Override
    public OptionalInt maxConcurrency() {
        return workload().find(MAX_CONCURRENCY).map(OptionalInt::of).orElse(OptionalInt.empty());
    }

    @Override
    public OptionalDouble requestRate() {
        double rate = workload().get(REQUEST_RATE);
        return Double.isFinite(rate) ? OptionalDouble.of(rate) : OptionalDouble.empty();
    }

    @Override
    public long seed() {
        return statedSeedOf(workloads.values().iterator().next());
    }

    /** Returns 0 if the workload states no seed. Its lengths and send times then follow from 0. */
    static long statedSeedOf(Settings workload) {
        return workload.find(SEED).map(WorkloadSettings.Seed::value).orElse(0L);
    }

    /** Whether any part of the workload is sent at a rate or at recorded times. */
    public boolean isPaced() {
        return workloads.values().stream()
                .anyMatch(part -> Double.isFinite(part.get(REQUEST_RATE))
                        || part.has(RAMP)
                        || part.has(STAGES)
                        || part.get(SELF_TIMED));
    }

    /** Whether the load was meant to stay the same all through the run. */
    public boolean hasConstantLoad() {
        return workloads.values().stream()
                .noneMatch(part -> part.has(STAGES) || part.has(RAMP) || part.get(SELF_TIMED));
    }

    @Override
    public Map<Metric, Double> objectives() {
        return client.get(SLO);
    }

    /** The stored form. Call it only on a plan that has been {@link #redacted}. */
    public Json.Fields fields() {
        Json.Fields parts = Json.object();
        workloads.forEach((name, part) -> parts.put(name, part.toJson()));
        return Json.object()
                .with("server", server.toJson())
                .with("workload", isMix() ? Json.object().with("mix", parts) : parts.get(""))
                .with("client", client.toJson());
    }

    /** Reads {@link #fields}. A setting that only a later release knows is listed among the things that a rerun cannot bring back. */
    public static RunPlan read(JsonFields stored) throws IOException {
        List<String> unknown = new ArrayList<>();
        Consumer<String> unknownKey =
                key -> unknown.add("the setting " + Text.oneLine(key, 80) + " of a later release");
        Map<String, Settings> workloads = new LinkedHashMap<>();
        JsonFields workload = stored.object("workload");
        if (workload.has("mix")) {
            for (Object name : workload.object("mix").asMap().keySet()) {
                JsonFields part = workload.object("mix").object(name.toString());
                workloads.put(name.toString(), read(part, PlanSettings.WORKLOAD_SETTINGS, unknownKey));
            }
        }
        if (workloads.isEmpty()) {
            workloads.put("", read(workload, PlanSettings.WORKLOAD_SETTINGS, unknownKey));
        }
        JsonFields server = stored.object("server");
        Settings serverSettings = read(server, PlanSettings.ofServer(server.textOrNull(ENGINE.key())), unknownKey);
        Settings client = read(stored.object("client"), PlanSettings.CLIENT_SETTINGS, unknownKey);
        if (!unknown.isEmpty()) {
            client = client.with(OWN_CODE, Copies.joined(client.get(OWN_CODE), unknown));
        }
        return new RunPlan(serverSettings, Collections.unmodifiableMap(workloads), client);
    }

    private static Settings read(JsonFields stored, List<Setting<?>> known, Consumer<String> unknownKey)
            throws IOException {
        try {
            return Settings.fromJson(known, stored.asMap(), unknownKey);
        } catch (IllegalArgumentException e) {
            throw new IOException(stored.place() + ": " + Text.reason(e), e);
        }
    }

    @Override
    public String toJson() {
        return Json.toIndentedText(redacted().fields());
    }

    @Override
    public String toString() {
        return Json.toText(redacted().fields());
    }
}

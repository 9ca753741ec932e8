package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ClientSettings.SLO;
import static dev.streamgauge.internal.plan.ServerSettings.ENGINE;
import static dev.streamgauge.internal.plan.ServerSettings.UV;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.MIX;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.plan.FleetSettings;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.search.LoadKind;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.toolkit.internal.SettingFlags;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes the JSON Schema of our own YAML from the declarations of its settings, so that an editor can complete and check a recipe. */
public final class RecipeSchema {
    /** Any single value may be a variable of the matrix. */
    private static final Map<String, ?> VARIABLE =
            Json.object().with("type", "string").with("pattern", "\\$\\{");

    private static final Map<String, ?> ONE_OR_LIST = Map.of("type", List.of("array", "string", "number", "boolean"));

    private RecipeSchema() {}

    public static String json() {
        Json.Fields searches = Json.object();
        for (LoadKind kind : LoadKind.values()) {
            searches.put(kind.toString(), described("The lowest and the highest load.", ONE_OR_LIST));
        }
        Json.Fields limits = mapOf(Map.of("type", List.of("number", "string")));
        Json.Fields keys = propertiesOf(RecipeSettings.topLevelKeys())
                .with(
                        "matrix",
                        described("Variables with their values, which are written as ${name}.", mapOf(ONE_OR_LIST)))
                .with("servers", described("The servers, by name.", mapOf(server())))
                .with("workloads", described("The workloads, by name.", mapOf(workload())))
                .with("compare", described("What the compared sides differ in: server, or variables.", ONE_OR_LIST))
                .with(
                        "accuracy",
                        described(
                                "An accuracy check of each server.",
                                objectOf(propertiesOf(RecipeSettings.ACCURACY.all()))))
                .with("slo", described(SLO.help(), limits))
                .with("gates", described("The percentage that each metric may lose against a baseline.", limits))
                .with("search", described("The load whose highest passing value is looked for.", objectOf(searches)))
                .with(
                        "tune",
                        described(
                                "Look for the best of the points.", objectOf(propertiesOf(RecipeSettings.TUNE.all()))));
        Json.Fields schema = Json.object()
                .with("$schema", "http://json-schema.org/draft-07/schema#")
                .with("title", "A Streamgauge recipe");
        schema.putAll(objectOf(keys).with("required", List.of("servers", "workloads")));
        return Json.toIndentedText(schema);
    }

    private static Map<String, ?> server() {
        Json.Fields launched = propertiesOf(OwnServers.keysOf(ServerSettings.COMMAND));
        launched.put(UV.key(), described(UV.help(), Map.of("type", List.of("object", "array", "string"))));
        Object count = propertiesOf(List.of(FleetSettings.COUNT)).get(FleetSettings.COUNT.key());
        Object worker = Map.of(
                "anyOf",
                Stream.of(launched, propertiesOf(OwnServers.keysOf(SimulatorSettings.ENGINE_KEY)))
                        .map(keys -> objectOf(Json.copyOf(keys).with(FleetSettings.COUNT.key(), count))
                                .with("required", List.of(ENGINE.key())))
                        .toList());
        Json.Fields fleet = propertiesOf(OwnServers.keysOf(FleetSettings.ENGINE_KEY));
        Stream.of(FleetSettings.WORKERS, FleetSettings.PREFILL, FleetSettings.DECODE)
                .forEach(role -> fleet.put(role.key(), described(role.help(), Json.copyOf(worker))));
        Json.Fields router = propertiesOf(DraftFleet.ROUTER_KEYS).with(UV.key(), launched.get(UV.key()));
        fleet.put(FleetSettings.ROUTER.key(), described(FleetSettings.ROUTER.help(), objectOf(router)));
        return Map.of(
                "anyOf",
                List.of(
                        objectOf(fleet).with("required", List.of(FleetSettings.ROUTER.key())),
                        objectOf(propertiesOf(OwnServers.keysOf(null))),
                        objectOf(launched).with("required", List.of(ENGINE.key())),
                        objectOf(propertiesOf(OwnServers.keysOf(SimulatorSettings.ENGINE_KEY)))
                                .with("required", List.of(ENGINE.key()))));
    }

    private static Map<String, ?> workload() {
        return objectOf(propertiesOf(LoadOptions.OF_A_LOAD)
                .with(
                        MIX.key(),
                        described("The parts of a mix, by name.", mapOf(objectOf(propertiesOf(LoadOptions.OF_A_PART)))))
                .with(
                        "servers",
                        described("The servers that get this workload. The default is all of them.", ONE_OR_LIST)));
    }

    private static Json.Fields propertiesOf(List<Setting<?>> settings) {
        Json.Fields properties = Json.object();
        for (Setting<?> setting : settings) {
            Object property = described(
                    SettingFlags.describe(setting),
                    Map.of("anyOf", List.of(setting.type().schema(), VARIABLE)));
            properties.put(setting.key(), property);
            setting.aliases().forEach(alias -> properties.put(alias, property));
        }
        return properties;
    }

    private static Json.Fields objectOf(Json.Fields properties) {
        return Json.object()
                .with("type", "object")
                .with("properties", properties)
                .with("additionalProperties", false);
    }

    private static Json.Fields mapOf(Map<String, ?> values) {
        return Json.object().with("type", "object").with("additionalProperties", values);
    }

    private static Json.Fields described(String sentence, Map<String, ?> schema) {
        return Json.copyOf(schema).with("description", sentence);
    }
}

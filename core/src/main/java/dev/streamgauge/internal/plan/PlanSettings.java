package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.plan.ServerSettings.ENGINE;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the settings that each section of a {@link RunPlan} may hold. */
public final class PlanSettings {
    public static final List<Setting<?>> WORKLOAD_SETTINGS = Copies.joined(
            SettingGroup.allOf(WorkloadSettings.AMOUNT, WorkloadSettings.RATE),
            SettingGroup.allOf(DatasetSettings.groups()),
            SettingGroup.allOf(WorkloadSettings.REQUEST, CustomApiSettings.CUSTOM_API));

    public static final List<Setting<?>> CLIENT_SETTINGS = SettingGroup.allOf(
            ClientSettings.OBJECTIVES,
            ClientSettings.BUDGET,
            ClientSettings.TIMEOUTS,
            ClientSettings.CLIENT,
            ClientSettings.POSITION);

    private PlanSettings() {}

    /** Returns the settings of a server with this engine. A null engine means a server that is already running. */
    public static List<Setting<?>> ofServer(@Nullable String engine) {
        if (engine == null) {
            return SettingGroup.allOf(EndpointSettings.ENDPOINT, EndpointSettings.RECIPE_ONLY);
        }
        if (engine.equals(FleetSettings.ENGINE_KEY)) {
            return Copies.joined(List.of(ENGINE), FleetSettings.FLEET.all());
        }
        return engine.equals(SimulatorSettings.ENGINE_KEY)
                ? Copies.joined(List.of(ENGINE), SimulatorSettings.SIMULATOR.all())
                : SettingGroup.allOf(ServerSettings.LAUNCH, ServerSettings.SUPERVISION);
    }

    /** Returns the settings in this list that a user can give. */
    public static List<Setting<?>> offered(List<Setting<?>> settings) {
        return settings.stream().filter(setting -> !setting.isRecordedOnly()).toList();
    }
}

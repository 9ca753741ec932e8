package dev.streamgauge.cli;

import static dev.streamgauge.internal.plan.ServerSettings.ENGINE;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.plan.PlanSettings;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.setting.Setting;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No setting of a plan may exist on one surface only. Flags and recipe keys follow from the declarations, and Java's methods are written. */
class SettingsTest {
    @Test
    void everySettingThatAUserCanGiveNamesAPublicMethodThatExists() {
        Set<String> methods = new ClassFileImporter()
                .importPackages("dev.streamgauge").stream()
                        .filter(type -> !type.getPackageName().contains("internal"))
                        .flatMap(type -> Stream.of(type.reflect().getMethods())
                                .map(method -> type.getSimpleName() + "." + method.getName()))
                        .collect(Collectors.toSet());
        List<Setting<?>> settings = PlanSettings.offered(Copies.joined(
                PlanSettings.WORKLOAD_SETTINGS,
                PlanSettings.CLIENT_SETTINGS,
                PlanSettings.ofServer(null),
                PlanSettings.ofServer("vllm"),
                PlanSettings.ofServer(SimulatorSettings.ENGINE_KEY)));

        // From Java, the engine is the launcher's class.
        assertThat(settings)
                .hasSizeGreaterThan(100)
                .filteredOn(setting -> !setting.equals(ENGINE))
                .allSatisfy(setting ->
                        assertThat(setting.javaMethod()).as(setting.key()).get().isIn(methods));
    }
}

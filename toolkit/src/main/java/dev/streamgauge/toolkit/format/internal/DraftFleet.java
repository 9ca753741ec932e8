package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ServerSettings.ENGINE;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.fleet.FleetSpec;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.plan.FleetSettings;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.yaml.internal.Value;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads a fleet of our own YAML, and makes its final settings by applying the flags of {@code run} to its workers. */
public final class DraftFleet {
    /** A router has no model and no GPUs. */
    static final List<Setting<?>> ROUTER_KEYS = Copies.plus(
            OwnServers.keysOf(ServerSettings.COMMAND).stream()
                    .filter(Predicate.not(List.of(
                            ServerSettings.ENGINE_MODEL,
                            ServerSettings.OPTIONS,
                            ServerSettings.VERSION,
                            ServerSettings.WITHOUT_TRANSLATION,
                            ServerSettings.DEVICES,
                            ServerSettings.GPU_COUNT)::contains))
                    .toList(),
            FleetSettings.POLICY);

    private static final List<Role> ROLES = List.of(Role.WORKER, Role.PREFILL, Role.DECODE);

    private final DraftServer router;
    private final Settings settings;
    private final Map<Role, Integer> counts = new EnumMap<>(Role.class);
    private final Map<Role, BiFunction<RecipeOptions, Consumer<String>, Launcher>> workers = new EnumMap<>(Role.class);

    private final Set<Role> rolesWithNoStatedPlatform = EnumSet.noneOf(Role.class);

    private DraftFleet(DraftServer router, Settings settings) {
        this.router = router;
        this.settings = settings;
    }

    static boolean isDescribedBy(Value server) {
        return Stream.of(Role.values())
                .anyMatch(role -> server.find(FleetSettings.of(role).key()).isPresent());
    }

    static DraftFleet read(Value server, RecipeDraft draft) {
        String[] members = Stream.of(Role.values())
                .map(role -> FleetSettings.of(role).key())
                .toArray(String[]::new);
        Settings given = SettingKeys.read(server, OwnServers.keysOf(FleetSettings.ENGINE_KEY), members);
        server.find(ENGINE.key()).ifPresent(engine -> engine.oneOf(FleetSettings.ENGINE_KEY));
        DraftFleet fleet =
                new DraftFleet(OwnServers.router(server.get(FleetSettings.ROUTER.key()), draft), given.without(ENGINE));
        ROLES.forEach(role ->
                server.find(FleetSettings.of(role).key()).ifPresent(group -> fleet.readGroup(role, group, draft)));
        return fleet;
    }

    private void readGroup(Role role, Value group, RecipeDraft draft) {
        Setting<Integer> count = FleetSettings.COUNT;
        counts.put(
                role,
                group.find(count.key())
                        .map(typed -> typed.locatingNamed(() -> count.type().read(count.key(), typed.text())))
                        .orElse(1));
        if (OwnServers.isSimulator(group)) {
            Simulator simulator = OwnServers.simulator(group, count.key());
            workers.put(role, (options, progress) -> simulator);
            return;
        }
        DraftServer worker = OwnServers.launched(group, draft, count.key());
        if (worker.platform.isEmpty()) {
            rolesWithNoStatedPlatform.add(role);
        }
        workers.put(
                role,
                (options, progress) -> Launchers.of(worker.finish(
                        options, options.devices().isEmpty() ? worker.devices : options.devices(), progress)));
    }

    /** The flags that change an engine leave the router as it is. The devices that were chosen are also the fleet's budget. */
    public FleetSpec finish(RecipeOptions options, Consumer<String> progress) {
        RecipeOptions ofRouter =
                RecipeOptions.NONE.withSupervision(options.supervision()).withOut(options.out());
        FleetSpec fleet =
                new FleetSpec(router.finish(ofRouter, List.of(), progress).withPlatform(null), Map.of(), settings);
        for (Map.Entry<Role, Integer> count : counts.entrySet()) {
            fleet = fleet.with(
                    count.getKey(),
                    count.getValue(),
                    Objects.requireNonNull(workers.get(count.getKey())).apply(options, progress));
        }
        int chosen = options.devices().size();
        return chosen == 0
                ? fleet
                : fleet.with(
                        FleetSettings.MAX_GPUS,
                        Math.min(chosen, settings.find(FleetSettings.MAX_GPUS).orElse(chosen)));
    }

    /** Removes from a plan's server each platform that this machine chose, so that the next machine chooses again. */
    public Settings withOnlyStatedPlatforms(Settings planned) {
        Settings portable = planned;
        for (Role role : rolesWithNoStatedPlatform) {
            Json.Fields keys = Json.copyOf(planned.get(FleetSettings.of(role)));
            keys.remove(ServerSettings.PLATFORM.key());
            portable = portable.with(FleetSettings.of(role), keys);
        }
        return portable;
    }

    public Stream<LaunchSpec> workerLaunches(RecipeOptions options) {
        return workers.values().stream()
                .flatMap(worker -> Launchers.specOf(worker.apply(options, line -> {})).stream());
    }
}

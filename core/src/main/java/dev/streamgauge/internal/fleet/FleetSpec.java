package dev.streamgauge.internal.fleet;

import static dev.streamgauge.internal.plan.ServerSettings.ENGINE;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.LaunchSettings;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.deploy.ServerGpus;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.plan.FleetSettings;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.server.Fleet;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.Router;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Holds the settings of a public {@code Fleet}, and gives those that a plan stores.
 *
 * @param groups the workers of each role, in the order in which they are numbered
 * @param settings the {@link FleetSettings} that are single values
 */
public record FleetSpec(LaunchSpec router, Map<Role, Group> groups, Settings settings)
        implements LaunchSettings.Source {
    /** Workers that are alike. */
    public record Group(int count, Launcher launcher) {}

    public static Optional<FleetSpec> of(Launcher launcher) {
        return launcher instanceof Fleet fleet ? Optional.of(Specs.of(fleet)) : Optional.empty();
    }

    public FleetSpec with(Role role, int count, Launcher launcher) {
        Settings.NONE.withWritten(FleetSettings.COUNT, "the count of " + FleetSettings.of(role), count);
        if (launcher instanceof Fleet || launcher instanceof Router) {
            throw new IllegalArgumentException(
                    "a worker is " + launcher + "; use an engine, a command or the simulator");
        }
        if (groups.keySet().stream().anyMatch(other -> (other == Role.WORKER) != (role == Role.WORKER))) {
            throw new IllegalArgumentException(
                    "a fleet has either workers, or prefill and decode; leave one of them out");
        }
        return new FleetSpec(
                router,
                new TreeMap<>(Copies.plus(groups, role, new Group(count, Checks.notNull("the worker", launcher)))),
                settings);
    }

    public <T> FleetSpec with(Setting<T> setting, T value) {
        return new FleetSpec(router, groups, settings.with(setting, value));
    }

    /** Changes the router, and every worker that is a program. */
    public FleetSpec changing(UnaryOperator<LaunchSpec> change) {
        Map<Role, Group> changed = new TreeMap<>(groups);
        changed.replaceAll((role, group) -> Launchers.specOf(group.launcher)
                .map(launch -> new Group(group.count, Launchers.of(change.apply(launch))))
                .orElse(group));
        return new FleetSpec(change.apply(router), changed, settings);
    }

    /** Returns the launcher of the workers that finish requests, which stand for the fleet in a result's metadata. */
    public Launcher servingLauncher() {
        if (!groups.containsKey(Role.WORKER) && groups.size() < 2) {
            throw new IllegalArgumentException("the fleet has "
                    + (groups.isEmpty()
                            ? "no workers"
                            : "only " + groups.keySet().iterator().next() + " workers")
                    + "; give it workers, or both prefill and decode");
        }
        return requireNonNull(groups.getOrDefault(Role.WORKER, groups.get(Role.DECODE))).launcher;
    }

    /** Returns the router's policy, or else the one that it has by default. */
    public String policy() {
        boolean followsCacheByDefault = RouterEngine.of(router)
                .filter(engine -> engine != RouterEngine.DYNAMO)
                .isPresent();
        return router.find(FleetSettings.POLICY)
                .or(() -> router.flags().value("--policy", "--router-mode"))
                .orElse(followsCacheByDefault ? "cache_aware" : "round_robin");
    }

    /** Returns why the fleet is left out of a sweep, if it needs more GPUs than its budget. */
    public Optional<String> whyOverBudget() {
        int gpus = Placement.gpusOf(this);
        return settings.find(FleetSettings.MAX_GPUS)
                .filter(budget -> gpus > budget)
                .map(budget -> "it needs " + Text.count(gpus, "GPU") + ", and " + FleetSettings.MAX_GPUS
                        + " or the chosen devices allow " + budget);
    }

    /** Returns why the workers cannot have their GPUs, if a device mask that is already set allows too few. */
    public Optional<String> whyOutsideMask() {
        try {
            FleetCommands.preview(this).workers();
            return Optional.empty();
        } catch (LaunchException tooFewGpus) {
            return Optional.of(Text.reason(tooFewGpus));
        }
    }

    /** Returns the fleet as it would run on a machine with no device mask. */
    public FleetSpec withoutMasks() {
        return changing(launch -> {
            Map<String, String> variables = new LinkedHashMap<>(launch.environment());
            variables.keySet().removeAll(ServerGpus.MASKS);
            List<String> inherited = ServerGpus.MASKS.stream()
                    .filter(System.getenv()::containsKey)
                    .toList();
            return launch.withEnvironment(variables)
                    .withRemovedVariables(Copies.joined(launch.removedVariables(), inherited));
        });
    }

    /** A fleet with a worker that only the user's program can make is stored as such a launcher itself. */
    @Override
    public Settings planned() {
        Settings planned = Settings.of(FleetSettings.ROUTER, nested(LaunchSettings.of(router)));
        boolean needsOwnCode = false;
        for (Map.Entry<Role, Group> group : groups.entrySet()) {
            Settings worker = LaunchSettings.of(group.getValue().launcher);
            needsOwnCode |= !RunPlan.UNKNOWN.withServer(worker).ownCode().isEmpty();
            planned = planned.with(
                    FleetSettings.of(group.getKey()),
                    nested(worker).with(FleetSettings.COUNT.key(), group.getValue().count));
        }
        planned = planned.plus(settings);
        return needsOwnCode
                ? Settings.of(ENGINE, ServerSettings.OWN_LAUNCHER).with(ServerSettings.OPTIONS, planned.toJson())
                : Settings.of(ENGINE, FleetSettings.ENGINE_KEY).plus(planned);
    }

    /** Everything in a nested object bears on a point's id, so the timeouts are left out of it. */
    private static Json.Fields nested(Settings member) {
        return member.only(setting -> !setting.group().equals(ServerSettings.SUPERVISION))
                .toJson();
    }

    /** Returns text such as "2 prefill and 4 decode workers behind Dynamo". */
    @Override
    public String toString() {
        String workers = Text.join(
                " and ",
                groups.entrySet(),
                group -> group.getValue().count + (group.getKey() == Role.WORKER ? "" : " " + group.getKey()));
        return (groups.isEmpty() ? "no" : workers) + (workers.equals("1") ? " worker" : " workers") + " behind "
                + router.engineName()
                + router.find(FleetSettings.POLICY)
                        .map(policy -> " (" + policy + ")")
                        .orElse("");
    }
}

package dev.streamgauge.toolkit.recipe.internal;

import static dev.streamgauge.internal.plan.ServerSettings.PLATFORM;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUESTS;
import static dev.streamgauge.internal.plan.WorkloadSettings.WARMUPS;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.LaunchSettings;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.deploy.VersionCache;
import dev.streamgauge.internal.fleet.FleetCommands;
import dev.streamgauge.internal.fleet.FleetSpec;
import dev.streamgauge.internal.fleet.Placement;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.run.ContextFit;
import dev.streamgauge.internal.run.LoadSpec;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.RequestLimit;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.Fleet;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.toolkit.accuracy.LmEval;
import dev.streamgauge.toolkit.format.internal.DraftPoint;
import dev.streamgauge.toolkit.format.internal.DraftServer;
import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import dev.streamgauge.toolkit.internal.VariableNames;
import dev.streamgauge.toolkit.plan.internal.Endpoints;
import dev.streamgauge.toolkit.plan.internal.ParsedLoad;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans one point of a {@link RecipePlan}: a server and a workload, or a job, with the flags of {@code run} applied,
 * such as the devices and the cap on requests. It checks that the workload fits the server, and marks the point as
 * skipped if the machine has too few GPUs. It also merges the point's objectives, and builds the scenario that measures
 * it and the run plan that is written as a recipe.
 */
final class PlannedPoint {
    final DraftPoint draft;
    final String name;
    final List<Finding> findings;

    /** The load to send, or null for a job. */
    final @Nullable Workload workload;

    /** How the server or job is started, or null for a server that is already running. */
    final @Nullable LaunchPlan launchPlan;

    /** Why this machine cannot run the point. It is null if the point can run or has not been checked. */
    @Nullable
    String skipped;

    /** Why a real run skips the point, whatever GPUs the machine has. It is null if the chosen devices and any mask allow enough. */
    final @Nullable String lackOfGpus;

    private final RecipeOptions options;
    private final VersionCache versions;
    private final List<Integer> devices;

    PlannedPoint(DraftPoint draft, RecipeOptions options, VersionCache versions, boolean onHardware) {
        this.versions = versions;
        this.draft = draft;
        this.options = options;
        this.name = draft.name();
        this.findings = new ArrayList<>(draft.findings);
        this.workload = draft.workload == null ? null : capped(draft.workload);
        DraftServer server = draft.server;
        List<Integer> chosen = server == null || !options.devices().isEmpty() ? options.devices() : server.devices;
        LaunchSpec withoutDevices = server == null ? null : server.finish(options, List.of(), line -> {});
        int needed = withoutDevices == null
                ? 0
                : new CommandPlanner(withoutDevices).command().gpus();
        boolean tooFew = !chosen.isEmpty() && chosen.size() < needed;
        this.devices = tooFew ? List.of() : chosen;
        if (draft.fleet != null) {
            this.lackOfGpus =
                    draft.fleet.finish(options, line -> {}).whyOutsideMask().orElse(null);
        } else {
            this.lackOfGpus = tooFew ? "it needs " + needed + " GPUs, and the devices are " + chosen : null;
        }
        this.launchPlan = draft.endpoint != null ? null : launcher(line -> {}).plan();
        if (lackOfGpus != null) {
            skipped = onHardware ? lackOfGpus : null;
            findings.add(Finding.note(Finding.Kind.SETUP, "A real run skips this point: " + lackOfGpus + "."));
        }
        boolean isPublishedRocm = server != null && !server.gpu.isEmpty() && server.platform.equals("rocm");
        if (launchPlan != null
                && isPublishedRocm
                && !(launchPlan.env().keySet() + " " + launchPlan.command()).matches("(?is).*aiter.*")) {
            findings.add(Finding.warning(
                    Finding.Kind.SETUP,
                    "Nothing sets AITER, which published ROCm figures use, so this server may be much slower."
                            + " Add --env VLLM_ROCM_USE_AITER=1, or SGLANG_USE_AITER=1."));
        }
        if (launchPlan != null && workload != null) {
            ContextFit.problem(Specs.of(workload), launchPlan.contextLength()).ifPresent(why -> {
                throw new IllegalArgumentException(why);
            });
            Specs.of(launchPlan).requestLimit().ifPresent(limit -> checkRequestLimit(Specs.of(workload), limit));
        }
        (draft.fleet == null ? Stream.ofNullable(withoutDevices) : draft.fleet.workerLaunches(options))
                .flatMap(launch -> launch.environment().keySet().stream())
                .forEach(variable -> VariableNames.check(variable).ifPresent(findings::add));
        if (workload != null && !options.simulate() && lackOfGpus == null) {
            requireProfilable();
        }
        if (launchPlan != null && draft.accuracy != null) {
            Specs.of(draft.accuracy).requireFit(launchPlan.contextLength());
        }
    }

    /** Enabling a profiler throws if it cannot trace this server, which a dry run must say too. */
    private void requireProfilable() {
        for (Profiler profiler : options.profilers()) {
            Specs.of(profiler)
                    .enable(
                            launchPlan == null ? null : launcher(line -> {}),
                            Path.of("profiles").toAbsolutePath());
        }
    }

    private void checkRequestLimit(WorkloadSpec load, RequestLimit limit) {
        ContextFit.problem(load, limit).ifPresent(why -> {
            if (limit.isCertain()) {
                throw new IllegalArgumentException(why);
            }
            findings.add(Finding.note(
                    Finding.Kind.SETUP, "Depending on the engine's version, this point cannot run: " + why + "."));
        });
    }

    Workload capped(Workload whole) {
        if (options.maxRequests() == null) {
            return whole;
        }
        int cap = Checks.atLeast("--max-requests", options.maxRequests(), 1);
        return Specs.wrap(Specs.of(whole).changed(part -> capped(part, cap)), Workload.class);
    }

    private WorkloadPart capped(WorkloadPart part, int cap) {
        WorkloadPart shorter = part.with(WARMUPS, Math.min(cap, part.get(WARMUPS)));
        if (part.count().orElse(Integer.MAX_VALUE) <= cap) {
            return shorter;
        }
        findings.add(Finding.note(
                Finding.Kind.SETUP,
                "The workload was cut to " + Text.count(cap, "request")
                        + ", so its figures are not those of the recipe."));
        if (cap < part.maxConcurrency()) {
            findings.add(
                    Finding.warning(Finding.Kind.SETUP, "With so few requests, its concurrency is never reached."));
        }
        return shorter.with(REQUESTS, cap);
    }

    private Launcher launcher(Consumer<String> progress) {
        if (draft.fleet != null) {
            return Specs.wrap(fleet(progress), Fleet.class);
        }
        return draft.simulator != null ? draft.simulator : Launchers.of(launch(progress));
    }

    /**
     * Returns what the point would run, for writing as a recipe. The platform is left out if the recipe did not name
     * one, so that the machine still chooses it.
     */
    RunPlan runPlan() {
        Settings server = draft.endpoint != null ? draft.endpointSettings : LaunchSettings.of(launcher(line -> {}));
        if (draft.server != null && draft.server.platform.isEmpty()) {
            server = server.without(PLATFORM);
        } else if (draft.fleet != null) {
            server = draft.fleet.withOnlyStatedPlatforms(server);
        }
        return Specs.of(requireNonNull(workload))
                .plan()
                .withServer(server)
                .withClient(draft.client.mergedWith(options.client()));
    }

    /** Merges the objectives. The point's objectives override the recipe's, and the command line's override both. */
    Objectives objectives(Map<Metric, Double> recipeLimits) {
        return Objectives.of(
                new Objectives(recipeLimits).settings().mergedWith(draft.client).mergedWith(options.client()));
    }

    LaunchSpec launch(Consumer<String> progress) {
        return requireNonNull(draft.server).finish(options, devices, progress).sharing(versions);
    }

    private FleetSpec fleet(Consumer<String> progress) {
        FleetSpec fleet =
                requireNonNull(draft.fleet).finish(options, progress).changing(launch -> launch.sharing(versions));
        // A fleet that a real run skips is still shown by a dry run, and simulated.
        return lackOfGpus == null ? fleet : fleet.withoutMasks();
    }

    /** Returns the launches that the point needs this machine to be able to run. */
    List<LaunchSpec> launches() {
        if (draft.fleet != null) {
            return FleetCommands.preview(fleet(line -> {})).launches();
        }
        return draft.server == null ? List.of() : List.of(launch(line -> {}));
    }

    private Optional<Placement> placement() {
        return draft.fleet == null ? Optional.empty() : Optional.of(Placement.of(fleet(line -> {})));
    }

    int nodes() {
        return placement().map(Placement::nodes).orElse(1);
    }

    /** Returns the launch whose platform sees the GPUs that the point would use, if those are this machine's. */
    Optional<LaunchSpec> launchOnThisMachine(Consumer<String> progress) {
        if (draft.fleet != null) {
            return nodes() > 1
                    ? Optional.empty()
                    : Launchers.specOf(fleet(progress).servingLauncher())
                            .filter(launch -> launch.platform() != null
                                    && launch.platform().devices().isAll());
        }
        return draft.server == null ? Optional.empty() : Optional.of(launch(progress));
    }

    int gpus() {
        return launchPlan == null ? 0 : launchPlan.gpus().orElse(0);
    }

    /** Returns the GPUs to request from a cluster on each node. A server on a GPU platform needs at least one. */
    int gpusToReserve() {
        boolean onGpus = draft.server != null && !draft.server.platform.matches("none|");
        return placement().map(Placement::gpusOfFullestNode).orElse(Math.max(gpus(), onGpus ? 1 : 0));
    }

    /** Returns the point's name followed by the digests of its dataset files. */
    String nameAndData() {
        return workload == null
                ? name
                : name
                        + Text.join(
                                "",
                                Specs.of(workload).parts(),
                                part -> part.dataset().digest().orElse(""));
    }

    /** Returns a key that is equal for points that share a server. */
    Object serverKey() {
        return launchPlan != null ? launchPlan : requireNonNull(draft.endpoint).url();
    }

    /**
     * Skips the point if the machine has too few GPUs, and warns if their model is not the one in the recipe. {@code
     * visible} is empty if no GPU tool is installed, and then the point is not skipped.
     */
    void checkGpus(Optional<List<Gpu>> visible) {
        String wanted = draft.server == null ? "" : draft.server.gpu;
        if (visible.isPresent() && visible.get().size() < Math.max(1, gpus())) {
            skipped = "it needs " + Text.count(Math.max(1, gpus()), "GPU") + ", and this machine offers "
                    + visible.get().size();
        } else if (visible.isEmpty() && !wanted.isEmpty()) {
            findings.add(Finding.note(
                    Finding.Kind.GPU, "The entry is for the " + wanted + ", and no tool could say which GPU this is."));
        } else if (!wanted.isEmpty()) {
            String found = visible.orElseThrow().get(0).name();
            if (!found.matches("(?i).*\\b" + Pattern.quote(wanted) + "\\b.*")) {
                findings.add(Finding.warning(
                        Finding.Kind.GPU, "The entry is for the " + wanted + ", and this GPU is " + found + "."));
            }
        }
    }

    private LoadSpec configured(LoadSpec test, Objectives objectives, String command) {
        Settings client = draft.client.mergedWith(options.client()).plus(objectives.settings());
        return new ParsedLoad(test.workload(), client, findings)
                .applyInSweep(test.withFacts(Copies.joined(test.facts(), draft.metadata)))
                .withFact("command", command);
    }

    ScenarioSpec scenario(String command, Objectives objectives, Consumer<String> progress) {
        Workload load = requireNonNull(workload);
        Scenario scenario = launchPlan == null
                ? Scenario.of(
                        Endpoints.suitedTo(Specs.of(load), requireNonNull(draft.endpoint), draft.endpointSettings),
                        load)
                : Scenario.of(launcher(progress), load);
        for (Map.Entry<String, String> param : draft.params.entrySet()) {
            scenario = scenario.param(param.getKey(), param.getValue());
        }
        scenario = scenario.named(draft.benchmark).configure(options.loadTestCustomizer());
        LmEval accuracy = draft.accuracy;
        if (accuracy != null) {
            LmEval logged = options.out() == null
                    ? accuracy
                    : accuracy.logFolder(options.out().resolve("logs"));
            scenario = scenario.evaluate(logged.onProgress(line -> progress.accept("# " + line)));
        }
        ScenarioSpec spec =
                Specs.of(scenario).withSkipped(skipped).changing(test -> configured(test, objectives, command));
        return options.simulate() ? spec.simulated() : spec;
    }

    boolean generates() {
        return workload == null
                || Specs.of(workload).parts().stream()
                        .anyMatch(part -> Protocols.of(part).generates());
    }
}

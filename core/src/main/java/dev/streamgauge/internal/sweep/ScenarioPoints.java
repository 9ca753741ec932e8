package dev.streamgauge.internal.sweep;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.deploy.VersionCache;
import dev.streamgauge.internal.fleet.FleetSpec;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.scenario.BenchmarkClass;
import dev.streamgauge.internal.scenario.BenchmarkClass.Declared;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.server.Fleet;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Finds a runner's scenarios, checks them, and makes a point of each with an id that follows from its plan. It also
 * gives each scenario the runner's budget and output, settles its numbers of forks and iterations, and decides which
 * points share a server.
 */
public final class ScenarioPoints {
    private final RunnerSpec runner;
    private final VersionCache versions = new VersionCache();
    private final Set<String> names = new HashSet<>();
    private final Map<String, Integer> pointsById = new HashMap<>();
    private final Map<Object, Integer> pointsByServerAndWorkload = new HashMap<>();

    /** Whether a stored run that lost requests stands, as it does for a search or a tuner, or is measured again. */
    private final boolean failuresAreResults;

    public ScenarioPoints(RunnerSpec runner, boolean failuresAreResults) {
        this.runner = runner;
        this.failuresAreResults = failuresAreResults;
    }

    /** The scenarios that the runner's filters keep. It calls their benchmark methods. */
    public static List<Declared> declaredBy(RunnerSpec runner) {
        List<BenchmarkClass> classes = Stream.concat(
                        runner.classes().stream().map(type -> new BenchmarkClass(type, null)),
                        runner.instances().stream().map(instance -> new BenchmarkClass(instance.getClass(), instance)))
                .toList();
        List<String> known =
                classes.stream().flatMap(BenchmarkClass::paramNames).toList();
        for (String name : runner.params().keySet()) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException("param is \"" + name + "\", but the @Param fields are " + known);
            }
        }
        List<String> all = new ArrayList<>();
        Predicate<String> wanted = name -> {
            all.add(name);
            return runner.wants(name);
        };
        List<Declared> declared = new ArrayList<>();
        classes.forEach(type -> declared.addAll(type.scenarios(runner.params(), wanted)));
        for (ScenarioSpec scenario : runner.scenarios()) {
            if (wanted.test(scenario.toString())) {
                declared.add(new Declared(scenario, Counts.UNSET));
            }
        }
        if (declared.isEmpty()) {
            throw new IllegalArgumentException("No point is left to run by only " + runner.only() + " and exclude "
                    + runner.excludes() + "; the points are " + Text.oneLine(all.toString(), 400));
        }
        return declared;
    }

    /** Reads their datasets first, so that a bad one costs no server start. */
    public List<SweepPoint> pointsOf(List<Declared> declared) {
        List<ScenarioSpec> scenarios =
                declared.stream().map(each -> adopted(each.scenario())).toList();
        WorkloadChecks.require(scenarios.stream()
                .filter(scenario -> scenario.skipped() == null)
                .toList());
        List<SweepPoint> points = new ArrayList<>();
        for (int i = 0; i < declared.size(); i++) {
            points.add(pointOf(scenarios.get(i), declared.get(i).counts()));
        }
        return points;
    }

    /** For a scenario that becomes known while an experiment runs. */
    public SweepPoint pointOf(ScenarioSpec scenario) {
        return pointOf(adopted(scenario), Counts.UNSET);
    }

    /** Gives the scenario this runner's budget, and gives its launcher this runner's output and folder if it has none of its own. */
    private ScenarioSpec adopted(ScenarioSpec given) {
        ScenarioSpec scenario =
                given.changing(test -> test.withSettings(test.settings().mergedWith(runner.judging())));
        if (runner.simulate()) {
            return scenario.simulated();
        }
        UnaryOperator<LaunchSpec> adopt = launch ->
                launch.reportingTo(runner.output(), runner.folder().path()).sharing(versions);
        return Launchers.specOf(scenario.launcher())
                .<Launcher>map(launch -> Launchers.of(adopt.apply(launch)))
                .or(() ->
                        FleetSpec.of(scenario.launcher()).map(fleet -> Specs.wrap(fleet.changing(adopt), Fleet.class)))
                .map(scenario::withLauncher)
                .orElse(scenario);
    }

    private SweepPoint pointOf(ScenarioSpec scenario, Counts annotated) {
        if (!names.add(scenario.toString())) {
            throw new IllegalArgumentException(
                    "Two points are both called " + scenario + "; tell them apart with named(...) or param(...)");
        }
        Counts stated = runner.counts().or(annotated);
        Counts counts = stated.or(runner.defaultCounts());
        RunPlan plan = scenario.plan();
        Object serverKey;
        if (scenario.existing() != null) {
            // Only the user's own set-up can make a running server fresh, and stating forks says that it does.
            int forks = scenario.mayRestartItsServer() ? Math.max(1, stated.forks()) : 1;
            if (stated.forks() > forks) {
                runner.output()
                        .accept("# " + scenario + " gets 1 fork and not " + stated.forks()
                                + ", because nothing starts its server afresh.");
            }
            counts = new Counts(forks, counts.warmups(), counts.iterations());
            serverKey = scenario.launcher();
        } else {
            // The settings keep two sides apart whose only difference was dropped from their commands.
            Optional<LaunchPlan> command = Launchers.planOf(scenario.launcher());
            serverKey = command.isPresent()
                    ? List.of(plan.server().canonical(Setting.Effect.POINT), command.get())
                    : scenario.launcher();
        }
        // A plan cannot tell two points apart that differ in the user's own code or in a secret, so their names must.
        boolean isFullyDescribed = scenario.existing() == null && plan.ownCode().isEmpty();
        String id = plan.pointId(counts.warmups(), isFullyDescribed ? "" : scenario.toString());
        int copies = pointsById.merge(id, 1, Integer::sum) - 1;
        Object server = scenario.existing() != null ? scenario.existing().url() : serverKey;
        int repetition = pointsByServerAndWorkload.merge(
                        List.of(
                                server,
                                plan.seedOf(plan.workloads().keySet().iterator().next())),
                        1,
                        Integer::sum)
                - 1;
        Measurable subject = new MeasuredScenario(scenario, plan, counts, serverKey, repetition, failuresAreResults);
        return new SweepPoint(
                copies == 0 ? id : id + "-" + copies,
                scenario.benchmark(),
                scenario.params(),
                counts,
                stated,
                subject,
                scenario.skipped());
    }
}

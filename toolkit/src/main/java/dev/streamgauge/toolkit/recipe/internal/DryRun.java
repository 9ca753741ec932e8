package dev.streamgauge.toolkit.recipe.internal;

import static dev.streamgauge.internal.plan.WorkloadSettings.*;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.ShellScript;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.spec.DatasetSpec.Lengths;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.Finding;
import dev.streamgauge.server.LaunchPlan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Renders a {@link RecipePlan} as text, YAML or JSON without running it, for {@code --dry-run}. Secrets are redacted in
 * every form. It also counts the plan's points, requests and server starts, which a real run prints too, and lists the
 * comparisons, objectives and gates that will judge the results.
 */
public final class DryRun {
    private final RecipePlan plan;
    private final List<PlannedPoint> points;

    public DryRun(RecipePlan plan) {
        this(plan, Shard.WHOLE);
    }

    public DryRun(RecipePlan plan, Shard shard) {
        this.plan = plan;
        this.points = plan.pointsOf(shard);
    }

    public String text() {
        List<String> lines = new ArrayList<>();
        // Only the first server of a tuner is shown, because no other server is certain to start.
        for (List<PlannedPoint> serverPoints : byServer().stream()
                .limit(plan.draft.tune == null ? Long.MAX_VALUE : 1)
                .toList()) {
            PlannedPoint first = serverPoints.get(0);
            if (first.launchPlan == null) {
                lines.add("# The server at " + first.serverKey() + ", which is already running");
                if (Specs.of(requireNonNull(first.draft.endpoint)).renewedKey() != null) {
                    lines.add(
                            "# A real run gives the recipe's api-key-command to sh. It is not shown, since it may hold a secret.");
                }
            } else {
                String gpus = first.gpus() > 0 ? " on " + Text.count(first.gpus(), "GPU") : "";
                String kind = first.draft.fleet == null ? "# Server" : "# Fleet";
                lines.add((plan.isJobs() ? "# Job" : kind)
                        + gpus
                        + (first.nodes() > 1 ? " of " + first.nodes() + " nodes" : ""));
                lines.add(first.launchPlan.toShellScript().stripTrailing());
            }
            serverPoints.forEach(point -> lines.add("#   " + Text.oneLine(point.name + describe(point), 1000)));
            serverPoints.stream()
                    .flatMap(point -> point.findings.stream())
                    .distinct()
                    .forEach(finding -> lines.add("#   " + Text.oneLine(finding.toString(), 1000)));
            lines.add("");
        }
        plan.notes().forEach(note -> lines.add("# " + note));
        verdicts().forEach(line -> lines.add("# " + Text.oneLine(line, 1000)));
        lines.add("# " + totals());
        return String.join("\n", lines) + "\n";
    }

    /** Returns the same points as a recipe in our own YAML, with the plan's notes and warnings as comments. */
    public String yaml() {
        if (plan.draft.tune != null) {
            throw new IllegalArgumentException(
                    plan.file.path + " is already our own YAML, and its tuner needs its matrix; leave out --yaml");
        }
        Stream<String> remarks =
                Stream.concat(plan.notes().stream(), plan.findings().stream().map(Finding::toString));
        return remarks.map(remark -> "# " + Text.oneLine(remark, 1000) + "\n").collect(Collectors.joining())
                + plan.yamlOf(points);
    }

    /** Returns a line for each comparison, objective and gate by which the results will be judged. */
    public List<String> verdicts() {
        List<String> lines = new ArrayList<>();
        plan.comparedServers().describe().ifPresent(sides -> lines.add("Compared: " + sides));
        points.stream()
                .flatMap(point -> plan.objectivesOf(point).limits().entrySet().stream())
                .distinct()
                .forEach(limit -> lines.add("Objective: " + Objectives.describe(limit.getKey(), limit.getValue())));
        Path baseline = plan.options.baseline();
        if (baseline != null || !plan.draft.gates.isEmpty()) {
            plan.allowedLosses()
                    .forEach((metric, loss) -> lines.add("Gate: " + metric + " may be "
                            + Text.plain(Math.round(loss * 1e8) / 1e6) + "% worse than "
                            + (baseline == null ? "a baseline, once --baseline names one" : "in " + baseline)));
        }
        return lines;
    }

    private Collection<List<PlannedPoint>> byServer() {
        return points.stream()
                .collect(Copies.groupedBy(PlannedPoint::serverKey))
                .values();
    }

    private static String describe(PlannedPoint point) {
        if (point.workload == null) {
            return "";
        }
        return ": " + PlanText.workload(Specs.of(point.workload).plan())
                + (point.draft.accuracy == null ? "" : ", then " + point.draft.accuracy);
    }

    String totals() {
        if (plan.isJobs()) {
            return Text.count(points.size(), "point") + ", "
                    + Text.count((long) points.size() * plan.forks, "measured run")
                    + ", after an unprofiled warm-up of each job.";
        }
        if (plan.draft.tune != null) {
            return Text.count(points.size(), "setting") + " to choose from for the best " + plan.draft.tune.goal()
                    + ", in at most " + Text.count(plan.draft.tune.starts(), "server start") + ".";
        } else if (plan.draft.search != null) {
            return Text.count(points.size(), "point") + " to search for the highest " + plan.draft.search.kind()
                    + " from " + Text.plain(plan.draft.search.lowest()) + " to "
                    + Text.plain(plan.draft.search.highest()) + ".";
        }
        long requests = 0;
        boolean isOnlyRequests = points.stream()
                .noneMatch(point -> Specs.of(requireNonNull(point.workload)).anyDataset(DatasetSpec::reusesPrefixes));
        for (PlannedPoint point : points) {
            long count = Specs.of(requireNonNull(point.workload)).count().orElse(0);
            requests += count * plan.iterations * forks(point);
        }
        List<PlannedPoint> launched =
                points.stream().filter(point -> point.launchPlan != null).toList();
        long profilers = plan.options.simulate() ? 0 : plan.options.profilers().size();
        long starts = launched.stream().map(PlannedPoint::serverKey).distinct().count() * plan.forks
                + launched.size() * profilers;
        return Text.count(points.size(), "point") + ", " + Text.count(requests, "request")
                + (isOnlyRequests ? "" : " or conversations, besides any whole trace,") + " measured, "
                + Text.count(starts, "server start") + " (" + Text.count(plan.forks, "fork") + ", each with "
                + (plan.draft.warmups > 0 ? plan.draft.warmups + " warm-up and " : "")
                + Text.count(plan.iterations, "measured iteration") + ").";
    }

    private int forks(PlannedPoint point) {
        return point.launchPlan == null ? 1 : plan.forks;
    }

    public String json() {
        return Json.toIndentedText(points.stream()
                .map(point -> Json.object()
                        .with("name", point.name)
                        .with("params", point.draft.params)
                        .with("forks", forks(point))
                        .with("iterations", plan.iterations)
                        .with("server", server(point))
                        .with("workload", point.workload == null ? null : workload(Specs.of(point.workload)))
                        .with("findings", SummaryFile.findingsAsJson(point.findings)))
                .toList());
    }

    private static Object server(PlannedPoint point) {
        LaunchPlan launch = point.launchPlan;
        if (launch == null) {
            return Json.object()
                    .with("command", List.of())
                    .with("env", Map.of())
                    .with("unset", List.of())
                    .with("files", Map.of())
                    .with("gpus", null)
                    .with("url", point.serverKey());
        }
        return server(launch);
    }

    private static Json.Fields server(LaunchPlan launch) {
        Secrets secrets = new ShellScript(Specs.of(launch)).secrets();
        Map<String, String> variables = new LinkedHashMap<>(launch.env());
        variables.replaceAll((name, value) -> Secrets.shown(name, secrets.scrub(value)));
        Map<String, String> files = new LinkedHashMap<>(launch.files());
        files.replaceAll((name, text) -> secrets.scrub(text));
        Json.Fields fields = Json.object()
                .with("command", launch.command().stream().map(secrets::scrub).toList())
                .with("env", variables)
                .with("unset", launch.removedVariables())
                .with("files", files)
                .with("gpus", launch.gpus().isPresent() ? launch.gpus().getAsInt() : null);
        List<?> workers = launch.workers().entrySet().stream()
                .map(worker -> server(worker.getValue()).with("name", worker.getKey()))
                .toList();
        return workers.isEmpty() ? fields : fields.with("workers", workers);
    }

    private static Object workload(WorkloadSpec workload) {
        if (!workload.isMix()) {
            return part(workload.first());
        }
        Json.Fields parts = Json.object();
        workload.parts().forEach(part -> parts.put(part.name(), part(part)));
        OptionalInt count = workload.count();
        return Json.object()
                .with("requests", count.isPresent() ? count.getAsInt() : null)
                .with("dataset", PlanText.datasets(workload.plan()))
                .with("mix", parts);
    }

    private static Object part(WorkloadPart part) {
        OptionalInt count = part.count();
        return Json.object()
                .with("requests", count.isPresent() ? count.getAsInt() : null)
                .with("maxConcurrency", part.find(MAX_CONCURRENCY).orElse(null))
                .with("inputTokens", range(part, Lengths::minInput, Lengths::maxInput))
                .with("outputTokens", range(part, Lengths::minOutput, Lengths::maxOutput))
                .with("warmups", part.get(WARMUPS))
                .with("rate", part.arrivals().toString())
                .with("dataset", part.dataset().description())
                .with("route", part.get(API))
                .with("streaming", !part.get(WITHOUT_STREAMING))
                .with("body", Secrets.redact(part.body(), secret -> {}));
    }

    private static Object range(WorkloadPart workload, Function<Lengths, ?> min, Function<Lengths, ?> max) {
        Optional<Lengths> lengths = workload.dataset().lengths();
        return Json.object()
                .with("min", lengths.map(min).orElse(null))
                .with("max", lengths.map(max).orElse(null));
    }
}

package dev.streamgauge.toolkit.report.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Capacity;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.SentRequests;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.judge.Sizing;
import dev.streamgauge.internal.judge.Validity;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import dev.streamgauge.toolkit.imported.internal.Demand;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Builds the report of the {@code capacity} command, which says how many GPUs a demand needs, what they cost, and why
 * other points were left out. It joins repeated runs before the fleet is sized, and says when the answer is in doubt,
 * as when the measured lengths differ from the demand's.
 */
public final class CapacityPage {
    private static final int MAX_LEFT_OUT = 20;

    private final ReportLayout layout;
    private final ReportSpec report;
    private final IdentityHashMap<Point, ReportPoint> reportPoints = new IdentityHashMap<>();
    private final Document document = new Document("streamgauge-capacity", "Capacity");

    public CapacityPage(ReportSpec report) {
        this.report = report;
        this.layout = new ReportLayout(report.found(), report.view());
        layout.points.forEach(point -> reportPoints.put(point.data, point));
    }

    /** Returns the results with repeated runs joined into one point, so that one lucky run does not size the fleet. */
    public Results results() {
        return Results.of(layout.points.stream().map(point -> point.data).toList());
    }

    public Document document(Sizing sizing, Demand demand) {
        List<Capacity.Option> options = sizing.options();
        ReportSubject.addTo(document, "Capacity", layout.points);
        Objectives objectives = sizing.objectivesOf(
                options.isEmpty() ? sizing.points().get(0) : options.get(0).point());
        String under = objectives.hasLimits() ? " with " + objectives : "";
        if (options.isEmpty()) {
            document.answer.add("No measured point can be sized from" + under
                    + ". The table says why each is left out; a search finds a load that passes.");
        } else {
            answer(options.get(0), sizing, demand, under);
        }

        document.findings.addAll(Copies.joined(report.findings(), layout.findings()));
        options(options, sizing);
        Table leftOut = new Table("Left out", 2, "Point", "Why");
        layout.points.stream()
                .flatMap(point ->
                        sizing
                                .obstacle(point.data)
                                .map(why -> List.of(Cell.of(point.description()), Cell.of(why)))
                                .stream())
                .limit(MAX_LEFT_OUT)
                .forEach(leftOut.rows()::add);
        document.add(leftOut);
        document.charts.addAll(new Charts(layout).costs(sizing.gpuPrice()));
        return document;
    }

    private void answer(Capacity.Option first, Sizing sizing, Demand demand, String under) {
        ReportPoint point = requireNonNull(reportPoints.get(first.point()));
        document.answer.add("For " + demand.description() + under + ": " + Text.count(first.gpus(), "GPU") + ", as "
                + Text.count(first.replicas(), "replica") + " of " + point.description() + ", for "
                + Text.decimals(first.costPerHour(), 2) + " an hour" + (point.isSimulated() ? " (simulated)." : "."));
        document.answer.add(
                sizing.headroom() > 0
                        ? "That keeps " + Text.percent(sizing.headroom()) + " of each replica free."
                        : "That leaves no headroom; --headroom 0.2 keeps a fifth free.");
        if (sizing.objectivesOf(first.point()).allowsUndecided()) {
            document.answer.add("Undecided objectives were allowed, so the fleet may be too small.");
        }
        if (!sizing.isUsers() && !point.plan.isPaced()) {
            document.answer.add(
                    "That point had a fixed number of users, who never queue as a rate of requests does; a search for the rate is safer.");
        }
        if (Validity.isClientLimited(first.point())) {
            document.answer.add("The client was the bottleneck at that point, so fewer may do.");
        }
        double requests = point.mean(Metric.SUCCESSFUL_REQUESTS);
        double input = point.mean(Metric.INPUT_TOKENS) / requests;
        double output = point.mean(Metric.OUTPUT_TOKENS) / requests;
        if (SentRequests.areDifferentLengths(input, demand.meanInput())
                || SentRequests.areDifferentLengths(output, demand.meanOutput())) {
            document.findings.add(Finding.warning(
                    Finding.Kind.NOT_COMPARABLE,
                    "The demand averages " + Math.round(demand.meanInput()) + " tokens in and "
                            + Math.round(demand.meanOutput()) + " out, and that point " + Math.round(input) + " and "
                            + Math.round(output) + ". Fewer GPUs may do; measure with a workload like the demand."));
        }
    }

    private void options(List<Capacity.Option> options, Sizing sizing) {
        Table table = new Table(
                "Options",
                1,
                "Point",
                "Replicas",
                "GPUs",
                "Cost (per hour)",
                "Cost (per M output tok)",
                sizing.isUsers() ? "Each serves (users)" : "Each serves (req/s)",
                Charts.PER_USER);
        List<Json.Fields> rows = new ArrayList<>();
        document.addCsv(
                "point", "replicas", "gpus", "costPerHour", "costPerMillionOutputTokens", "servedByEach", "simulated");
        for (Capacity.Option option : options) {
            ReportPoint point = requireNonNull(reportPoints.get(option.point()));
            double perMillion = option.costPerMillionOutputTokens().orElse(Double.NaN);
            double served = sizing.served(option.point());
            table.add(
                    Cell.of(point.description()),
                    Cell.of(option.replicas()),
                    Cell.of(option.gpus()),
                    new Cell(Text.decimals(option.costPerHour(), 2), option.costPerHour()),
                    Double.isNaN(perMillion) ? Cell.ABSENT : new Cell(Text.figure(perMillion), perMillion),
                    new Cell(Text.figure(served), served),
                    point.cell(Metric.TOKENS_PER_USER));
            Json.Fields row = Json.object()
                    .with("point", option.point().name())
                    .with("replicas", option.replicas())
                    .with("gpus", option.gpus())
                    .with("costPerHour", option.costPerHour())
                    .with("costPerMillionOutputTokens", Export.finite(perMillion))
                    .with("servedByEach", served)
                    .with("simulated", point.isSimulated());
            document.csv.add(new ArrayList<>(row.values()));
            rows.add(row.with("description", point.description()));
        }
        document.add(table);
        document.json.put("options", rows);
    }
}

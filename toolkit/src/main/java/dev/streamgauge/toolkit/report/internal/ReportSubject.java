package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import dev.streamgauge.toolkit.document.internal.Document;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Sets a report's title and the facts under it, such as the model, engine, GPUs and date, as far as the runs record
 * them.
 */
final class ReportSubject {
    private static final int MAX_VALUES = 4;
    private static final Pattern DAY = Pattern.compile("(\\d{4})-?(\\d\\d)-?(\\d\\d).*");

    private ReportSubject() {}

    static void addTo(Document document, String kind, List<ReportPoint> all) {
        List<ReportPoint> points = all.stream().filter(ReportPoint::hasRuns).toList();
        String models = listed(points, point -> point.value("model"));
        String named = points.stream().allMatch(point -> point.found.sweep() != null)
                ? listed(points, point -> point.data.benchmark().replaceFirst("^(scenario|serve)$", ""))
                : "";
        String subject = named.isEmpty() ? models : named;
        if (!subject.isEmpty()) {
            document.title = kind + ": " + subject;
        }
        Map<String, String> facts = document.facts;
        facts.put("Model", models);
        facts.put("Engine", listed(points, ReportSubject::engineOf));
        facts.put(
                "GPUs",
                listed(
                        points,
                        point -> Stream.of(point.value("gpus"), point.value("gpu") + point.value("hw"))
                                .filter(part -> !part.isEmpty())
                                .collect(Collectors.joining(" x "))));
        facts.put("Workload", listed(points, point -> point.lengths));
        List<String> days = points.stream()
                .flatMap(ReportPoint::runs)
                .map(ReportSubject::dayOf)
                .filter(day -> !day.isEmpty())
                .distinct()
                .sorted()
                .toList();
        if (!days.isEmpty()) {
            facts.put("Date", days.get(0) + (days.size() > 1 ? " to " + days.get(days.size() - 1) : ""));
        }
        facts.put("Read from", listed(points, point -> point.value("source.format")));
        facts.values().removeIf(String::isEmpty);
    }

    /** Returns the day on which a run started, or an empty string if the run does not say. */
    static String dayOf(Summary run) {
        Matcher day = DAY.matcher(startOf(run));
        return day.matches() ? day.replaceFirst("$1-$2-$3") : "";
    }

    /** Returns a run's start time in whatever format its tool recorded it, or an empty string. */
    static String startOf(Summary run) {
        return run instanceof RunResult measured
                ? measured.startedAt().toString()
                : run.metadata().getOrDefault("source.date", "");
    }

    private static String engineOf(ReportPoint point) {
        if (point.isSimulated()) {
            return "simulated";
        }
        String engine = point.value("engine").isEmpty() ? point.value("framework") : point.value("engine");
        return (engine + " " + point.value("version")).strip();
    }

    private static String listed(List<ReportPoint> points, Function<ReportPoint, String> fact) {
        List<String> values = points.stream()
                .map(fact)
                .filter(value -> !value.isEmpty())
                .distinct()
                .toList();
        return values.stream()
                        .limit(MAX_VALUES)
                        .map(value -> Text.oneLine(value, 80))
                        .collect(Collectors.joining("; "))
                + (values.size() > MAX_VALUES ? " and " + (values.size() - MAX_VALUES) + " more" : "");
    }
}

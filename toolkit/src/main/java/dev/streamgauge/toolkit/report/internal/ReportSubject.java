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

/** Says what a report's runs measured, as far as they record it. */
final class ReportSubject {
    private static final int MAX_VALUES = 4;
    private static final Pattern DAY = Pattern.compile("(\\d{4})-?(\\d\\d)-?(\\d\\d).*");

    private ReportSubject() {}

    static void addTo(Document document, String kind, List<ReportPoint> all) {
        List<ReportPoint> entries = all.stream().filter(ReportPoint::hasRuns).toList();
        String models = listed(entries, entry -> entry.value("model"));
        String named = entries.stream().allMatch(entry -> entry.found.sweep() != null)
                ? listed(entries, entry -> entry.point.benchmark().replaceFirst("^(scenario|serve)$", ""))
                : "";
        String subject = named.isEmpty() ? models : named;
        document.title = subject.isEmpty() ? document.title : kind + ": " + subject;
        Map<String, String> facts = document.facts;
        facts.put("Model", models);
        facts.put(
                "Engine",
                listed(
                        entries,
                        entry -> entry.isSimulated()
                                ? "simulated"
                                : (Stream.of("engine", "framework")
                                                        .map(entry::value)
                                                        .filter(name -> !name.isEmpty())
                                                        .findFirst()
                                                        .orElse("")
                                                + " " + entry.value("version"))
                                        .strip()));
        facts.put(
                "GPUs",
                listed(
                        entries,
                        entry -> Stream.of(entry.value("gpus"), entry.value("gpu") + entry.value("hw"))
                                .filter(part -> !part.isEmpty())
                                .collect(Collectors.joining(" x "))));
        facts.put("Workload", listed(entries, entry -> entry.lengths));
        List<String> days = entries.stream()
                .flatMap(ReportPoint::runs)
                .map(ReportSubject::dayOf)
                .filter(day -> !day.isEmpty())
                .distinct()
                .sorted()
                .toList();
        facts.put(
                "Date",
                days.isEmpty() ? "" : days.get(0) + (days.size() > 1 ? " to " + days.get(days.size() - 1) : ""));
        facts.put("Read from", listed(entries, entry -> entry.value("source.format")));
        facts.values().removeIf(String::isEmpty);
    }

    /** Empty if the run does not say. */
    static String dayOf(Summary run) {
        Matcher day = DAY.matcher(
                run instanceof RunResult measured
                        ? measured.startedAt().toString()
                        : run.metadata().getOrDefault("source.date", ""));
        return day.matches() ? day.replaceFirst("$1-$2-$3") : "";
    }

    private static String listed(List<ReportPoint> entries, Function<ReportPoint, String> fact) {
        List<String> values = entries.stream()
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

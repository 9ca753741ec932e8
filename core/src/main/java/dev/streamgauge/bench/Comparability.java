package dev.streamgauge.bench;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What, besides their figures, has to be said when two points are put side by side. */
final class Comparability {
    /** These change neither the kind of load nor its amount. */
    private static final Set<String> IGNORED =
            Set.of("workload.seed", "workload.datasetFile", "workload.requestsPerSecond");

    private Comparability() {}

    /** Both must have a run. */
    static List<String> caveats(Point a, Point b) {
        List<String> caveats = new ArrayList<>();
        Map<String, String> first = settings(a, "workload\\..*");
        Map<String, String> second = settings(b, "workload\\..*");
        String differences = Stream.concat(first.keySet().stream(), second.keySet().stream())
                .distinct()
                .filter(key -> !IGNORED.contains(key) && !Objects.equals(first.get(key), second.get(key)))
                .map(key -> key.substring("workload.".length()) + " is " + first.getOrDefault(key, "unset")
                        + " against " + second.getOrDefault(key, "unset"))
                .collect(Collectors.joining("; "));
        if (!differences.isEmpty()) {
            caveats.add("the workloads differ: " + differences);
        }
        for (Point side : List.of(a, b)) {
            int failed = PointData.runsOf(side).mapToInt(RunResult::failed).sum();
            side.failure().ifPresent(why -> caveats.add(side.name() + " is incomplete: " + Text.oneLine(why, 200)));
            if (failed > 0) {
                caveats.add(
                        side.name() + " had " + Text.count(failed, "failed request") + ", which its figures leave out");
            }
        }
        Set<Instant> starts = PointData.runsOf(a).map(RunResult::startedAt).collect(Collectors.toSet());
        if (PointData.runsOf(b).map(RunResult::startedAt).anyMatch(starts::contains)) {
            caveats.add("both sides hold the very same runs, as when a baseline is also the output folder");
        }
        if (firstRun(a).has(Finding.Kind.SIMULATED) != firstRun(b).has(Finding.Kind.SIMULATED)) {
            caveats.add("only one side is simulated");
        }
        return List.copyOf(caveats);
    }

    /** An A/B whose one difference was dropped would measure noise, and pass it off as an answer. */
    static void requireDifferentLaunches(Point a, Point b) {
        String launch = "server\\.(command|env\\..*|file\\..*|version|imageId|packages)|gpu\\.model|workload\\..*";
        if (settings(a, launch).equals(settings(b, launch)) && !dropped(a).equals(dropped(b))) {
            List<String> lost = Stream.concat(dropped(a).stream(), dropped(b).stream())
                    .filter(note -> !dropped(a).contains(note) || !dropped(b).contains(note))
                    .toList();
            throw new IllegalArgumentException(
                    a.name() + " and " + b.name() + " ran the same command, because what they differ in was dropped: "
                            + String.join(" ", lost) + " Use a version of the engine that has the setting");
        }
    }

    private static Set<String> dropped(Point point) {
        return firstRun(point).findings().stream()
                .filter(finding -> finding.kind().equals(Finding.Kind.TRANSLATED))
                .map(Finding::message)
                .filter(message -> message.startsWith("Dropped"))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Without the port and container name, which differ from one start to the next. */
    private static Map<String, String> settings(Point point, String keys) {
        Map<String, String> settings = new TreeMap<>(firstRun(point).metadata());
        settings.keySet().removeIf(key -> !key.matches(keys));
        settings.computeIfPresent(
                "server.command", (key, command) -> command.replaceAll("--port \\d+|--name streamgauge-\\S+", ""));
        return settings;
    }

    private static RunResult firstRun(Point point) {
        return PointData.runsOf(point).findFirst().orElseThrow();
    }
}

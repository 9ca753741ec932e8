package dev.streamgauge.toolkit.recipe.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.Command;
import dev.streamgauge.internal.deploy.LaunchRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The sides that a recipe compares. A comparison whose sides would run alike is refused before any server starts. */
record ComparedServers(List<String> keys, List<PlannedPoint> points) {
    /** Such as "tp=2 against tp=4"; empty if nothing is compared. */
    Optional<String> describe() {
        List<String> sides = points.stream()
                .map(point -> Text.join(
                        ", ",
                        keys.stream().filter(point.draft.params::containsKey).toList(),
                        key -> key + "=" + point.draft.params.get(key)))
                .filter(side -> !side.isEmpty())
                .distinct()
                .toList();
        return Optional.of(String.join(" against ", sides)).filter(text -> sides.size() > 1);
    }

    /** Refuses a key that has no effect anywhere. One that matters at some values of the others is a fair part of a grid. */
    void requireDifferent(Function<PlannedPoint, Command> commandOf) {
        for (String key : keys) {
            List<Optional<String>> reasons = new ArrayList<>();
            for (List<PlannedPoint> alike : differingOnlyIn(key)) {
                Command first = commandOf.apply(alike.get(0));
                alike.stream().skip(1).forEach(other -> reasons.add(whySame(first, commandOf.apply(other))));
            }
            if (!reasons.isEmpty() && reasons.stream().allMatch(Optional::isPresent)) {
                throw new IllegalArgumentException("The sides that differ in " + key + " would run the same server: "
                        + reasons.get(0).orElseThrow()
                        + " Mend that, or measure them without a comparison (compare: [])");
            }
        }
    }

    private List<List<PlannedPoint>> differingOnlyIn(String key) {
        Map<Object, List<PlannedPoint>> groups = points.stream()
                .filter(point -> point.draft.server != null
                        && point.draft.comparedAs != null
                        && point.draft.params.containsKey(key))
                .collect(Copies.groupedBy(
                        point -> List.of(point.draft.comparedAs, Copies.plus(point.draft.params, key, ""))));
        return groups.values().stream().filter(group -> group.size() > 1).toList();
    }

    private static Optional<String> whySame(Command a, Command b) {
        Set<String> idle = LaunchRecord.of(a).ineffectiveDifferences(LaunchRecord.of(b));
        return Optional.of(LaunchRecord.reasons(idle, Copies.joined(a.findings(), b.findings()).stream()))
                .filter(why -> !idle.isEmpty());
    }
}

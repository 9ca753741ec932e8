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

/**
 * Describes the server configurations that a recipe compares, which are called its sides. Before any server starts,
 * it refuses a comparison in which a compared key never changes the server.
 */
record ComparedServers(List<String> keys, List<PlannedPoint> points) {
    /** Returns a text such as "tp=2 against tp=4", or empty if nothing is compared. */
    Optional<String> describe() {
        List<String> sides = points.stream()
                .map(point -> Text.join(
                        ", ",
                        keys.stream().filter(point.draft.params::containsKey).toList(),
                        key -> key + "=" + point.draft.params.get(key)))
                .filter(side -> !side.isEmpty())
                .distinct()
                .toList();
        return sides.size() > 1 ? Optional.of(String.join(" against ", sides)) : Optional.empty();
    }

    /**
     * Throws if a compared key never changes the server. A key that matters only at some values of the other keys is
     * allowed, because that is normal in a grid.
     */
    void requireDifferent(Function<PlannedPoint, Command> commandOf) {
        for (String key : keys) {
            List<Optional<String>> reasons = new ArrayList<>();
            for (List<PlannedPoint> group : differingOnlyIn(key)) {
                Command first = commandOf.apply(group.get(0));
                group.stream().skip(1).forEach(other -> reasons.add(whySame(first, commandOf.apply(other))));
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
        Set<String> ineffective = LaunchRecord.of(a).ineffectiveDifferences(LaunchRecord.of(b));
        if (ineffective.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(LaunchRecord.reasons(ineffective, Copies.joined(a.findings(), b.findings()).stream()));
    }
}

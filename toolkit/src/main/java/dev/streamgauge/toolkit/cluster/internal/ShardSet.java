package dev.streamgauge.toolkit.cluster.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.Shard;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Picks out the shards in a folder that belong to the same run, and lists the problems with the rest. {@link ShardMerger}
 * merges the usable ones.
 */
final class ShardSet<T> {
    /** The content of each usable shard is kept under the shard's index. */
    final SortedMap<Integer, T> usable = new TreeMap<>();

    final List<String> problems = new ArrayList<>();
    final int count;

    /** Holds one shard's file and content. Shards of the same run have an equal {@code identity}. */
    record Part<T>(Path file, Shard shard, Map<String, String> identity, T content) {}

    /**
     * Takes the largest group of matching shards as the run. If groups are equally large, the one written last wins.
     */
    ShardSet(List<Part<T>> found, List<String> unreadable) {
        problems.addAll(unreadable);
        Map<Object, List<Part<T>>> sets =
                found.stream().collect(Copies.groupedBy(part -> List.of(part.shard.count(), part.identity)));
        Comparator<List<Part<T>>> bySize = Comparator.comparingLong(
                set -> set.stream().map(Part::shard).distinct().count());
        List<Part<T>> majority = Collections.max(sets.values(), bySize.thenComparingLong(ShardSet::lastWritten));
        Part<T> reference = majority.get(0);
        count = reference.shard().count();
        for (Part<T> part : found) {
            if (!majority.contains(part)) {
                problems.add("Shard " + part.shard() + " in " + part.file()
                        + " does not match the others, and is left out: " + differences(part, reference) + ".");
            } else if (usable.putIfAbsent(part.shard().index(), part.content()) != null) {
                problems.add("Shard " + part.shard() + " is repeated in " + part.file() + ", which is left out.");
            }
        }
    }

    Stream<Shard> missing() {
        return IntStream.range(0, count)
                .filter(index -> !usable.containsKey(index))
                .mapToObj(index -> new Shard(index, count));
    }

    private static <T> long lastWritten(List<Part<T>> set) {
        return Collections.max(
                set.stream().map(part -> part.file.toFile().lastModified()).toList());
    }

    private static String differences(Part<?> part, Part<?> reference) {
        if (part.shard.count() != reference.shard.count()) {
            return "it is one of " + part.shard.count() + " and they of " + reference.shard.count();
        }
        UnaryOperator<String> difference = key -> "its " + key + " is " + Json.excerpt(part.identity.get(key))
                + " and theirs " + Json.excerpt(reference.identity.get(key));
        return Text.join("; ", Copies.differingKeys(part.identity, reference.identity), difference);
    }
}

package dev.streamgauge.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.Spliterator;
import java.util.function.Function;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes unmodifiable copies of lists and maps, usually with something added. Unlike the JDK's copies, these keep their
 * order and allow null values. It also groups items in order, builds cross products of variables, and finds the keys on
 * which two maps differ.
 */
public final class Copies {
    private Copies() {}

    public static <T> List<T> plus(List<T> items, T item) {
        return joined(items, List.of(item));
    }

    @SafeVarargs
    public static <T> List<T> joined(Collection<? extends T>... parts) {
        List<T> all = new ArrayList<>();
        for (Collection<? extends T> part : parts) {
            all.addAll(part);
        }
        return Collections.unmodifiableList(all);
    }

    public static <K, V extends @Nullable Object> Map<K, V> of(Map<K, V> entries) {
        return joined(entries, Map.of());
    }

    /**
     * Copies a user's map, in its own order if it has one and otherwise sorted by key. The order of {@code Map.of}
     * cannot be kept, because it differs in each JVM.
     */
    public static <K, V extends @Nullable Object> Map<K, V> inStableOrder(Map<K, V> entries) {
        Map<K, V> copy = new LinkedHashMap<>();
        Collection<Map.Entry<K, V>> ordered = entries instanceof EnumMap
                ? entries.entrySet()
                : inStableOrder(entries.entrySet(), entry -> String.valueOf(entry.getKey()));
        ordered.forEach(entry -> copy.put(entry.getKey(), entry.getValue()));
        return Collections.unmodifiableMap(copy);
    }

    static <T> Collection<T> inStableOrder(Collection<T> items, Function<T, String> sortKey) {
        boolean hasOwnOrder = items instanceof EnumSet
                || !(items instanceof Set)
                || items.spliterator().hasCharacteristics(Spliterator.ORDERED);
        return hasOwnOrder
                ? items
                : items.stream().sorted(Comparator.comparing(sortKey)).toList();
    }

    public static <K, V extends @Nullable Object> Map<K, V> plus(Map<K, V> entries, K key, @Nullable V value) {
        return joined(entries, Collections.singletonMap(key, value));
    }

    public static <K, V extends @Nullable Object> Map<K, V> joined(Map<K, V> first, Map<K, V> second) {
        Map<K, V> both = new LinkedHashMap<>(first);
        both.putAll(second);
        return Collections.unmodifiableMap(both);
    }

    /** Collects items into groups, which are ordered by when their first items appeared. */
    public static <T, K> Collector<T, ?, Map<K, List<T>>> groupedBy(Function<? super T, ? extends K> key) {
        return Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList());
    }

    /** Extends a cross product: returns each of the earlier combinations with each value of one more variable. */
    public static List<Map<String, String>> combined(
            List<Map<String, String>> earlier, String name, List<String> values) {
        return earlier.stream()
                .flatMap(fixed -> values.stream().map(value -> plus(fixed, name, value)))
                .toList();
    }

    /**
     * Returns the keys whose values differ between the two maps, including the keys that only one map has a value for.
     */
    public static <K> List<K> differingKeys(Map<K, ?> first, Map<K, ?> second) {
        return joined(first.keySet(), second.keySet()).stream()
                .distinct()
                .filter(key -> !Objects.equals(first.get(key), second.get(key)))
                .toList();
    }
}

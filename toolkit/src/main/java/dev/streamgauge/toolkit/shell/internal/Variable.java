package dev.streamgauge.toolkit.shell.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Copies;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds the value and the attributes of one shell variable. It is immutable, so the copies of a shell's state can share
 * it.
 *
 * @param items by key; a plain variable has at most the key 0
 */
record Variable(Shape shape, Map<String, String> items, Set<Attribute> attributes) {
    static final Variable NEVER_SET = new Variable(Shape.NEVER_SET, Map.of(), Set.of());
    static final Variable UNSET = new Variable(Shape.PLAIN, Map.of(), Set.of());

    private static final int BASH_BUCKETS = 1024;

    enum Shape {
        NEVER_SET,
        PLAIN,
        INDEXED,
        ASSOCIATIVE
    }

    enum Attribute {
        EXPORTED,
        READ_ONLY,
        INTEGER
    }

    static Variable exported(String value) {
        return UNSET.withValue(value).with(Attribute.EXPORTED, true);
    }

    @Nullable
    String value() {
        return items.get("0");
    }

    boolean has(Attribute attribute) {
        return attributes.contains(attribute);
    }

    boolean isArray() {
        return shape == Shape.INDEXED || shape == Shape.ASSOCIATIVE;
    }

    /** Returns whether the programs that the shell starts get this variable. */
    boolean isInEnvironment() {
        return has(Attribute.EXPORTED) && !isArray() && !items.isEmpty();
    }

    Variable with(Attribute attribute, boolean isOn) {
        Set<Attribute> changed = new HashSet<>(attributes);
        return (isOn ? changed.add(attribute) : changed.remove(attribute)) ? new Variable(shape, items, changed) : this;
    }

    Variable withValue(String value) {
        return isArray()
                ? withItems(Copies.plus(items, "0", value))
                : new Variable(Shape.PLAIN, Map.of("0", value), attributes);
    }

    /** Returns a copy with these items. A variable that is not associative becomes an indexed array. */
    Variable withItems(Map<String, String> all) {
        return new Variable(shape == Shape.ASSOCIATIVE ? shape : Shape.INDEXED, all, attributes);
    }

    Variable withList(List<String> values) {
        Map<String, String> all = new LinkedHashMap<>();
        values.forEach(value -> all.put(Integer.toString(all.size()), value));
        return withItems(all);
    }

    /** Returns the keys in the order in which bash lists them. */
    List<String> keys() {
        List<String> keys = new ArrayList<>(items.keySet());
        Collections.reverse(keys);
        keys.sort(Comparator.comparingLong(shape == Shape.ASSOCIATIVE ? Variable::bucketOf : Long::parseLong));
        return keys;
    }

    List<String> values() {
        return keys().stream().map(key -> items.getOrDefault(key, "")).toList();
    }

    /**
     * Returns a key's hash bucket. Since 5.1, bash orders an associative array by the FNV-1 hash of each key, with the
     * newest key first in each bucket.
     */
    private static long bucketOf(String key) {
        int hash = 0x811c9dc5;
        for (byte next : key.getBytes(UTF_8)) {
            hash = (hash * 0x01000193) ^ next;
        }
        return hash & (BASH_BUCKETS - 1);
    }
}

package dev.streamgauge.toolkit.yaml.internal;

import dev.streamgauge.internal.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/**
 * Parses a recipe's YAML into {@link Value}s that know their line numbers. No tag builds an object, and aliases cannot
 * expand a small file without limit. It walks the parser's events, because the library's composer has no limit on depth
 * and keeps two marks for every value.
 */
public final class Yaml {
    private static final int MAX_DEPTH = 50;
    private static final int MAX_ALIASES = 10_000;
    private static final int MAX_VALUES = 500_000;
    private static final int MAX_CHARACTERS = 8 << 20;

    private final Path file;
    private final Iterator<Event> events;
    private final Map<String, Value> anchors = new HashMap<>();
    private final Map<String, Long> anchorCharacters = new HashMap<>();
    private int aliases;
    private int values;
    private long characters;

    private Yaml(Path file, String text) {
        this.file = file;
        LoadSettings unlimited =
                LoadSettings.builder().setCodePointLimit(Integer.MAX_VALUE).build();
        this.events = new ParserImpl(unlimited, new StreamReader(unlimited, text));
    }

    public static Value parse(Path file, String text) {
        try {
            return new Yaml(file, text).document();
        } catch (MarkedYamlEngineException e) {
            // Do not use the library's whole message, because it quotes the line, which may hold a secret.
            int line = e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1);
            String problem = "this is not valid YAML: " + Text.oneLine(e.getProblem(), 200);
            throw new IllegalArgumentException(
                    file + ", line " + line + ": " + problem + ". Check the indentation and the quotes", e);
        } catch (YamlEngineException e) {
            throw new IllegalArgumentException(
                    file + ", line 1: this is not a recipe: " + Text.oneLine(Text.reason(e), 200), e);
        }
    }

    private Value document() {
        Value root = null;
        while (events.hasNext()) {
            Event event = events.next();
            if (event instanceof NodeEvent) {
                if (root != null) {
                    throw error(event, "a second YAML document starts here; a recipe is one");
                }
                root = read(event, "", lineOf(event), 0);
            }
        }
        return root == null ? new Value(file, 1, "", new Value.Scalar("", true)) : root;
    }

    private Value read(Event event, String key, int line, int depth) {
        if (depth > MAX_DEPTH) {
            throw error(event, "values are nested more than " + MAX_DEPTH + " deep, which is the limit");
        }
        if (event instanceof AliasEvent alias) {
            Value target = anchors.get(alias.getAlias().getValue());
            if (target == null) {
                throw error(event, "*" + alias.getAlias().getValue() + " names no anchor that is complete before it");
            }
            values += target.size();
            characters += anchorCharacters.getOrDefault(alias.getAlias().getValue(), 0L);
            if (++aliases > MAX_ALIASES
                    || values > MAX_VALUES
                    || characters > MAX_CHARACTERS
                    || depth + target.depth() > MAX_DEPTH) {
                throw error(
                        event,
                        "the aliases pass a limit: " + Text.count(MAX_ALIASES) + " of them, " + Text.count(MAX_VALUES)
                                + " values, " + Text.count(MAX_CHARACTERS) + " characters or a depth of " + MAX_DEPTH
                                + " once expanded");
            }
            return target;
        }
        Optional<String> tag =
                event instanceof ScalarEvent scalar ? scalar.getTag() : ((CollectionStartEvent) event).getTag();
        if (tag.isPresent() && !tag.get().equals("tag:yaml.org,2002:str")) {
            throw error(event, "the tag " + Text.oneLine(tag.get(), 80) + " is not read; a recipe is plain data");
        }
        values++;
        long before = characters;
        Object content;
        if (event instanceof ScalarEvent scalar) {
            characters += scalar.getValue().length();
            content = new Value.Scalar(scalar.getValue(), scalar.isPlain() && tag.isEmpty());
        } else if (event instanceof MappingStartEvent) {
            content = mapping(depth);
        } else {
            content = sequence(key, depth);
        }
        Value value = new Value(file, line, key, content);
        ((NodeEvent) event).getAnchor().ifPresent(anchor -> {
            anchors.put(anchor.getValue(), value);
            anchorCharacters.put(anchor.getValue(), characters - before);
        });
        return value;
    }

    private List<Value> sequence(String key, int depth) {
        List<Value> items = new ArrayList<>();
        for (Event next = events.next(); !(next instanceof CollectionEndEvent); next = events.next()) {
            items.add(read(next, key + "[" + items.size() + "]", lineOf(next), depth + 1));
        }
        return items;
    }

    private Map<String, Value> mapping(int depth) {
        Map<String, Value> fields = new LinkedHashMap<>();
        Set<String> written = new HashSet<>();
        for (Event next = events.next(); !(next instanceof CollectionEndEvent); next = events.next()) {
            if (!(next instanceof ScalarEvent name)) {
                throw error(next, "a key must be plain text");
            }
            characters += name.getValue().length();
            Value value = read(events.next(), name.getValue(), lineOf(name), depth + 1);
            if (name.isPlain() && name.getValue().equals("<<")) {
                value.items().forEach(merged -> merged.map().forEach(fields::putIfAbsent));
            } else if (written.add(name.getValue())) {
                fields.put(name.getValue(), value);
            } else {
                throw error(name, "the key " + Text.oneLine(name.getValue(), 80) + " is given twice; remove one");
            }
        }
        return fields;
    }

    private static int lineOf(Event event) {
        return event.getStartMark().map(mark -> mark.getLine() + 1).orElse(1);
    }

    private IllegalArgumentException error(Event event, String what) {
        return new IllegalArgumentException(file + ", line " + lineOf(event) + ": " + what);
    }
}

package dev.streamgauge.toolkit.yaml.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.internal.Spelling;
import dev.streamgauge.workload.WorkloadException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds one value of a YAML file: a map, a list or a scalar. The recipe readers use its typed accessors, whose errors
 * name the file and the line. It also refuses unknown or misspelt keys, rewrites scalars so that variables can be
 * filled in, and converts values to Java objects with PyYAML's types.
 */
public final class Value {
    private static final Pattern TRUE = Pattern.compile("true|True|TRUE|yes|Yes|YES|on|On|ON");
    private static final Pattern FALSE = Pattern.compile("false|False|FALSE|no|No|NO|off|Off|OFF");

    private final Path file;
    private final int line;
    private final String key;
    private final Object content;

    /** Holds a scalar's text. Only an unquoted scalar can be a number, a boolean or null. */
    record Scalar(String text, boolean isUnquoted) {}

    Value(Path file, int line, String key, Object content) {
        this.file = file;
        this.line = line;
        this.key = key;
        this.content = content;
    }

    public boolean isMap() {
        return content instanceof Map;
    }

    public boolean isList() {
        return content instanceof List;
    }

    public boolean isNull() {
        return content instanceof Scalar scalar
                && scalar.isUnquoted()
                && scalar.text().matches("|~|null|Null|NULL");
    }

    @SuppressWarnings("unchecked")
    public Map<String, Value> map() {
        if (!isMap()) {
            throw mismatch("keys with their values");
        }
        return (Map<String, Value>) content;
    }

    @SuppressWarnings("unchecked")
    public List<Value> list() {
        if (!isList()) {
            throw mismatch("a list");
        }
        return (List<Value>) content;
    }

    /** Returns a list's items. Any other value is treated as a list of one. */
    public List<Value> items() {
        return isList() ? list() : List.of(this);
    }

    public List<Value> nonEmptyList() {
        if (list().isEmpty()) {
            throw error("is empty; give it an entry");
        }
        return list();
    }

    public List<String> texts() {
        return items().stream().map(Value::text).toList();
    }

    public Optional<Value> find(String name) {
        return Optional.ofNullable(map().get(name)).filter(value -> !value.isNull());
    }

    public Value get(String name) {
        return find(name)
                .orElseThrow(() -> Spelling.nearest(name, map().keySet())
                        .filter(typed -> !typed.equals(name) && name.length() > 4)
                        .map(typed ->
                                requireNonNull(map().get(typed)).error("is not known; did you mean " + name + "?"))
                        .orElseGet(() -> error("has no " + name + "; add it")));
    }

    /** Returns this map, after refusing any key that is not among the known ones. */
    public Value withKeys(Collection<String> known) {
        map().forEach((name, value) -> {
            if (!known.contains(name)) {
                throw value.error("is not known here; " + Spelling.advice(name, known));
            }
        });
        return this;
    }

    /**
     * Returns the values of the keys that are not among these space-separated names, but refuses a misspelling of a
     * known key. It is for other tools' formats, which gain keys over time.
     */
    public List<Value> otherKeys(String names) {
        List<String> known = List.of(names.split(" ", -1));
        List<Value> others = new ArrayList<>();
        map().forEach((name, value) -> {
            if (known.contains(name)) {
                return;
            }
            Optional<String> meant = Spelling.nearest(
                    name,
                    known.stream().filter(each -> !map().containsKey(each)).toList());
            // Short keys, such as cp and pp, are always close to each other, so they do not count as misspelt.
            if (meant.isPresent() && name.length() > 3) {
                throw value.error("is not known here; did you mean " + meant.get() + "?");
            }
            others.add(value);
        });
        return others;
    }

    /** Returns the key that this value has in its map. */
    public String key() {
        return key;
    }

    public Value withKeys(String names) {
        return withKeys(List.of(names.split(" ", -1)));
    }

    /** Returns a scalar's text as it is written, whatever type YAML would give it. */
    public String text() {
        if (!(content instanceof Scalar scalar)) {
            throw mismatch("a single value");
        }
        return scalar.text();
    }

    /**
     * Returns a map of environment variables. YAML's spellings of null are refused, since a process would take them
     * literally.
     */
    public Map<String, String> variables() {
        Map<String, String> variables = new LinkedHashMap<>();
        map().forEach((name, value) -> {
            if (value.isNull() && !value.text().isEmpty()) {
                throw value.error("is " + value.text() + "; give it a value, or put that in quotes");
            }
            variables.put(name, value.text());
        });
        return variables;
    }

    public String oneOf(String... choices) {
        return oneOf(List.of(choices));
    }

    public String oneOf(List<String> choices) {
        return choices.stream()
                .filter(text()::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> error("is " + shown() + "; " + Spelling.advice(text(), choices)));
    }

    /** Returns which of the choices this key has. The first choice is the default. */
    public String choice(String name, String... choices) {
        return find(name).map(value -> value.oneOf(choices)).orElse(choices[0]);
    }

    public Optional<String> text(String name) {
        return find(name).map(Value::text);
    }

    /** Returns the map under this key, or an empty map if there is no such key. */
    public Map<String, Value> fields(String name) {
        return find(name).map(Value::map).orElse(Map.of());
    }

    public int whole(int minimum) {
        String digits = text().strip().replace("_", "").replaceFirst("\\.0+$", "");
        if (!digits.matches("\\d{1,9}") || Integer.parseInt(digits) < minimum) {
            throw mismatch("a whole number from " + minimum);
        }
        return Integer.parseInt(digits);
    }

    public int whole(String name, int minimum, int fallback) {
        return find(name).map(value -> value.whole(minimum)).orElse(fallback);
    }

    public double number() {
        if (!text().strip().matches("[-+]?(\\d{1,18}\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,2})?")) {
            throw mismatch("a number");
        }
        return Double.parseDouble(text());
    }

    public boolean flag(String name, boolean fallback) {
        return find(name).map(Value::flag).orElse(fallback);
    }

    public boolean flag() {
        if (!TRUE.matcher(text()).matches() && !FALSE.matcher(text()).matches()) {
            throw mismatch("true or false");
        }
        return TRUE.matcher(text()).matches();
    }

    /**
     * Converts the value to Java objects, with the types that PyYAML gives, since these files are written for it:
     * {@code no} is false, and {@code 1e5} is text.
     */
    public @Nullable Object plain() {
        if (isMap()) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            map().forEach((name, value) -> fields.put(name, value.plain()));
            return fields;
        }
        if (isList()) {
            return list().stream().map(Value::plain).toList();
        }
        String text = text();
        if (isNull()) {
            return null;
        }
        if (!((Scalar) content).isUnquoted()) {
            return text;
        }
        if (text.matches("(?i)[-+]?\\.(inf|nan)|[-+]?0b[01_]+")) {
            throw mismatch("a finite decimal number");
        }
        if (TRUE.matcher(text).matches() || FALSE.matcher(text).matches()) {
            return flag();
        }
        if (text.matches("[-+]?(0|[1-9][\\d_]{0,17}|0[0-7]{1,18}|0x\\p{XDigit}{1,15})")) {
            long whole = Long.decode(text.replace("_", ""));
            return whole == (int) whole ? (Object) (int) whole : (Object) whole;
        }
        return text.matches("[-+]?(\\d[\\d_]*\\.\\d*|\\.\\d+)([eE][-+]\\d{1,2})?")
                ? (Object) Double.valueOf(text.replace("_", ""))
                : text;
    }

    /** Returns a copy in which the function has replaced the text of every scalar. */
    public Value replacing(Function<Value, String> change) {
        if (isMap()) {
            Map<String, Value> fields = new LinkedHashMap<>();
            map().forEach((name, value) -> fields.put(name, value.replacing(change)));
            return new Value(file, line, key, fields);
        }
        Object changed = isList()
                ? list().stream().map(item -> item.replacing(change)).toList()
                : new Scalar(change.apply(this), ((Scalar) content).isUnquoted());
        return new Value(file, line, key, changed);
    }

    private Stream<Value> children() {
        if (isMap()) {
            return map().values().stream();
        }
        return isList() ? list().stream() : Stream.empty();
    }

    int size() {
        return 1 + children().mapToInt(Value::size).sum();
    }

    int depth() {
        return children().mapToInt(child -> child.depth() + 1).max().orElse(0);
    }

    /** Runs a step that uses this value, and adds the value's file, line and key to the step's error. */
    public <T> T locating(Supplier<T> step) {
        return locating(key + ": ", step);
    }

    /** Does the same as {@link #locating(Supplier)} for a step whose errors already name this value's key. */
    public <T> T locatingNamed(Supplier<T> step) {
        return locating("", step);
    }

    private <T> T locating(String prefix, Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException | WorkloadException e) {
            throw e instanceof LocatedException located && located.file.equals(file.toString())
                    ? e
                    : new LocatedException(this, prefix + Text.reason(e), e);
        }
    }

    public String place() {
        return file + ", line " + line;
    }

    public IllegalArgumentException error(String what) {
        return new LocatedException(this, (key.isEmpty() ? "the file" : Text.oneLine(key, 80)) + " " + what, null);
    }

    private IllegalArgumentException mismatch(String expected) {
        return error("is " + shown() + "; expected " + expected);
    }

    private String shown() {
        if (!(content instanceof Scalar scalar)) {
            return isMap() ? "a map" : "a list";
        }
        if (isNull()) {
            return "empty";
        }
        return key.matches("env|environment") ? "text" : Json.excerpt(scalar.text());
    }

    /** This error already names its file and line, so an enclosing value does not add its own. */
    private static final class LocatedException extends IllegalArgumentException {
        private static final long serialVersionUID = 1;
        private final String file;

        LocatedException(Value value, String what, @Nullable Throwable cause) {
            super(value.place() + ": " + what, cause);
            this.file = value.file.toString();
        }
    }
}

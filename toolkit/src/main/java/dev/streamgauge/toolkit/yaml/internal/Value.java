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

/** A value in a YAML file: a map of values, a list of them or a scalar. Its errors say where it is. */
public final class Value {
    private static final Pattern TRUE = Pattern.compile("true|True|TRUE|yes|Yes|YES|on|On|ON");
    private static final Pattern FALSE = Pattern.compile("false|False|FALSE|no|No|NO|off|Off|OFF");

    private final Path file;
    private final int line;
    private final String key;
    private final Object content;

    /** Only one that is written without quotes can be a number, a boolean or null. */
    record Scalar(String text, boolean bare) {}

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
                && scalar.bare()
                && scalar.text().matches("|~|null|Null|NULL");
    }

    @SuppressWarnings("unchecked")
    public Map<String, Value> map() {
        if (!isMap()) {
            throw wrong("keys with their values");
        }
        return (Map<String, Value>) content;
    }

    @SuppressWarnings("unchecked")
    public List<Value> list() {
        if (!isList()) {
            throw wrong("a list");
        }
        return (List<Value>) content;
    }

    /** A list's items, or else this alone. */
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

    /** Refuses any other key. */
    public Value withKeys(Collection<String> known) {
        map().forEach((name, value) -> {
            if (!known.contains(name)) {
                throw value.error("is not known here; " + Spelling.advice(name, known));
            }
        });
        return this;
    }

    /** For another tool's format, which gains keys as that tool grows: the values of the keys that are not known. A misspelling of a known one is refused. */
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
            // Any two short keys, such as cp and pp, are alike.
            if (meant.isPresent() && name.length() > 3) {
                throw value.error("is not known here; did you mean " + meant.get() + "?");
            }
            others.add(value);
        });
        return others;
    }

    /** The key under which it stands in its map. */
    public String key() {
        return key;
    }

    public Value withKeys(String names) {
        return withKeys(List.of(names.split(" ", -1)));
    }

    /** As it is written, whatever YAML would make of it. */
    public String text() {
        if (!(content instanceof Scalar scalar)) {
            throw wrong("a single value");
        }
        return scalar.text();
    }

    /** A map of variables. YAML's words for nothing are refused, since a process would take them literally. */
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

    /** The first choice is the default. */
    public String choice(String name, String... choices) {
        return find(name).map(value -> value.oneOf(choices)).orElse(choices[0]);
    }

    public Optional<String> text(String name) {
        return find(name).map(Value::text);
    }

    /** Empty if there is no such key. */
    public Map<String, Value> fields(String name) {
        return find(name).map(Value::map).orElse(Map.of());
    }

    public int whole(int minimum) {
        String digits = text().strip().replace("_", "").replaceFirst("\\.0+$", "");
        if (!digits.matches("\\d{1,9}") || Integer.parseInt(digits) < minimum) {
            throw wrong("a whole number from " + minimum);
        }
        return Integer.parseInt(digits);
    }

    public int whole(String name, int minimum, int fallback) {
        return find(name).map(value -> value.whole(minimum)).orElse(fallback);
    }

    public double number() {
        if (!text().strip().matches("[-+]?(\\d{1,18}\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,2})?")) {
            throw wrong("a number");
        }
        return Double.parseDouble(text());
    }

    public boolean flag(String name, boolean fallback) {
        return find(name).map(Value::flag).orElse(fallback);
    }

    public boolean flag() {
        if (!TRUE.matcher(text()).matches() && !FALSE.matcher(text()).matches()) {
            throw wrong("true or false");
        }
        return TRUE.matcher(text()).matches();
    }

    /** Typed as PyYAML types it, since that is what these files are written for: {@code no} is false, and {@code 1e5} is text. */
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
        if (isNull() || !((Scalar) content).bare()) {
            return isNull() ? null : text;
        }
        if (text.matches("(?i)[-+]?\\.(inf|nan)|[-+]?0b[01_]+")) {
            throw wrong("a finite decimal number");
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

    /** With the text of every scalar changed. */
    public Value replacing(Function<Value, String> change) {
        if (isMap()) {
            Map<String, Value> fields = new LinkedHashMap<>();
            map().forEach((name, value) -> fields.put(name, value.replacing(change)));
            return new Value(file, line, key, fields);
        }
        Object changed = isList()
                ? list().stream().map(item -> item.replacing(change)).toList()
                : new Scalar(change.apply(this), ((Scalar) content).bare());
        return new Value(file, line, key, changed);
    }

    private Stream<Value> children() {
        return isMap() ? map().values().stream() : isList() ? list().stream() : Stream.empty();
    }

    int size() {
        return 1 + children().mapToInt(Value::size).sum();
    }

    int depth() {
        return children().mapToInt(child -> child.depth() + 1).max().orElse(0);
    }

    /** Runs a library setting, and adds this value's place to its error. */
    public <T> T locating(Supplier<T> setting) {
        return locating(key + ": ", setting);
    }

    /** The same for a step whose errors already name this value's key. */
    public <T> T locatingNamed(Supplier<T> setting) {
        return locating("", setting);
    }

    private <T> T locating(String prefix, Supplier<T> setting) {
        try {
            return setting.get();
        } catch (IllegalArgumentException | WorkloadException e) {
            throw e instanceof Located located && located.file.equals(file.toString())
                    ? e
                    : new Located(this, prefix + Text.reason(e), e);
        }
    }

    public String place() {
        return file + ", line " + line;
    }

    public IllegalArgumentException error(String what) {
        return new Located(this, (key.isEmpty() ? "the file" : Text.oneLine(key, 80)) + " " + what, null);
    }

    private IllegalArgumentException wrong(String expected) {
        return error("is " + shown() + "; expected " + expected);
    }

    private String shown() {
        return content instanceof Scalar scalar
                ? (isNull() ? "empty" : key.matches("env|environment") ? "text" : Json.excerpt(scalar.text()))
                : isMap() ? "a map" : "a list";
    }

    /** An error that already names its place, so that an enclosing value does not add its own. */
    private static final class Located extends IllegalArgumentException {
        private static final long serialVersionUID = 1;
        private final String file;

        Located(Value value, String what, @Nullable Throwable cause) {
            super(value.place() + ": " + what, cause);
            this.file = value.file.toString();
        }
    }
}

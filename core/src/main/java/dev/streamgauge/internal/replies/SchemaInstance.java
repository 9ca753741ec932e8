package dev.streamgauge.internal.replies;

import com.fasterxml.jackson.core.JsonPointer;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.reading.SimulatorMark;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a JSON value that fits a JSON Schema, for the simulator's structured replies and tool calls. It refuses a schema that it cannot be sure to fit. */
public final class SchemaInstance {
    private static final int MAX_VALUES = 100_000;
    private static final int MAX_DEPTH = 64;
    private static final List<String> UNSUPPORTED =
            List.of("pattern", "not", "if", "contains", "minProperties", "dependentRequired", "dependentSchemas");
    private static final Map<String, String> BY_FORMAT = Map.of(
            "date-time", "2026-01-31T12:00:00Z",
            "date", "2026-01-31",
            "time", "12:00:00Z",
            "duration", "PT1M",
            "email", "user@example.com",
            "hostname", "example.com",
            "uri", "https://example.com/",
            "ipv4", "192.0.2.1",
            "ipv6", "2001:db8::1",
            "uuid", "00000000-0000-4000-8000-000000000001");

    private final Object root;

    /** The schemas that are being filled in. One that refers to itself leaves out whatever is optional, so that it ends. */
    private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>());

    private int values;

    private SchemaInstance(Object root) {
        this.root = root;
    }

    public static @Nullable Object of(Object schema) throws IOException {
        Object root = schema instanceof String text ? Objects.requireNonNullElse(Json.parse(text), Map.of()) : schema;
        return new SchemaInstance(root).valueOf(root, 0, false, 0);
    }

    /** {@code variant} differs between the items of a list, so that they differ too. */
    private @Nullable Object valueOf(@Nullable Object given, int depth, boolean isMinimal, int variant)
            throws IOException {
        if (depth > MAX_DEPTH || ++values > MAX_VALUES) {
            throw new IOException("The simulator cannot fill in the schema, because it never ends or needs over "
                    + Text.count(MAX_VALUES, "value"));
        }
        Json.Fields schema = Json.copyOf(given);
        if (schema.remove("$ref") instanceof String reference) {
            Object target = resolve(reference);
            boolean isFirstVisit = open.add(target);
            Object value = valueOf(merged(Json.copyOf(target), schema), depth + 1, isMinimal || !isFirstVisit, variant);
            if (isFirstVisit) {
                open.remove(target);
            }
            return value;
        }
        for (String keyword : List.of("allOf", "anyOf", "oneOf")) {
            if (schema.remove(keyword) instanceof List<?> options && !options.isEmpty()) {
                for (Object option : keyword.equals("allOf") ? options : List.of(choose(options, isMinimal))) {
                    boolean isReference =
                            keyword.equals("allOf") && options.size() > 1 && Json.at(option, "$ref") instanceof String;
                    schema = merged(
                            schema,
                            Json.copyOf(isReference ? resolve(String.valueOf(Json.at(option, "$ref"))) : option));
                }
                return valueOf(schema, depth + 1, isMinimal, variant);
            }
        }
        if (schema.containsKey("const")) {
            return schema.get("const");
        }
        if (schema.get("enum") instanceof List<?> choices && !choices.isEmpty()) {
            return choices.get(variant % choices.size());
        }
        for (String keyword : UNSUPPORTED) {
            if (schema.containsKey(keyword)) {
                return example(schema, keyword);
            }
        }
        return switch (typeOf(schema, isMinimal)) {
            case "object" -> object(schema, depth, isMinimal, variant);
            case "array" -> list(schema, depth, isMinimal);
            case "integer" -> number(schema, true, variant);
            case "number" -> number(schema, false, variant);
            case "boolean" -> variant % 2 == 0;
            case "null" -> null;
            default -> text(schema, variant);
        };
    }

    private static Object example(Json.Fields schema, String keyword) throws IOException {
        Object example = schema.getOrDefault("default", Json.at(schema, "examples", 0));
        if (example == null) {
            throw new IOException("The simulator cannot make a value for a schema with \"" + keyword
                    + "\"; give that schema a default or examples, or script the reply");
        }
        return example;
    }

    private Object resolve(String reference) throws IOException {
        Object target = reference.matches("(?s)#(/.*)?") ? root : null;
        for (JsonPointer rest = JsonPointer.compile(target == null ? "" : reference.substring(1));
                !rest.matches();
                rest = rest.tail()) {
            target = Json.at(
                    target,
                    target instanceof List && rest.mayMatchElement()
                            ? (Object) rest.getMatchingIndex()
                            : rest.getMatchingProperty());
        }
        if (target == null) {
            throw new IOException("The schema refers to " + Text.oneLine(reference, 100) + ", which it does not hold");
        }
        return target;
    }

    /** Prefers an option that is not null, unless the value is to end a recursion. */
    private static Object choose(List<?> options, boolean isMinimal) {
        return options.stream()
                .filter(option -> option != null
                        && isMinimal == ("null".equals(option) || "null".equals(Json.at(option, "type"))))
                .<Object>map(option -> option)
                .findFirst()
                .orElse(Objects.requireNonNullElse(options.get(0), Map.of()));
    }

    private static Json.Fields merged(Json.Fields first, Json.Fields second) {
        Json.Fields both = Json.copyOf(Copies.joined(first, second));
        if (first.containsKey("properties")) {
            both.put(
                    "properties",
                    Copies.joined(Json.copyOf(first.get("properties")), Json.copyOf(second.get("properties"))));
        }
        return both.with(
                "required", Copies.<Object>joined(Json.listAt(first, "required"), Json.listAt(second, "required")));
    }

    private static String typeOf(Json.Fields schema, boolean isMinimal) {
        Object type = schema.get("type") instanceof List<?> types && !types.isEmpty()
                ? choose(types, isMinimal)
                : schema.get("type");
        if (type != null) {
            return type.toString();
        }
        if (schema.containsKey("properties")) {
            return "object";
        }
        return schema.containsKey("items") ? "array" : "string";
    }

    private Json.Fields object(Json.Fields schema, int depth, boolean isMinimal, int variant) throws IOException {
        Json.Fields properties = Json.copyOf(schema.get("properties"));
        List<?> required = Json.listAt(schema, "required");
        required.forEach(name -> properties.putIfAbsent(String.valueOf(name), schema.get("additionalProperties")));
        Json.Fields object = Json.object();
        for (Map.Entry<String, @Nullable Object> property : properties.entrySet()) {
            if (required.contains(property.getKey())
                    || (!isMinimal && object.size() < bound(schema, "maxProperties", MAX_VALUES) - required.size())) {
                object.put(property.getKey(), valueOf(property.getValue(), depth + 1, isMinimal, variant));
            }
        }
        return object;
    }

    private List<@Nullable Object> list(Json.Fields schema, int depth, boolean isMinimal) throws IOException {
        List<?> first = Json.listAt(schema, schema.containsKey("prefixItems") ? "prefixItems" : "items");
        long size = Math.max(
                bound(schema, "minItems", 0),
                Math.min(bound(schema, "maxItems", MAX_VALUES), Math.max(first.size(), isMinimal ? 0 : 1)));
        List<@Nullable Object> items = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            items.add(valueOf(i < first.size() ? first.get(i) : schema.get("items"), depth + 1, isMinimal, i));
        }
        return items;
    }

    private static long bound(Json.Fields schema, String keyword, long otherwise) {
        return schema.get(keyword) instanceof Number number ? number.longValue() : otherwise;
    }

    private static Number number(Json.Fields schema, boolean isWhole, int variant) throws IOException {
        BigDecimal step = schema.get("multipleOf") instanceof Number given && given.doubleValue() > 0
                ? new BigDecimal(given.toString())
                : BigDecimal.ONE;
        double[] limits = Stream.of("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
                .mapToDouble(
                        keyword -> schema.get(keyword) instanceof Number limit && Double.isFinite(limit.doubleValue())
                                ? limit.doubleValue()
                                : Double.NaN)
                .toArray();
        List<BigDecimal> candidates = new ArrayList<>();
        double[] anchors = DoubleStream.concat(
                        DoubleStream.of(1), Arrays.stream(limits).filter(Double::isFinite))
                .toArray();
        for (double anchor : anchors) {
            BigDecimal multiple = BigDecimal.valueOf(anchor).divide(step, 0, RoundingMode.CEILING);
            IntStream.of(variant, variant + 1, -variant - 1, 0, 1, -1)
                    .forEach(offset -> candidates.add(
                            multiple.add(BigDecimal.valueOf(offset)).multiply(step)));
        }
        if (!schema.containsKey("multipleOf")) {
            candidates.add(BigDecimal.valueOf(
                    Arrays.stream(limits).filter(Double::isFinite).average().orElse(1)));
        }
        for (BigDecimal candidate : candidates) {
            double value = candidate.doubleValue();
            // A comparison with a limit that the schema lacks is false.
            boolean isOutside = value < limits[0] || value <= limits[1] || value > limits[2] || value >= limits[3];
            if (!isOutside && (!isWhole || value == Math.rint(value))) {
                return isWhole ? candidate.toBigInteger() : candidate;
            }
        }
        throw new IOException("The simulator found no number that fits the schema " + Json.excerpt(schema));
    }

    private String text(Json.Fields schema, int variant) throws IOException {
        String formatted = BY_FORMAT.get(String.valueOf(schema.get("format")));
        if (formatted != null) {
            return formatted;
        }
        long minLength = bound(schema, "minLength", 0);
        if (minLength > MAX_VALUES - values) {
            throw new IOException(
                    "The simulator cannot make a text of " + Text.count(minLength, "character") + " for the schema");
        }
        values += (int) Math.max(0, minLength);
        String words = (variant == 0 ? "" : variant + " ") + String.join(" ", SimulatorMark.FIRST_WORDS);
        String padded = words + "a".repeat((int) Math.max(0, minLength - words.length()));
        return padded.substring(0, (int)
                Math.max(0, Math.min(padded.length(), bound(schema, "maxLength", Integer.MAX_VALUE))));
    }
}

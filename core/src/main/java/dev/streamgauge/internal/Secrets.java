package dev.streamgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps keys and header values out of messages and results. */
public final class Secrets {
    public static final String REDACTED = "<redacted>";

    /** Shorter values, such as a header's "1", would blank out ordinary words and figures. */
    private static final int SHORTEST = 4;

    private static final int SHORTEST_LONG = 8;

    private final List<String> values;

    public Secrets(Collection<String> values) {
        // A server may echo the credential of "Bearer abc" without its scheme, and may quote it as JSON or in a URL.
        this.values = values.stream()
                .flatMap(value -> Stream.of(value, value.substring(value.lastIndexOf(' ') + 1)))
                .filter(value -> value.length() >= SHORTEST)
                .flatMap(value ->
                        Stream.of(value, inJson(value), inJson(inJson(value)), URLEncoder.encode(value, UTF_8)))
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    private static String inJson(String value) {
        return value.replace("\\", "\\\\").replace("\"", "\\\"");
    }

    /** These and the values of an environment's secret-looking variables. */
    public Secrets plus(Map<String, String> environment) {
        Stream<String> more = environment.entrySet().stream()
                .filter(variable -> isSecretName(variable.getKey()))
                .map(Map.Entry::getValue);
        return new Secrets(Stream.concat(values.stream(), more.filter(value -> !value.matches("(?i)true|false")))
                .toList());
    }

    /** Those too long to be a word or a figure by chance. */
    public Secrets longOnes() {
        return new Secrets(
                values.stream().filter(value -> value.length() >= SHORTEST_LONG).toList());
    }

    public List<String> values() {
        return values;
    }

    public String scrub(String text) {
        String clean = text;
        for (String value : values) {
            clean = clean.replace(value, REDACTED);
        }
        return clean;
    }

    /** For a message of unknown origin: without this JVM's secret variables, or credentials in a URL. */
    public static String redactText(String message) {
        return new Secrets(List.of()).plus(System.getenv()).scrub(withoutUrlCredentials(message));
    }

    public static String withoutUrlCredentials(String text) {
        return FoundSecret.replaced(
                text,
                FoundSecret.credentialsIn(text).stream()
                        .map(found -> new FoundSecret(found.name(), found.start(), found.end() + 1))
                        .toList(),
                "");
    }

    /** For text that may hold a command, a URL or JSON. */
    public static String withoutInline(String text) {
        String plain = withoutUrlCredentials(text);
        return FoundSecret.replaced(plain, FoundSecret.in(plain), REDACTED);
    }

    /** A command with a mark in place of each secret, wherever in the command it is repeated. */
    public static List<String> redacted(List<String> command) {
        List<List<FoundSecret>> found = FoundSecret.inCommand(command);
        Secrets repeated = new Secrets(IntStream.range(0, command.size())
                        .boxed()
                        .flatMap(i -> found.get(i).stream().map(secret -> secret.valueIn(command.get(i))))
                        .toList())
                .longOnes();
        return IntStream.range(0, command.size())
                .mapToObj(i -> repeated.scrub(FoundSecret.replaced(command.get(i), found.get(i), REDACTED)))
                .toList();
    }

    /** The same for words that follow a subcommand, on which it depends whether a flag takes several secrets. */
    public static List<String> redactedAfter(String subcommand, List<String> words) {
        return redacted(Copies.joined(List.of(subcommand), words)).subList(1, words.size() + 1);
    }

    public static boolean isSecretName(String name) {
        return SecretNames.isSecret(name);
    }

    /** A switch is no secret, whatever it is called, and hiding it would make two settings look like one. */
    public static boolean isSecret(String name, @Nullable Object value) {
        boolean isSchema = Json.at(value, "type") instanceof String type
                && FoundSecret.SCHEMA_TYPE.matcher(type).matches();
        return isSecretName(name) && !isSchema && !String.valueOf(value).matches("(?i)true|false|null|none|[01]");
    }

    public static String shown(String name, String value) {
        return isSecret(name, value) ? REDACTED : withoutInline(value);
    }

    /** A copy of a JSON value without the contents of secret-looking fields, which go to {@code found}. */
    public static @Nullable Object redact(@Nullable Object json, Consumer<String> found) {
        if (json instanceof List<?> items) {
            return items.stream().map(item -> redact(item, found)).toList();
        }
        if (!(json instanceof Map<?, ?> fields)) {
            return json;
        }
        Map<String, @Nullable Object> copy = new LinkedHashMap<>();
        fields.forEach((key, value) -> {
            String name = String.valueOf(key);
            if (isSecret(name, value)) {
                textsIn(value).forEach(found);
                copy.put(name, REDACTED);
            } else {
                copy.put(name, redact(value, found));
            }
        });
        return copy;
    }

    /** A copy of a JSON value without secret-looking fields, and without the secrets in any command, URL or JSON that its texts hold. */
    public static @Nullable Object redactThroughout(@Nullable Object json) {
        return Json.withTexts(redact(json, secret -> {}), Secrets::withMarks);
    }

    private static String withMarks(String text) {
        String plain = FoundSecret.replaced(text, FoundSecret.credentialsIn(text), REDACTED);
        return FoundSecret.replaced(plain, FoundSecret.in(plain), REDACTED);
    }

    private static Stream<String> textsIn(@Nullable Object json) {
        Collection<?> items =
                json instanceof Map<?, ?> fields ? fields.values() : json instanceof List<?> list ? list : null;
        return items == null ? Stream.of(String.valueOf(json)) : items.stream().flatMap(Secrets::textsIn);
    }
}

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

/**
 * Keeps API keys, header values and other secrets out of messages and results. An instance removes a known set of
 * values, and the static methods find secrets by their names and syntax.
 */
public final class Secrets {
    public static final String REDACTED = "<redacted>";

    /** Shorter values, such as a header's "1", would blank out ordinary words and figures. */
    private static final int MIN_LENGTH = 4;

    private static final int MIN_LONG_LENGTH = 8;

    private final List<String> values;

    public Secrets(Collection<String> values) {
        // A server may echo the credential of "Bearer abc" without its scheme, and may quote it as JSON or in a URL.
        this.values = values.stream()
                .flatMap(value -> Stream.of(value, value.substring(value.lastIndexOf(' ') + 1)))
                .filter(value -> value.length() >= MIN_LENGTH)
                .flatMap(value -> Stream.of(
                        value, jsonEscaped(value), jsonEscaped(jsonEscaped(value)), URLEncoder.encode(value, UTF_8)))
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    private static String jsonEscaped(String value) {
        return value.replace("\\", "\\\\").replace("\"", "\\\"");
    }

    /** Returns these secrets together with the values of the environment variables whose names look secret. */
    public Secrets plus(Map<String, String> environment) {
        Stream<String> more = environment.entrySet().stream()
                .filter(variable -> isSecretName(variable.getKey()))
                .map(Map.Entry::getValue);
        return new Secrets(Stream.concat(values.stream(), more.filter(value -> !value.matches("(?i)true|false")))
                .toList());
    }

    /** Returns only the secrets that are too long to match a word or a number by chance. */
    public Secrets onlyLongValues() {
        return new Secrets(values.stream()
                .filter(value -> value.length() >= MIN_LONG_LENGTH)
                .toList());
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

    /**
     * Removes the values of this JVM's secret variables, and the credentials in URLs, from a message of unknown origin.
     */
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

    /** Removes the secrets from a text that may hold a command, a URL or JSON. */
    public static String redactInline(String text) {
        String plain = withoutUrlCredentials(text);
        return FoundSecret.replaced(plain, FoundSecret.in(plain), REDACTED);
    }

    /** Returns a command with each secret redacted, including wherever the secret is repeated in the command. */
    public static List<String> redacted(List<String> command) {
        List<List<FoundSecret>> found = FoundSecret.inCommand(command);
        Secrets repeated = new Secrets(IntStream.range(0, command.size())
                        .boxed()
                        .flatMap(i -> found.get(i).stream().map(secret -> secret.valueIn(command.get(i))))
                        .toList())
                .onlyLongValues();
        return IntStream.range(0, command.size())
                .mapToObj(i -> repeated.scrub(FoundSecret.replaced(command.get(i), found.get(i), REDACTED)))
                .toList();
    }

    /** Redacts the words that follow a subcommand. The subcommand decides whether a flag takes several secrets. */
    public static List<String> redactedAfter(String subcommand, List<String> words) {
        return redacted(Copies.joined(List.of(subcommand), words)).subList(1, words.size() + 1);
    }

    public static boolean isSecretName(String name) {
        return SecretNames.isSecret(name);
    }

    /**
     * A boolean is not a secret, whatever its name is, and hiding it would make two different settings look the same.
     */
    public static boolean isSecret(String name, @Nullable Object value) {
        boolean isSchema = Json.at(value, "type") instanceof String type
                && FoundSecret.SCHEMA_TYPE.matcher(type).matches();
        return isSecretName(name)
                && !isSchema
                && !String.valueOf(value).matches("(?i)true|false|null|none|[01]|" + FoundSecret.PLACEHOLDER);
    }

    public static String shown(String name, String value) {
        return isSecret(name, value) ? REDACTED : redactInline(value);
    }

    /**
     * Returns a copy of a JSON value with secret-looking fields redacted. Their contents are passed to {@code found}.
     */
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

    /**
     * Returns a copy of a JSON value with secret-looking fields redacted, and also the secrets in any command, URL or
     * JSON that its strings hold.
     */
    public static @Nullable Object redactThroughout(@Nullable Object json) {
        return Json.withTexts(redact(json, secret -> {}), Secrets::withInlineRedacted);
    }

    private static String withInlineRedacted(String text) {
        String plain = FoundSecret.replaced(text, FoundSecret.credentialsIn(text), REDACTED);
        return FoundSecret.replaced(plain, FoundSecret.in(plain), REDACTED);
    }

    private static Stream<String> textsIn(@Nullable Object json) {
        if (json instanceof Map<?, ?> fields) {
            return fields.values().stream().flatMap(Secrets::textsIn);
        }
        if (json instanceof List<?> items) {
            return items.stream().flatMap(Secrets::textsIn);
        }
        return Stream.of(String.valueOf(json));
    }
}

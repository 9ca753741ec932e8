package dev.streamgauge.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Json;
import dev.streamgauge.workload.Turn;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks and fills the placeholders in a custom API's route and body template. A value that is filled in is never searched for placeholders itself. */
public final class Placeholders {
    public static final String PROMPT = "{prompt}";
    public static final String SESSION = "{session}";
    public static final String MAX_TOKENS = "{maxTokens}";

    private static final Pattern ANY = Pattern.compile("\\{(prompt|session|maxTokens)}");

    /**
     * A service's body may hold other words in braces, so only the likely mistakes are refused: another spelling of a placeholder, another
     * tool's syntax for one, and a string or a part of a route that is nothing but a word in braces.
     */
    private static final Pattern SIMILAR = Pattern.compile(
            "(?i)[${]?\\{\\s*(prompt|session([-_]?id)?|max([-_]?(output|completion))?[-_]?tokens)\\s*}}?|(?<=^|[/=])\\{\\w+}(?=$|[/&?])");

    private Placeholders() {}

    static String checked(String setting, String text) {
        SIMILAR.matcher(text)
                .results()
                .map(MatchResult::group)
                .forEach(found -> Checks.require(
                        ANY.matcher(found).matches(),
                        "a placeholder in " + setting,
                        found,
                        PROMPT + ", " + SESSION + " or " + MAX_TOKENS));
        return text;
    }

    static Map<String, @Nullable Object> checkedInJson(String setting, Map<String, @Nullable Object> template) {
        Json.withTexts(template, text -> checked(setting, text));
        return template;
    }

    /** Whether a route, or any string in a JSON value, holds the placeholder. */
    public static boolean isIn(@Nullable Object json, String placeholder) {
        return !Objects.equals(
                Json.withTexts(json, text -> text.replace(placeholder, "")), Json.withTexts(json, text -> text));
    }

    /** Returns a copy of a JSON value with its strings filled. A string that is only {@code {maxTokens}} becomes a number. */
    public static @Nullable Object filledJson(@Nullable Object json, Turn turn) {
        if (json instanceof Map) {
            Json.Fields fields = Json.copyOf(json);
            fields.replaceAll((key, value) -> filledJson(value, turn));
            return fields;
        }
        if (json instanceof List<?> items) {
            return items.stream().map(item -> filledJson(item, turn)).toList();
        }
        if (MAX_TOKENS.equals(json)) {
            return turn.maxOutputTokens();
        }
        return json instanceof String text ? filled(text, turn, value -> value) : json;
    }

    public static String filledRoute(String route, Turn turn) {
        return filled(route, turn, value -> URLEncoder.encode(value, UTF_8).replace("+", "%20"));
    }

    private static String filled(String text, Turn turn, UnaryOperator<String> encoding) {
        return ANY.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(encoding.apply(
                        switch (found.group()) {
                            case PROMPT -> turn.text();
                            case SESSION -> turn.sessionId();
                            default -> Integer.toString(turn.maxOutputTokens());
                        })));
    }
}

package dev.streamgauge.internal;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.input.CharSequenceReader;

/**
 * Finds the secrets in a text or in the words of a command, and replaces them with a mark. An instance is the position
 * of one secret. A secret is recognized by the syntax around it, such as a URL, JSON or an assignment, so all of it is
 * found whatever characters it holds.
 *
 * @param name the flag, variable, field or parameter that holds the secret
 */
public record FoundSecret(String name, int start, int end) {
    private static final String URL_CREDENTIALS = "URL_CREDENTIALS";
    private static final Pattern CREDENTIALS_IN_TEXT = Pattern.compile("://([^/\\s]+)@");

    /** When a whole word is a URL, its password may hold any character. A port after the colon is not a password. */
    private static final Pattern CREDENTIALS_IN_URL_WORD =
            Pattern.compile("(?:[\\w.-]++=){0,2}\\w++://([^/:@\\[]*+:(?!\\d++(?:/|$)).*|[^/\\n]+)@");

    private static final Pattern QUERY = Pattern.compile("(?:://|(?<![^\\s='\"])/)[^\\s?]*+\\??+(\\S*+)");
    private static final Pattern PARAMETER = Pattern.compile("(?:^|&)([^=&]*+)=([^&]++)");
    private static final Pattern JSON_FIELD = Pattern.compile("(\\\\?[\"'])([\\w.-]{1,100}+)\\1\\s*+:\\s*+");
    private static final Pattern JSON_VALUE =
            Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)|'([^']*+)|\\\\\"(.*?)(?:\\\\\"|$)|([^\\s,}\\]]++)");
    private static final Pattern NAME = Pattern.compile("(?<![\\w.-])(-{0,2}+)([\\w.-]++)(=|:[ \\t]*+|[ \\t]++(?!-))");
    private static final Pattern VALUE = Pattern.compile(
            "\"((?:[^\"\\\\]++|\\\\.)++)\"|'([^']++)'|((?:(?i:bearer|basic|token) )?\\S+?)(?=[,&][\\w.-]++=|\\s|$)");
    private static final Pattern REST_OF_LINE = Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)++)\"|(.++)");

    /** Matches a placeholder of a custom API's route or body, which stands for a value and is not one. */
    static final String PLACEHOLDER = "\\{(prompt|session|maxTokens)}";

    /** A boolean, a small count or a placeholder is not a secret, whatever its name is. */
    private static final Pattern NOT_A_SECRET = Pattern.compile("(?i)\\d{0,3}|true|false|null|none|" + PLACEHOLDER);

    /** In a JSON schema, such a type describes a property and is not the property's value. */
    static final Pattern SCHEMA_TYPE = Pattern.compile("string|integer|number|boolean|array|object");

    private static final Pattern SCHEMA = Pattern.compile("\\{\\s*+\"type\"\\s*+:\\s*+\"(" + SCHEMA_TYPE + ")\"");

    public String valueIn(String text) {
        return text.substring(start, end);
    }

    /** Returns a list of secrets for each word of a command. */
    public static List<List<FoundSecret>> inCommand(List<String> words) {
        List<List<FoundSecret>> all = new ArrayList<>();
        String flag = "";
        int values = 0;
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            boolean awaitsSecret = values == 0 && takesSecret(flag);
            // A key may start with a dash.
            boolean isFlag = word.matches(
                    awaitsSecret ? "(?s)--[a-z][a-z_-]*(=.*)?|-[a-z]{1,3}" : "(?s)--?[a-zA-Z][\\w.-]*([= ].*)?");
            int start = 0;
            if (isFlag) {
                String name = word.split("[= ]", 2)[0];
                start = word.matches("(?s)[\\w.-]+[= ].*") ? name.length() + 1 : word.length();
                flag = name.replaceFirst("^-+", "").replace('_', '-');
                values = 0;
            }
            if (!isFlag || start < word.length()) {
                values++;
            }
            // The --api-key flag of "vllm serve" takes several keys.
            boolean isSecret =
                    takesSecret(flag) && (values == 1 || (flag.equals("api-key") && words.contains("serve")));
            int equals = word.indexOf('=', start);
            String key = equals < 0 ? "" : word.substring(start, equals);
            if (isSecret) {
                all.add(merged(word, Stream.of(new FoundSecret(flag, start, word.length()))));
            } else if (flag.equals("header") && start < word.length()) {
                // The value of every header is hidden, whatever the header's name is.
                int separator = word.replace(':', '=').indexOf('=', start);
                all.add(List.of(new FoundSecret(
                        separator < 0 ? flag : word.substring(start, separator),
                        Math.max(start, separator + 1),
                        word.length())));
            } else if (flag.matches("e|env|metadata") && SecretNames.isSecret(key)) {
                all.add(merged(word, Stream.of(new FoundSecret(key, equals + 1, word.length()))));
            } else {
                all.add(in(word));
            }
        }
        return all;
    }

    private static boolean takesSecret(String flag) {
        return SecretNames.isSecret(flag) && !flag.matches(".*-(file|refresh|env)|client-key");
    }

    /** Returns the secrets in a text, in order. Secrets that overlap are merged. */
    public static List<FoundSecret> in(String text) {
        List<FoundSecret> found = new ArrayList<>(credentialsIn(text));
        for (Matcher query = QUERY.matcher(text); query.find(); ) {
            Matcher parameter = PARAMETER.matcher(text).region(query.start(1), query.end(1));
            while (parameter.find()) {
                if (SecretNames.isSecretInQuery(parameter.group(1))) {
                    found.add(new FoundSecret(parameter.group(1), parameter.start(2), parameter.end(2)));
                }
            }
        }
        addValues(JSON_FIELD.matcher(text), field -> jsonValue(field.group(2), text, field.end()), found);
        addValues(NAME.matcher(text), name -> namedValue(name, text), found);
        return merged(text, found.stream());
    }

    /**
     * Adds the value of each match whose second group is the name of a secret. A match that lies within the previous
     * value is skipped.
     */
    private static void addValues(
            Matcher names, Function<MatchResult, List<FoundSecret>> valueOf, List<FoundSecret> found) {
        for (int covered = 0; names.find(); ) {
            if (names.end() >= covered && SecretNames.isSecret(names.group(2))) {
                for (FoundSecret secret : valueOf.apply(names)) {
                    found.add(secret);
                    covered = secret.end;
                }
            }
        }
    }

    static List<FoundSecret> credentialsIn(String text) {
        Matcher whole = CREDENTIALS_IN_URL_WORD.matcher(text);
        return (whole.lookingAt()
                        ? Stream.of(whole.toMatchResult())
                        : CREDENTIALS_IN_TEXT.matcher(text).results())
                .map(match -> new FoundSecret(URL_CREDENTIALS, match.start(1), match.end(1)))
                .toList();
    }

    private static List<FoundSecret> jsonValue(String name, String text, int start) {
        if (!text.startsWith("{", start) && !text.startsWith("[", start)) {
            return valueAt(name, JSON_VALUE, text, start);
        } else if (SCHEMA.matcher(text).region(start, text.length()).lookingAt()) {
            return List.of();
        }
        try (JsonParser parser = Json.FACTORY.createParser(new CharSequenceReader(text, start))) {
            parser.nextToken();
            parser.skipChildren();
            return List.of(new FoundSecret(
                    name, start, start + (int) parser.currentLocation().getCharOffset()));
        } catch (IOException notJson) {
            return List.of(new FoundSecret(name, start, text.length()));
        }
    }

    /**
     * Finds the value after a secret's name. An upper-case variable that starts a word takes the rest of the word, and
     * a YAML key or a header takes the rest of its line.
     */
    private static List<FoundSecret> namedValue(MatchResult name, String text) {
        boolean isFlag = !name.group(1).isEmpty();
        String separator = name.group(3).strip();
        int before = name.start();
        while (before > 0 && text.charAt(before - 1) == ' ') {
            before--;
        }
        boolean startsLine = before == 0 || text.charAt(before - 1) == '\n';
        boolean introducesSecret = isFlag
                ? takesSecret(name.group(2).replace('_', '-'))
                : !separator.isEmpty()
                        && (!separator.equals(":") || startsLine || SecretNames.isSurelySecret(name.group(2)));
        if (!introducesSecret) {
            return List.of();
        }
        if (separator.equals("=")
                && name.start() == 0
                && name.group(2).matches("[A-Z\\d_]+")
                && !text.matches("(?s)\\S+ +([\\w./-]+|[A-Z][A-Z\\d_]*=\\S*)( .*)?")) {
            return List.of(new FoundSecret(name.group(2), name.end(), text.length()));
        }
        return valueAt(name.group(2), separator.equals(":") && startsLine ? REST_OF_LINE : VALUE, text, name.end());
    }

    /**
     * Matches the pattern at {@code start}, and returns the first group that took part in the match, if there is one.
     */
    private static List<FoundSecret> valueAt(String name, Pattern value, String text, int start) {
        Matcher match = value.matcher(text).region(start, text.length());
        if (match.lookingAt()) {
            for (int group = 1; group <= match.groupCount(); group++) {
                if (match.start(group) >= 0) {
                    return List.of(new FoundSecret(name, match.start(group), match.end(group)));
                }
            }
        }
        return List.of();
    }

    /** Drops the values that cannot be secrets, sorts the rest, and merges those that overlap. */
    private static List<FoundSecret> merged(String text, Stream<FoundSecret> found) {
        List<FoundSecret> merged = new ArrayList<>();
        found.filter(secret -> !NOT_A_SECRET.matcher(secret.valueIn(text)).matches())
                .sorted(Comparator.comparingInt(FoundSecret::start))
                .forEach(secret -> {
                    FoundSecret last = merged.isEmpty() ? null : merged.get(merged.size() - 1);
                    if (last == null || secret.start >= last.end) {
                        merged.add(secret);
                    } else {
                        merged.set(
                                merged.size() - 1,
                                new FoundSecret(last.name, last.start, Math.max(last.end, secret.end)));
                    }
                });
        return merged;
    }

    /** Returns the text with {@code mark} in place of each secret. The secrets must be in order. */
    public static String replaced(String text, List<FoundSecret> secrets, String mark) {
        StringBuilder shown = new StringBuilder();
        int at = 0;
        for (FoundSecret secret : secrets) {
            shown.append(text, at, secret.start).append(mark);
            at = secret.end;
        }
        return shown.append(text, at, text.length()).toString();
    }
}

package dev.streamgauge.internal.protocol;

import static dev.streamgauge.internal.plan.CustomApiSettings.*;

import com.fasterxml.jackson.core.JsonPointer;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes the reply of a custom API: its format, and where its text, end, errors and token counts are. It holds the state of a
 * public {@code Reply}, and refuses the settings that its format cannot have.
 */
public record ReplyShape(Settings settings) {
    public enum Format {
        SSE_TEXT("text/event-stream"),
        SSE_JSON("text/event-stream"),
        JSON_LINES("application/x-ndjson"),
        TEXT("text/plain"),
        JSON("application/json");

        /** A framework such as Spring chooses the format of a reply by the media type that the request prefers. */
        final String mediaType;

        Format(String mediaType) {
            this.mediaType = mediaType;
        }

        public boolean isJson() {
            return this != SSE_TEXT && this != TEXT;
        }

        public boolean isSse() {
            return this == SSE_TEXT || this == SSE_JSON;
        }
    }

    /** A field of a JSON event. Unless {@code value} is null, the field counts only if it has that value. */
    public record Field(List<String> path, @Nullable String value) {
        static Field parse(String text, boolean takesValue) {
            String[] parts = takesValue ? text.split("=", 2) : new String[] {text};
            List<String> path = Stream.iterate(
                            JsonPointer.compile(parts[0]), rest -> !rest.matches(), JsonPointer::tail)
                    .map(JsonPointer::getMatchingProperty)
                    .toList();
            return new Field(path, parts.length == 2 ? parts[1] : null);
        }

        boolean overlaps(Field other) {
            int shared = Math.min(path.size(), other.path.size());
            return path.subList(0, shared).equals(other.path.subList(0, shared));
        }
    }

    /** The settings whose fields are compared with a value. Only they may name the same field. */
    private static final List<Setting<String>> CONDITIONS = List.of(REPLY_EVENT, REPLY_END, REPLY_ERROR);

    private static final List<Setting<String>> POINTERS =
            List.of(REPLY_TEXT, REPLY_ERROR, REPLY_INPUT_TOKENS, REPLY_OUTPUT_TOKENS);

    public ReplyShape {
        Format format = formatOf(settings);
        String reply = REPLY_FORMAT.flag() + " " + settings.get(REPLY_FORMAT);
        for (Setting<String> pointer : POINTERS) {
            if (settings.has(pointer) && !format.isJson()) {
                throw SettingException.about(
                        pointer,
                        "is for a reply in JSON, and this is " + reply
                                + "; leave it out, or use sse-json, json-lines or json");
            }
        }
        if (!settings.has(REPLY_TEXT) && (format == Format.SSE_JSON || format == Format.JSON_LINES)) {
            throw SettingException.about(
                    REPLY_FORMAT,
                    "is " + settings.get(REPLY_FORMAT) + ", which needs the place of the text; add " + REPLY_TEXT.flag()
                            + ", such as /delta/text");
        }
        if (settings.has(REPLY_END) && format == Format.JSON) {
            throw SettingException.about(REPLY_END, "is for a stream, and " + reply + " is one document; leave it out");
        }
        if (settings.has(REPLY_EVENT)
                && !format.isSse()
                && (format != Format.JSON_LINES || !settings.get(REPLY_EVENT).startsWith("/"))) {
            throw SettingException.about(
                    REPLY_EVENT,
                    "names an event, and " + reply
                            + " has no named events; leave it out, or with json-lines give a field such as /type=token");
        }
        requireSeparateFields(settings);
    }

    private static Format formatOf(Settings settings) {
        return Format.valueOf(
                settings.get(REPLY_FORMAT).toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    private static void requireSeparateFields(Settings settings) {
        Map<Setting<String>, Field> fields = fieldsOf(settings);
        fields.forEach((first, a) -> fields.forEach((second, b) -> {
            boolean mayShare = CONDITIONS.contains(first)
                    && CONDITIONS.contains(second)
                    && a.path().equals(b.path());
            if (!first.equals(second) && a.overlaps(b) && !mayShare) {
                throw SettingException.about(
                        second,
                        "is " + settings.get(second) + ", which overlaps the field of " + first.flag()
                                + "; give each a field of its own");
            }
        }));
    }

    private static Map<Setting<String>, Field> fieldsOf(Settings settings) {
        Map<Setting<String>, Field> fields = new LinkedHashMap<>();
        for (Setting<String> setting : Copies.joined(POINTERS, CONDITIONS)) {
            if (settings.has(setting)
                    && formatOf(settings).isJson()
                    && (POINTERS.contains(setting) || settings.get(setting).startsWith("/"))) {
                fields.put(setting, Field.parse(settings.get(setting), CONDITIONS.contains(setting)));
            }
        }
        return fields;
    }

    public Format format() {
        return formatOf(settings);
    }

    /** Returns the field that each setting names, with the usual error field unless that would overlap one of them. */
    public Map<Setting<String>, Field> fields() {
        Map<Setting<String>, Field> fields = fieldsOf(settings);
        Field usualError = new Field(List.of("error"), null);
        if (format().isJson() && fields.values().stream().noneMatch(usualError::overlaps)) {
            fields.putIfAbsent(REPLY_ERROR, usualError);
        }
        return fields;
    }

    /** Returns the value of {@code REPLY_EVENT} or {@code REPLY_END} if it is a name or a text, and not a field. */
    public Optional<String> literal(Setting<String> setting) {
        return fieldsOf(settings).containsKey(setting) ? Optional.empty() : settings.find(setting);
    }
}

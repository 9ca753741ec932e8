package dev.streamgauge.internal.replies;

import static dev.streamgauge.internal.plan.CustomApiSettings.*;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.protocol.ReplyShape;
import dev.streamgauge.internal.setting.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes a reply in the shape that a user described for a custom API, so that the JIT warm-up can run the code that will read it. */
public final class CustomReplies {
    private CustomReplies() {}

    /** Returns the events of a reply with these tokens, each with its framing. */
    public static List<String> events(ReplyShape shape, List<String> tokens) {
        ReplyShape.Format format = shape.format();
        Map<Setting<String>, ReplyShape.Field> fields = shape.fields();
        if (format == ReplyShape.Format.JSON) {
            return List.of(
                    json(fields, Map.of(REPLY_TEXT, String.join("", tokens), REPLY_OUTPUT_TOKENS, tokens.size())));
        }
        String name =
                shape.literal(REPLY_EVENT).map(event -> "event:" + event + "\n").orElse("");
        List<String> events = new ArrayList<>();
        for (String token : tokens) {
            events.add(framed(
                    format,
                    name,
                    format.isJson() ? json(fields, Map.of(REPLY_TEXT, token, REPLY_EVENT, true)) : token));
        }
        if (fields.containsKey(REPLY_END) || fields.containsKey(REPLY_OUTPUT_TOKENS)) {
            events.add(framed(format, "", json(fields, Map.of(REPLY_END, true, REPLY_OUTPUT_TOKENS, tokens.size()))));
        }
        shape.literal(REPLY_END).ifPresent(marker -> events.add(framed(format, "", marker)));
        return events;
    }

    private static String framed(ReplyShape.Format format, String nameLine, String data) {
        if (format.isSse()) {
            return nameLine + "data:" + data + "\n\n";
        }
        return format == ReplyShape.Format.TEXT ? data : data + "\n";
    }

    /** Returns an event that has these values in those of their fields that the shape names. */
    private static String json(Map<Setting<String>, ReplyShape.Field> fields, Map<Setting<String>, Object> values) {
        Object event = Json.object();
        for (Map.Entry<Setting<String>, ReplyShape.Field> field : fields.entrySet()) {
            Object value = values.get(field.getKey());
            if (value != null) {
                event = with(
                        event,
                        field.getValue().path(),
                        Objects.requireNonNullElse(field.getValue().value(), value));
            }
        }
        return Json.toText(event);
    }

    private static Object with(@Nullable Object json, List<String> path, Object value) {
        if (path.isEmpty()) {
            return value;
        }
        Json.Fields fields = Json.copyOf(json);
        return fields.with(path.get(0), with(fields.get(path.get(0)), path.subList(1, path.size()), value));
    }
}

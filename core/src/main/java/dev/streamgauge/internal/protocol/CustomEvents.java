package dev.streamgauge.internal.protocol;

import static dev.streamgauge.internal.plan.CustomApiSettings.*;

import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.setting.Setting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Interprets the JSON events of a custom API, by following the pointers of its {@link ReplyShape}. */
final class CustomEvents implements EventParser.Dialect {
    /** The top-level fields in which services usually say what kind of event they are sending. */
    private static final Set<String> KIND_FIELDS = Set.of("type", "event", "kind");

    private final ReplyShape shape;
    private final Node root = new Node();
    private final boolean hasTextField;
    private final boolean hasEventField;

    /** A place in an event that a pointer names or passes through. */
    private static final class Node {
        final Map<String, Node> fields = new HashMap<>();
        final Map<Integer, Node> items = new HashMap<>();
        final List<Map.Entry<Setting<String>, ReplyShape.Field>> meanings = new ArrayList<>();

        boolean isText() {
            return !meanings.isEmpty() && meanings.get(0).getKey().equals(REPLY_TEXT);
        }

        Node child(String name) {
            Node child = fields.computeIfAbsent(name, unused -> new Node());
            if (name.matches("0|[1-9]\\d{0,8}")) {
                items.put(Integer.valueOf(name), child);
            }
            return child;
        }
    }

    CustomEvents(ReplyShape shape) {
        this.shape = shape;
        Map<Setting<String>, ReplyShape.Field> fields = shape.fields();
        this.hasTextField = fields.containsKey(REPLY_TEXT);
        this.hasEventField = fields.containsKey(REPLY_EVENT);
        fields.forEach((setting, field) -> {
            Node node = root;
            for (String name : field.path()) {
                node = node.child(name);
            }
            node.meanings.add(Map.entry(setting, field));
        });
    }

    @Override
    public ReplyShape customShape() {
        return shape;
    }

    @Override
    public void read(EventParser json, Event event) throws IOException {
        boolean isTextEvent = read(json, event, root);
        event.hasAnswer |= !hasTextField;
        if (hasEventField && !isTextEvent) {
            event.dropOutput();
        }
    }

    /** Reads the current value, and returns whether it held the field that marks an event with text. */
    private boolean read(EventParser json, Event event, Node node) throws IOException {
        if (!node.meanings.isEmpty()) {
            return readNamedValue(json, event, node);
        }
        boolean isTextEvent = false;
        if (json.current() == JsonToken.START_ARRAY) {
            for (int index = 0; json.nextItem(); index++) {
                Node item = node.items.get(index);
                // The fast path lets a list of numbers vary in length, which would move the items after it.
                if (json.current().isNumeric() && (item == null || item.meanings.isEmpty())) {
                    json.fixValue();
                } else if (item == null) {
                    json.skipValue();
                } else {
                    isTextEvent |= read(json, event, item);
                }
            }
            return isTextEvent;
        }
        for (String name = json.firstField(); name != null; name = json.nextField()) {
            Node field = node.fields.get(name);
            if (node.equals(root) && KIND_FIELDS.contains(name) && (field == null || !field.isText())) {
                readKind(json, event, name);
            }
            if (field == null) {
                json.skipValue();
            } else {
                isTextEvent |= read(json, event, field);
            }
        }
        return isTextEvent;
    }

    private static void readKind(EventParser json, Event event, String field) throws IOException {
        if (json.current() == JsonToken.VALUE_STRING) {
            String value = json.text();
            event.hasError |= value.equalsIgnoreCase("error");
            event.kind = "/" + field + "=" + value;
        }
    }

    private static boolean readNamedValue(EventParser json, Event event, Node node) throws IOException {
        Setting<String> first = node.meanings.get(0).getKey();
        boolean isTextEvent = false;
        if (first.equals(REPLY_INPUT_TOKENS)) {
            event.inputTokens = json.readOptionalCount(VariableValues.Role.INPUT_TOKENS);
        } else if (first.equals(REPLY_OUTPUT_TOKENS)) {
            event.outputTokens = json.readOptionalCount(VariableValues.Role.OUTPUT_TOKENS);
        } else if (first.equals(REPLY_TEXT) && json.current() == JsonToken.VALUE_STRING) {
            event.hasAnswer |= json.readText();
        } else {
            for (int i = 0; i < node.meanings.size(); i++) {
                Setting<String> meaning = node.meanings.get(i).getKey();
                boolean isMet = isMet(json, node.meanings.get(i).getValue().value());
                event.isLast |= isMet && meaning.equals(REPLY_END);
                event.hasError |= isMet && meaning.equals(REPLY_ERROR);
                isTextEvent |= isMet && meaning.equals(REPLY_EVENT);
            }
            json.skipValue();
        }
        return isTextEvent;
    }

    /** Without a wanted value, any value will do but null, false and an empty string. */
    private static boolean isMet(EventParser json, @Nullable String wanted) throws IOException {
        JsonToken token = json.current();
        if (wanted == null) {
            return token != JsonToken.VALUE_NULL && token != JsonToken.VALUE_FALSE && !json.isText("");
        }
        return token == JsonToken.VALUE_STRING
                ? json.isText(wanted)
                : token.isScalarValue() && json.text().equals(wanted);
    }

    /** A service runs its own tools, so its replies hold no calls. */
    @Override
    public void addToolCalls(@Nullable Object event, AssistantReply answer) {}

    /** Equal dialects share one JIT warm-up. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CustomEvents that && shape.equals(that.shape);
    }

    @Override
    public int hashCode() {
        return shape.hashCode();
    }
}

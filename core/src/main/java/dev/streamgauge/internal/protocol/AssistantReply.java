package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a reply said, kept for the next turn of its conversation. Only the reply's own event loop touches it. */
public final class AssistantReply {
    private final List<Call> calls = new ArrayList<>();
    private final Map<Integer, Call> latestAtIndex = new HashMap<>();
    private boolean isOneOfSeveral;
    private byte[] escapedText = new byte[0];

    /** One call of a tool, whose parts may come in many events. */
    private static final class Call {
        String id = "";
        String name = "";
        final StringBuilder arguments = new StringBuilder();
    }

    /** Without reasoning, as it stood between the quotes of its JSON strings. */
    public byte[] escapedText() {
        return escapedText;
    }

    public void setEscapedText(byte[] text) {
        escapedText = text;
    }

    /** Says that the reply has several choices, of which the first is the answer. */
    public void setOneOfSeveral(boolean isOneOfSeveral) {
        this.isOneOfSeveral = isOneOfSeveral;
    }

    boolean isOneOfSeveral() {
        return isOneOfSeveral;
    }

    /** Takes a part of a tool call. Parts are joined by their index, and whatever is null or of the wrong type is absent. */
    void addToolCall(@Nullable Object index, @Nullable Object id, @Nullable Object name, @Nullable Object arguments) {
        String ownId = id instanceof String given ? given : "";
        Call call = index instanceof Integer stated ? latestAtIndex.get(stated) : latest();
        if (call == null || startsAnother(call, ownId, name, arguments, index instanceof Integer)) {
            call = new Call();
            calls.add(call);
        }
        if (index instanceof Integer stated) {
            latestAtIndex.put(stated, call);
        }
        add(call, ownId, name, arguments);
    }

    private @Nullable Call latest() {
        return calls.isEmpty() ? null : calls.get(calls.size() - 1);
    }

    /**
     * Some servers give every call the index 0, so a call is also new if it has a name and another id. Where there are no ids,
     * it is new if it has a name and arguments though the earlier call's arguments were already whole.
     */
    private static boolean startsAnother(
            Call earlier, String id, @Nullable Object name, @Nullable Object arguments, boolean hasIndex) {
        boolean isNamed = name instanceof String text && !text.isEmpty();
        if (!id.isEmpty() && !earlier.id.isEmpty()) {
            return !id.equals(earlier.id) && (isNamed || !hasIndex);
        }
        boolean opensArguments = arguments instanceof Map || (arguments instanceof String text && text.startsWith("{"));
        return isNamed && opensArguments && isWholeJson(earlier.arguments.toString());
    }

    private static void add(Call call, String id, @Nullable Object name, @Nullable Object arguments) {
        call.id = call.id.isEmpty() ? id : call.id;
        // Some gateways repeat the name in every event.
        if (name instanceof String part && !part.equals(call.name)) {
            call.name += part;
        }
        call.arguments.append(
                arguments == null ? "" : arguments instanceof String text ? text : Json.toText(arguments));
    }

    /** Takes a call that comes in one piece. */
    void addWholeToolCall(@Nullable Object id, @Nullable Object name, @Nullable Object arguments) {
        Call call = new Call();
        calls.add(call);
        add(call, id instanceof String given ? given : "", name, arguments);
    }

    /** As an assistant's message holds them. A call that came with no id is named after its turn. */
    public List<Json.Fields> toolCalls(int turn) {
        List<Json.Fields> fields = new ArrayList<>();
        for (Call call : calls) {
            // Servers parse the arguments in a history, and refuse those that the token limit cut off.
            String arguments = isWholeJson(call.arguments.toString()) ? call.arguments.toString() : "{}";
            fields.add(Json.object()
                    .with("id", call.id.isEmpty() ? "call_" + turn + "_" + fields.size() : call.id)
                    .with("type", "function")
                    .with("function", Json.object().with("name", call.name).with("arguments", arguments)));
        }
        return fields;
    }

    private static boolean isWholeJson(String text) {
        try {
            Json.parse(text);
            return true;
        } catch (IOException cutOff) {
            return false;
        }
    }
}

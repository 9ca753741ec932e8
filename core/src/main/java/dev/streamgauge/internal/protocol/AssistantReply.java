package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Collects the text and the tool calls of one reply, so that the next turn of its conversation can send them back. It
 * joins the streamed parts of each tool call, and fills in a missing id or replaces cut-off arguments. Only the reply's
 * own event loop uses it.
 */
public final class AssistantReply {
    private final List<Call> calls = new ArrayList<>();
    private final Map<Integer, Call> latestAtIndex = new HashMap<>();
    private boolean hasSeveralChoices;
    private byte[] escapedText = new byte[0];

    /** One call of a tool, whose parts may come in many events. */
    private static final class Call {
        String id = "";
        String name = "";
        final StringBuilder arguments = new StringBuilder();
    }

    /** Returns the answer without its reasoning, still escaped as it was in the reply's JSON strings. */
    public byte[] escapedText() {
        return escapedText;
    }

    public void setEscapedText(byte[] text) {
        escapedText = text;
    }

    /** Sets whether the reply has several choices. If so, the first choice is the answer. */
    public void setSeveralChoices(boolean hasSeveralChoices) {
        this.hasSeveralChoices = hasSeveralChoices;
    }

    boolean hasSeveralChoices() {
        return hasSeveralChoices;
    }

    /**
     * Adds a part of a tool call. Parts are joined by their index. A value that is null or of the wrong type is treated
     * as absent.
     */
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
     * Returns whether a part starts a new call. Some servers give every call the index 0, so a part also starts a call
     * if it has a name and a different id. Where there are no ids, it starts a call if it has a name and arguments
     * although the earlier call's arguments are already complete.
     */
    private static boolean startsAnother(
            Call earlier, String id, @Nullable Object name, @Nullable Object arguments, boolean hasIndex) {
        boolean isNamed = name instanceof String text && !text.isEmpty();
        if (!id.isEmpty() && !earlier.id.isEmpty()) {
            return !id.equals(earlier.id) && (isNamed || !hasIndex);
        }
        boolean opensArguments = arguments instanceof Map || (arguments instanceof String text && text.startsWith("{"));
        return isNamed && opensArguments && isCompleteJson(earlier.arguments.toString());
    }

    private static void add(Call call, String id, @Nullable Object name, @Nullable Object arguments) {
        if (call.id.isEmpty()) {
            call.id = id;
        }
        // Some gateways repeat the name in every event.
        if (name instanceof String part && !part.equals(call.name)) {
            call.name += part;
        }
        if (arguments != null) {
            call.arguments.append(arguments instanceof String text ? text : Json.toText(arguments));
        }
    }

    /** Adds a call that came in one piece. */
    void addWholeToolCall(@Nullable Object id, @Nullable Object name, @Nullable Object arguments) {
        Call call = new Call();
        calls.add(call);
        add(call, id instanceof String given ? given : "", name, arguments);
    }

    /**
     * Returns the calls as an assistant message in OpenAI's format holds them. A call that came with no id gets an id
     * that is made from its turn.
     */
    public List<Json.Fields> toolCalls(int turn) {
        List<Json.Fields> fields = new ArrayList<>();
        for (Call call : calls) {
            // Servers parse the arguments in a history, and refuse those that the token limit cut off.
            String arguments = isCompleteJson(call.arguments.toString()) ? call.arguments.toString() : "{}";
            fields.add(Json.object()
                    .with("id", call.id.isEmpty() ? "call_" + turn + "_" + fields.size() : call.id)
                    .with("type", "function")
                    .with("function", Json.object().with("name", call.name).with("arguments", arguments)));
        }
        return fields;
    }

    private static boolean isCompleteJson(String text) {
        try {
            Json.parse(text);
            return true;
        } catch (IOException cutOff) {
            return false;
        }
    }
}

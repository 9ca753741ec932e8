package dev.streamgauge.sim;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.replies.ToolCall;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.simulator.ScriptedReply;
import java.util.List;

/** What the simulator answers to one request, as {@link Simulator#reply} chooses it. Immutable. */
public final class SimulatedReply extends SpecHolder<ScriptedReply> {
    private SimulatedReply(ScriptedReply spec) {
        super(spec);
    }

    /** What the simulator would answer without a script. */
    public static SimulatedReply standard() {
        return new SimulatedReply(ScriptedReply.STANDARD);
    }

    /** This text, a word at a time. A lower token limit in the request cuts it short. */
    public static SimulatedReply text(String text) {
        return new SimulatedReply(new ScriptedReply(Checks.notBlank("the reply's text", text), List.of()));
    }

    /** A call of this tool, whose arguments are a JSON object such as <code>{"id": 7}</code>. */
    public static SimulatedReply toolCall(String tool, String argumentsJson) {
        return standard().andToolCall(tool, argumentsJson);
    }

    /** Adds a call to this reply, as a model does that speaks before it calls a tool, or calls several at once. */
    public SimulatedReply andToolCall(String tool, String argumentsJson) {
        String name = "the arguments of " + Checks.notBlank("the tool's name", tool);
        ToolCall call =
                new ToolCall(tool, Json.copyOf(SettingValues.jsonObject(name, Checks.notNull(name, argumentsJson))));
        return new SimulatedReply(new ScriptedReply(spec().text(), Copies.plus(spec().calls(), call)));
    }

    @Override
    public String toString() {
        return "SimulatedReply[" + Text.oneLine(spec().text(), 60)
                + (spec().calls().isEmpty() ? "" : " " + spec().calls()) + "]";
    }
}

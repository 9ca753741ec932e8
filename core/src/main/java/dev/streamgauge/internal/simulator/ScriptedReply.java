package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.replies.ToolCall;
import java.util.List;

/** Holds the state of a public {@code SimulatedReply}. With neither a text nor a call it stands for the simulator's standard reply. */
public record ScriptedReply(String text, List<ToolCall> calls) {
    public static final ScriptedReply STANDARD = new ScriptedReply("", List.of());
}

package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.replies.SchemaInstance;
import dev.streamgauge.internal.replies.ToolCall;
import dev.streamgauge.sim.SimulatedReply;
import dev.streamgauge.sim.SimulatedRequest;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Chooses what the simulator answers. In order, that is the reply of the user's function, a tool call, a scripted text, JSON that fits
 * the request's schema, or made-up words.
 */
final class ReplyPlanner {
    private static final int DEFAULT_OUTPUT_TOKENS = 16;

    private final SimulatorSpec settings;
    private final Map<Pattern, String> scriptedTexts = new LinkedHashMap<>();

    /** Thrown when the user's function for replies fails. */
    static final class ScriptFailure extends IOException {
        private static final long serialVersionUID = 1;

        ScriptFailure(Throwable cause) {
            super("The simulator's reply function threw " + cause, cause);
        }
    }

    ReplyPlanner(SimulatorSpec settings) {
        this.settings = settings;
        for (String reply : settings.get(SimulatorSettings.SCRIPTED_REPLIES)) {
            String[] parts = reply.split(SimulatorSettings.REPLY_SEPARATOR, 2);
            scriptedTexts.put(Pattern.compile(parts[0]), parts[1]);
        }
    }

    /** {@code limit} is the request's own limit on output tokens. */
    PlannedReply plan(Map<?, ?> body, OptionalInt limit) throws IOException {
        ChatRequest request = new ChatRequest(body);
        // A load test asks for a fixed length in this way, whatever else its body holds.
        boolean hasFixedLength = limit.isPresent()
                && (Objects.equals(body.get("ignore_eos"), true)
                        || Objects.equals(body.get("min_tokens"), limit.getAsInt()));
        ScriptedReply reply = ofScript(request);
        if (reply.equals(ScriptedReply.STANDARD)) {
            reply = standard(request, hasFixedLength);
        }
        if (!reply.equals(ScriptedReply.STANDARD)) {
            return PlannedReply.of(reply, limit.orElse(Integer.MAX_VALUE));
        }
        Optional<Integer> natural = settings.settings().find(SimulatorSettings.NATURAL_LENGTH);
        if (limit.isPresent() && (hasFixedLength || natural.orElse(Integer.MAX_VALUE) >= limit.getAsInt())) {
            return PlannedReply.words(limit.getAsInt(), true);
        }
        return PlannedReply.words(natural.orElse(DEFAULT_OUTPUT_TOKENS), false);
    }

    private ScriptedReply ofScript(ChatRequest request) throws ScriptFailure {
        Function<SimulatedRequest, SimulatedReply> script = settings.script();
        if (script == null) {
            return ScriptedReply.STANDARD;
        }
        ScriptedReply reply;
        try {
            reply = Specs.of(Checks.notNull("its reply", script.apply(request)));
        } catch (RuntimeException | AssertionError e) {
            throw new ScriptFailure(e);
        }
        List<List<ToolCall>> rounds = request.rounds();
        return !rounds.isEmpty() && rounds.get(rounds.size() - 1).equals(reply.calls())
                ? ScriptedReply.STANDARD
                : reply;
    }

    private ScriptedReply standard(ChatRequest request, boolean hasFixedLength) throws IOException {
        int round = request.rounds().size();
        List<String> tools = request.requiredTools();
        if (tools.isEmpty() || round > 0 || hasFixedLength) {
            tools = round < settings.get(SimulatorSettings.TOOL_ROUNDS) && !request.forbidsTools()
                    ? request.tools()
                    : List.of();
        }
        if (!tools.isEmpty()) {
            String tool = tools.get(round % tools.size());
            Object arguments = SchemaInstance.of(request.toolSchemas().getOrDefault(tool, Map.of()));
            return new ScriptedReply("", List.of(new ToolCall(tool, Json.copyOf(arguments))));
        }
        for (Map.Entry<Pattern, String> scripted : scriptedTexts.entrySet()) {
            if (scripted.getKey().matcher(request.userText()).find()) {
                return new ScriptedReply(scripted.getValue(), List.of());
            }
        }
        Optional<Object> schema = hasFixedLength ? Optional.empty() : request.replySchema();
        return schema.isEmpty()
                ? ScriptedReply.STANDARD
                : new ScriptedReply(Json.toText(SchemaInstance.of(schema.get())), List.of());
    }
}

package dev.streamgauge.sim;

import static dev.streamgauge.internal.plan.SimulatorSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.simulator.SimulatorServer;
import dev.streamgauge.internal.simulator.SimulatorSpec;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * An OpenAI-compatible server in this process, with the latencies of a continuous-batching engine and no model.
 * Immutable: each setting returns a copy. A token is a word, and by default a reply is as long as was asked for.
 *
 * <p>Each step gives every running sequence one token and spends the rest of its token budget on waiting prompts. It
 * takes a base time, plus a time for each sequence and for each prompt token. So throughput rises with concurrency
 * until the sequence limit, and beyond it only TTFT grows.
 */
public final class Simulator extends SpecHolder<SimulatorSpec> implements Launcher {

    private Simulator(SimulatorSpec spec) {
        super(spec);
    }

    /** On a free loopback port, answering to any model name. */
    public static Simulator create() {
        return new Simulator(new SimulatorSpec(Settings.NONE));
    }

    private Simulator with(Settings more) {
        return new Simulator(new SimulatorSpec(spec().settings().plus(more), spec().script()));
    }

    private <T> Simulator with(Setting<T> setting, T value) {
        return with(Settings.of(setting, value));
    }

    /** Listens on this address. The default is 127.0.0.1. */
    public Simulator host(String host) {
        return with(SIMULATOR_HOST, host);
    }

    /** Listens on this port. The default, 0, takes a free port. */
    public Simulator port(int port) {
        return with(SIMULATOR_PORT, port);
    }

    /** Serves only this name, and answers 404 to others. */
    public Simulator model(String name) {
        return with(SIMULATOR_MODEL, name);
    }

    /** Answers 401 to requests without this bearer token. */
    public Simulator apiKey(String key) {
        return with(SIMULATOR_API_KEY, key);
    }

    /** Answers 400 to requests whose prompt and output are longer together. By default there is no limit. */
    public Simulator maxModelLen(int tokens) {
        return with(CONTEXT_LENGTH, tokens);
    }

    /** Sets how long a step takes. The defaults are 4 ms, and 0.03 ms for each sequence that is generating. */
    public Simulator stepTime(Duration base, Duration perSequence) {
        return with(STEP_TIME, base).with(STEP_TIME_PER_SEQUENCE, perSequence);
    }

    /** Sets the time that each prompt token adds to a step. The default is 5 microseconds. */
    public Simulator prefillTime(Duration perPromptToken) {
        return with(PREFILL_TIME_PER_TOKEN, perPromptToken);
    }

    /** How many requests run at once; the rest queue. The default is 256. */
    public Simulator maxNumSeqs(int count) {
        return with(MAX_SEQUENCES, count);
    }

    /** One step's token budget. The default is 8,192. */
    public Simulator maxNumBatchedTokens(int tokens) {
        return with(MAX_BATCHED_TOKENS, tokens);
    }

    /** Sends the first token alone and then this many an event, as vLLM does. The default is 1. */
    public Simulator streamInterval(int tokens) {
        return with(STREAM_INTERVAL, tokens);
    }

    /** Replaces the batching model: every request gets these times, whatever the load. A zero gap floods the client. */
    public Simulator fixedTiming(Duration ttft, Duration betweenTokens) {
        return with(Settings.of(FIXED_TTFT, ttft).with(FIXED_ITL, betweenTokens));
    }

    /**
     * Skips the prefill of starts that it has seen before, in blocks of 16 tokens, and reports them as cached. Off by
     * default.
     */
    public Simulator prefixCaching(boolean enabled) {
        return with(PREFIX_CACHING, enabled);
    }

    /**
     * Gives the KV cache this size. A request then waits until there is room for its prompt and its reply, and the prefix
     * cache forgets what was used longest ago. By default nothing waits for room, and the prefix cache holds 4 million.
     */
    public Simulator kvCacheTokens(int tokens) {
        return with(KV_CACHE_TOKENS, tokens);
    }

    /** Never reports token counts. */
    public Simulator withoutUsage() {
        return with(WITHOUT_USAGE, true);
    }

    /** Ends each reply after this many tokens, as a model does, unless its request has a lower limit or ignores end-of-sequence. */
    public Simulator outputTokens(int tokens) {
        return with(SimulatorSettings.NATURAL_LENGTH, tokens);
    }

    /** Answers with this text if the regular expression is found in the user's last message. Of several, the first that was added wins. */
    public Simulator replyTo(String regex, String text) {
        String separator = SimulatorSettings.REPLY_SEPARATOR;
        // The separator gets another spelling within the expression, so that the first one in the setting is the real
        // one.
        String reply = Checks.notNull("replyTo", regex).replace(separator, "=\\x3e")
                + separator
                + Checks.notNull("the reply's text", text);
        return with(
                SimulatorSettings.SCRIPTED_REPLIES, Copies.plus(spec().get(SimulatorSettings.SCRIPTED_REPLIES), reply));
    }

    /**
     * Calls this many of a request's tools, one after another in the order offered, before it answers each user message. The
     * arguments fit each tool's schema. By default a tool is called only if the request requires that.
     */
    public Simulator toolCalls(int count) {
        return with(SimulatorSettings.TOOL_ROUNDS, count);
    }

    /**
     * Chooses each reply with this function, which runs on the simulator's one thread and must be quick. If it throws, the request gets
     * status 500. If it repeats the very calls whose results have just come, the standard answer is sent, so that no agent loops for ever.
     */
    public Simulator reply(Function<SimulatedRequest, SimulatedReply> script) {
        return new Simulator(new SimulatorSpec(spec().settings(), Checks.notNull("reply", script)));
    }

    /** How many numbers an embedding has, unless its request asks for other {@code dimensions}. The default is 64. */
    public Simulator embeddingWidth(int width) {
        return with(SimulatorSettings.EMBEDDING_WIDTH, width);
    }

    /** Adds a fault. If two strike the same request, the one added first wins. */
    public Simulator fault(Fault fault) {
        Checks.notNull("fault", fault);
        return with(FAULTS, Copies.plus(spec().get(FAULTS), fault.toString()));
    }

    @Override
    public RunningServer start() {
        return SimulatorServer.start(spec());
    }

    /** The command that serves the same simulator in a process of its own. There is none if it has a {@link #reply} function. */
    @Override
    public LaunchPlan plan() {
        if (spec().script() != null) {
            throw new UnsupportedOperationException("No command serves a simulator whose replies come from a function");
        }
        List<String> flags =
                Settings.of(SIMULATOR_PORT, 0).plus(spec().settings()).toFlags();
        return LaunchPlan.of(Copies.joined(List.of("streamgauge", "simulate"), flags), Map.of(), Map.of());
    }
}

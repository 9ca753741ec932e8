package dev.streamgauge.workload;

import static dev.streamgauge.internal.plan.DatasetSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.dataset.ConversationSpec;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import java.time.Duration;
import java.util.Iterator;

/**
 * Conversations on the chat route, in which each turn waits for the reply before it and sends the whole history.
 * Immutable. A workload's count, rate and cap all count conversations, and one that is thinking keeps its slot.
 *
 * <p>The live reply is fed back, without its reasoning. A failed turn ends its conversation.
 */
public final class Conversations extends SpecHolder<ConversationSpec> implements Dataset {
    Conversations(ConversationSpec spec) {
        super(spec);
    }

    private <T> Conversations with(Setting<T> setting, T value) {
        return new Conversations(spec().with(Settings.of(setting, value)));
    }

    /**
     * How many turns each conversation has, at most 10,000. A file's conversations are cut to this, and never
     * lengthened.
     */
    public Conversations turns(Distribution count) {
        Checks.notNull("count", count);
        return with(TURNS, Specs.of(count));
    }

    /** Leaves out a file's conversations that have fewer turns. */
    public Conversations minTurns(int count) {
        return with(MIN_TURNS, Checks.atLeast("minTurns", count, 1));
    }

    /** The length of each random message after the first; by default it is drawn as the first is. */
    public Conversations laterInputTokens(Distribution tokens) {
        Checks.notNull("tokens", tokens);
        return with(LATER_INPUT_LENGTH, Specs.of(tokens));
    }

    /** The token limit of each reply, in place of the source's. */
    public Conversations outputTokens(Distribution tokens) {
        Checks.notNull("tokens", tokens);
        return with(TURN_OUTPUT_LENGTH, Specs.of(tokens));
    }

    /** The wait from the end of a reply to the next turn; none by default. */
    public Conversations thinkTime(Duration time) {
        return thinkTimeMillis(
                Distribution.constant(Checks.notNegative("thinkTime", time).toNanos() / 1e6));
    }

    /** Draws the wait from the end of a reply to the next turn from this distribution, in milliseconds. */
    public Conversations thinkTimeMillis(Distribution millis) {
        Checks.notNull("millis", millis);
        return with(THINK_MILLIS, Specs.of(millis));
    }

    /** Opens every conversation of a run with the same random system message. */
    public Conversations systemPrompt(int tokens) {
        return with(SYSTEM_TOKENS, tokens);
    }

    /**
     * Feeds back the file's replies, or random ones, in place of the live ones. Every server then gets the same prompts,
     * but none can reuse what it cached while it generated.
     */
    public Conversations recordedReplies() {
        return with(REPLIES, "recorded");
    }

    /**
     * A reply that calls tools is answered by a tool message for each call, in place of the next turn's own message.
     * This is their text; by default that message's text is used.
     */
    public Conversations toolResult(String text) {
        return with(TOOL_RESULT, text);
    }

    /** Ends a conversation before a turn that would not fit the context. By default that turn is sent, and fails. */
    public Conversations stopAtOverflow() {
        return with(OVERFLOW, "stop");
    }

    /** Drops the oldest turns, but never the system message, until the next turn fits the context. */
    public Conversations dropOldestAtOverflow() {
        return with(OVERFLOW, "drop-oldest");
    }

    /**
     * Sends no history. Each random message starts with a share that all conversations have in common, and goes on with a
     * share that its own conversation has in common. The two must add up to less than 1.
     */
    public Conversations withoutHistory(double sharedByAll, double sharedByConversation) {
        return new Conversations(spec().with(
                        Settings.of(SHARED_BY_ALL, sharedByAll).with(SHARED_BY_CONVERSATION, sharedByConversation)));
    }

    /**
     * Conversations are not single requests, so a dataset of your own cannot wrap them. Wrap their source instead, and give your dataset
     * to {@link Dataset#conversations}.
     *
     * @throws WorkloadException always
     */
    @Override
    public Iterator<Request> requests(Context context) {
        throw new WorkloadException(
                "A dataset of your own asked conversations for their requests, which would send only"
                        + " single turns. Wrap their source instead, as in Dataset.conversations(yourDataset)");
    }

    @Override
    public String description() {
        return spec().description();
    }

    @Override
    public String toString() {
        return description();
    }
}

package dev.streamgauge.internal.dataset;

import static dev.streamgauge.internal.plan.DatasetSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.plan.DistributionSpec;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Session;
import java.util.List;
import java.util.Optional;

/**
 * Holds the source and the settings of a public {@code Conversations} dataset, and checks that they fit together.
 *
 * @param source gives the records that are conversations, or the requests that are joined into conversations
 * @param own the values of {@link DatasetSettings#CONVERSATIONS}
 */
public record ConversationSpec(DatasetSpec.Requests source, Settings own) implements DatasetSpec {
    static final int DEFAULT_TURNS = 3;

    public static ConversationSpec of(DatasetSpec source, Settings own) {
        if (!(source instanceof Requests requests)) {
            throw new IllegalArgumentException("the source of conversations is conversations; use their own source");
        }
        Checks.require(!source.settings().get(TOKEN_IDS), "the source of conversations", "token ids", "text");
        if (requests instanceof FilePrompts file) {
            requests = new FilePrompts(
                    file.settings().without(CHAT_TEMPLATE), file.format().withEveryTurn());
        }
        return new ConversationSpec(requests, Settings.of(MULTI_TURN, true)).with(own);
    }

    /** Refuses settings that the source cannot honour, or that contradict each other. */
    public ConversationSpec with(Settings more) {
        for (Setting<?> setting : List.of(LATER_INPUT_LENGTH, SHARED_BY_ALL)) {
            if (more.has(setting) && !(source instanceof RandomPrompts)) {
                throw new SettingException(
                        setting.flag(),
                        setting.javaName() + " (" + setting.flag() + ") is for random prompts, and the source is "
                                + source.description() + "; leave it out",
                        null);
            }
        }
        more.find(LATER_INPUT_LENGTH)
                .ifPresent(tokens -> Checks.require(tokens.first() >= 1, "laterInputTokens", tokens, "1 or more"));
        if (more.has(SHARED_BY_ALL)) {
            double byAll = more.get(SHARED_BY_ALL);
            double byConversation = more.get(SHARED_BY_CONVERSATION);
            Checks.require(
                    byAll + byConversation < 1,
                    "the pair of shares",
                    byAll + " and " + byConversation,
                    "two from 0 that add up to less than 1");
        }
        return new ConversationSpec(source, own.plus(more));
    }

    public <T> T get(Setting<T> setting) {
        return own.get(setting);
    }

    /**
     * Whether each turn sends the history. If not, a turn sends only its own message, which starts with shared text.
     */
    public boolean sendsHistory() {
        return !own.has(SHARED_BY_ALL);
    }

    public boolean usesRecordedReplies() {
        return get(REPLIES).equals("recorded");
    }

    @Override
    public Settings settings() {
        return source.settings().plus(own);
    }

    @Override
    public void check(Dataset.Context context) {
        source.check(context);
    }

    @Override
    public Session session() {
        return Session.CONVERSATION;
    }

    @Override
    public boolean needsMessages() {
        return true;
    }

    /** Returns the lengths of the first turn, because no others are known before the run. */
    @Override
    public Optional<Lengths> lengths() {
        Optional<DistributionSpec> output = own.find(TURN_OUTPUT_LENGTH);
        return source.lengths()
                .map(first -> new Lengths(
                        first.minInput() + get(SYSTEM_TOKENS),
                        first.maxInput() + get(SYSTEM_TOKENS),
                        output.isEmpty() ? first.minOutput() : 1,
                        output.isEmpty()
                                ? first.maxOutput()
                                : (int) output.get().first()));
    }

    @Override
    public Optional<String> digest() {
        return source.digest();
    }

    @Override
    public boolean ignoresSeed() {
        return source.ignoresSeed() && get(SYSTEM_TOKENS) == 0;
    }
}

package dev.streamgauge.internal.dataset;

import static dev.streamgauge.internal.plan.DatasetSettings.*;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.dataset.Conversation.Messages;
import dev.streamgauge.internal.dataset.Conversation.Turn;
import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.plan.DistributionSpec;
import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.WorkloadException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;

/**
 * Makes the conversations that a run sends. It either splits a recorded conversation into turns, or joins single
 * requests into a conversation. It draws the number of turns, their lengths and the think times, writes any random text
 * that they need, and works out how many tokens repeat an earlier prompt. Conversations with too few turns are skipped
 * and noted.
 */
public final class ConversationFactory {
    /** The output length of a recorded turn that has neither a reply nor a token limit. */
    public static final int DEFAULT_OUTPUT_TOKENS = 256;

    private static final int MAX_OPENINGS_REMEMBERED = 100_000;
    private static final double MAX_THINK_MILLIS = 1e10;

    private final ConversationSpec spec;
    private final Dataset.Context context;
    private final UniformRandomProvider random;
    private final UniformRandomProvider textRandom;
    private final Iterator<Request> requests;
    private final RecordLengths lengths;
    private final SkippedRecords skipped = new SkippedRecords();
    private final Set<Integer> seenOpenings = new HashSet<>();
    private final Messages system;
    private @Nullable PromptWriter writer;
    private long conversationsMade;

    private ConversationFactory(ConversationSpec spec, Dataset.Context context) {
        this.spec = spec;
        this.context = context;
        this.random = Seeds.generator(Seeds.derive(context.seed(), "turns"));
        this.textRandom = Seeds.generator(Seeds.derive(context.textSeed(), "text of turns"));
        this.requests = spec.source() instanceof RandomPrompts prompts
                ? prompts.requests(writer(), context)
                : spec.source().requests(context);
        this.lengths = new RecordLengths(context.tokenizer().orElse(null));
        this.system = spec.get(SYSTEM_TOKENS) == 0
                ? Messages.NONE
                : randomMessage("system", symbols(textRandom, spec.get(SYSTEM_TOKENS)));
        context.note(
                () -> skipped.parts().map(part -> "Left out: " + part + ".").collect(Collectors.joining(" ")));
    }

    public static Iterator<Conversation> of(ConversationSpec spec, Dataset.Context context) {
        ConversationFactory factory = new ConversationFactory(spec, context);
        return Stream.generate(factory::next)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .iterator();
    }

    private Optional<Conversation> next() {
        while (requests.hasNext()) {
            Request first = requests.next();
            Conversation next = !(spec.source() instanceof RandomPrompts)
                            && (first.isBody() || first.messages().isPresent())
                    ? split(first)
                    : joinRequests(first);
            if (next.turns().size() >= spec.get(MIN_TURNS)) {
                conversationsMade++;
                return Optional.of(next);
            }
            skipped.add(
                    1,
                    "conversation",
                    spec.get(MIN_TURNS) > 1 ? "of fewer than " + spec.get(MIN_TURNS) + " turns" : "with no user turn");
            if (spec.source() instanceof RandomPrompts
                    || (spec.source().file().isEmpty()
                            && !first.isBody()
                            && first.messages().isEmpty())) {
                throw new WorkloadException(
                        "minTurns is " + spec.get(MIN_TURNS) + ", which is for a file's conversations; use turns");
            }
        }
        return Optional.empty();
    }

    private Conversation joinRequests(Request first) {
        int defaultTurns = spec.source().file().isPresent() ? 1 : ConversationSpec.DEFAULT_TURNS;
        int count = draw(TURNS, DatasetSettings.MAX_TURNS).orElse(defaultTurns);
        List<Turn> turns = new ArrayList<>();
        if (spec.source() instanceof RandomPrompts prompts) {
            addRandomTurns(prompts, first, count, turns);
        } else {
            turns.add(turn(said(first), first.maxOutputTokens(), Messages.NONE, repeatedTokens(system)));
            while (turns.size() < count && requests.hasNext()) {
                Request later = requests.next();
                turns.add(turn(said(later), later.maxOutputTokens(), Messages.NONE, 0));
            }
        }
        boolean isMeasured =
                context.tokenizer().isPresent() || first.inputTokens().isPresent();
        return new Conversation(
                system, turns, first.isBody() ? Map.of() : first.extraBody(), isMeasured && !first.isBody());
    }

    /** Draws a count from the setting's distribution, or returns empty if the setting was not given. */
    private Optional<Integer> draw(Setting<DistributionSpec> setting, int limit) {
        return spec.own().find(setting).map(distribution -> distribution.drawCount(random, limit));
    }

    private void addRandomTurns(RandomPrompts prompts, Request first, int count, List<Turn> turns) {

        long ownSeed = textRandom.nextLong();
        int opening = repeatedTokens(system);
        for (int turn = 0; turn < count; turn++) {
            Optional<Integer> later =
                    turn == 0 ? Optional.empty() : draw(LATER_INPUT_LENGTH, DatasetSettings.MAX_TURN_TOKENS);
            int input = later.orElseGet(() -> prompts.drawInput(random));
            int output = turn == 0 ? first.maxOutputTokens() : prompts.drawOutput(random);
            if (!spec.sendsHistory()) {
                int byAll = (int) (input * spec.get(SHARED_BY_ALL));
                int own = (int) (input * spec.get(SHARED_BY_CONVERSATION));
                int[] symbols = symbols(textRandom, input);
                System.arraycopy(symbols(Seeds.generator(context.textSeed()), byAll), 0, symbols, 0, byAll);
                System.arraycopy(symbols(Seeds.generator(ownSeed), own), 0, symbols, byAll, own);
                int repeatedTokens = 0;
                if (turn > 0) {
                    repeatedTokens = system.tokens() + byAll + own;
                } else if (conversationsMade > 0) {
                    repeatedTokens = opening + byAll;
                }
                turns.add(turn(randomMessage("user", symbols), output, Messages.NONE, repeatedTokens));
            } else if (turn == 0) {
                int prefix = conversationsMade >= prompts.settings().get(PREFIXES)
                        ? prompts.settings().get(PREFIX_TOKENS)
                        : 0;
                turns.add(turn(said(first), output, Messages.NONE, opening + prefix));
            } else {
                turns.add(turn(randomMessage("user", symbols(textRandom, input)), output, Messages.NONE, 0));
            }
        }
    }

    /**
     * Splits a recorded conversation into turns, each of which ends with the assistant's reply. The messages before the
     * user's first message are the opening.
     */
    private Conversation split(Request record) {
        List<Json.Fields> all = messagesOf(record);
        int maxTurns = draw(TURNS, DatasetSettings.MAX_TURNS).orElse(DatasetSettings.MAX_TURNS);
        int at = skipRoles(all, 0, "(?!user$).*");
        Messages own = withTokenCount(all.subList(0, at));
        Messages opening = new Messages(Copies.joined(system.list(), own.list()), system.tokens() + own.tokens());
        List<Turn> turns = new ArrayList<>();
        while (at < all.size() && turns.size() < maxTurns) {
            int answered = skipRoles(all, at, "(?!assistant$).*");
            int end = skipRoles(all, answered, "assistant");
            Messages reply = withTokenCount(all.subList(answered, end));
            int output = outputTokens(record, reply);
            int repeatedTokens = 0;
            if (turns.isEmpty()) {
                repeatedTokens = Math.max(repeatedTokens(opening), conversationsMade > 0 ? system.tokens() : 0);
            }
            turns.add(turn(withTokenCount(all.subList(at, answered)), output, reply, repeatedTokens));
            at = end;
        }
        Json.Fields fields = Json.copyOf(record.extraBody());
        fields.keySet()
                .removeIf(name -> record.isBody()
                        && !RequestBodies.SETTINGS.contains(name)
                        && !RequestBodies.MORE_SETTINGS.contains(name));
        return new Conversation(opening, turns, fields, context.tokenizer().isPresent());
    }

    private int outputTokens(Request record, Messages recordedReply) {
        if (spec.source() instanceof FilePrompts file && file.outputTokens() > 0) {
            return file.outputTokens();
        }
        if (recordedReply.tokens() > 0) {
            return recordedReply.tokens();
        }
        return record.maxOutputTokens() > 0 ? record.maxOutputTokens() : DEFAULT_OUTPUT_TOKENS;
    }

    private static List<Json.Fields> messagesOf(Request request) {
        if (request.extraBody().get("messages") instanceof List<?> messages) {
            return messages.stream().map(Json::copyOf).toList();
        }
        if (request.isBody() && RequestBodies.isForResponses(request.extraBody())) {
            return messagesOfResponsesBody(request.extraBody());
        }
        Object text = request.isBody()
                ? request.extraBody().get("prompt")
                : request.text().orElse(null);
        List<Message> messages = request.messages()
                .or(() -> text instanceof String prompt ? Optional.of(List.of(Message.user(prompt))) : Optional.empty())
                .orElseThrow(() -> new WorkloadException("A conversation cannot take a prompt of token ids; use text"));
        return messages.stream()
                .map(message -> Conversation.message(message.role(), message.text()))
                .toList();
    }

    private static List<Json.Fields> messagesOfResponsesBody(Map<String, @Nullable Object> body) {
        List<Json.Fields> messages = new ArrayList<>();
        if (body.get("instructions") instanceof String instructions) {
            messages.add(Conversation.message("system", instructions));
        }
        if (body.get("input") instanceof String text) {
            messages.add(Conversation.message("user", text));
        }
        for (Object item : Json.listAt(body, "input")) {
            boolean isText = Json.listAt(item, "content").stream().allMatch(part -> Json.at(part, "text") != null);
            if (!(Json.at(item, "role") instanceof String role) || !isText) {
                throw new WorkloadException(
                        "A request for the Responses API holds an item that is no message of text, so it cannot be divided into turns; send the requests whole");
            }
            messages.add(Conversation.message(role, Conversation.textOf(Json.copyOf(item))));
        }
        return messages;
    }

    private static int skipRoles(List<Json.Fields> messages, int from, String role) {
        int end = from;
        while (end < messages.size()
                && String.valueOf(messages.get(end).get("role")).matches(role)) {
            end++;
        }
        return end;
    }

    private Turn turn(Messages said, int defaultOutput, Messages recorded, int repeatedTokens) {
        int output = spec.own()
                .find(TURN_OUTPUT_LENGTH)
                .map(tokens -> tokens.drawCount(random, DatasetSettings.MAX_TURN_TOKENS))
                .orElse(defaultOutput);
        long thinkNanos = Math.round(
                1e6 * Math.min(MAX_THINK_MILLIS, spec.get(THINK_MILLIS).draw(random)));
        Messages reply = Messages.NONE;
        if (spec.usesRecordedReplies()) {
            reply = recorded.tokens() == 0 ? randomMessage("assistant", symbols(textRandom, output)) : recorded;
        }
        return new Turn(said, output, reply, thinkNanos, repeatedTokens);
    }

    /** Remembers the opening, and returns its length if an earlier conversation had the same opening, or else 0. */
    private int repeatedTokens(Messages opening) {
        int hash = opening.list().hashCode();
        boolean seen =
                seenOpenings.size() < MAX_OPENINGS_REMEMBERED ? !seenOpenings.add(hash) : seenOpenings.contains(hash);
        return seen ? opening.tokens() : 0;
    }

    private Messages said(Request request) {
        List<Json.Fields> messages = messagesOf(request);
        return request.inputTokens().isPresent()
                ? new Messages(messages, request.inputTokens().getAsInt())
                : withTokenCount(messages);
    }

    private Messages withTokenCount(List<Json.Fields> messages) {
        int tokens = messages.stream()
                .mapToInt(message -> lengths.withoutSpecial(Conversation.textOf(message)))
                .sum();
        return new Messages(List.copyOf(messages), tokens);
    }

    private Messages randomMessage(String role, int[] symbols) {
        String text = writer().write(symbols, 1).text().orElseThrow();
        return new Messages(List.of(Conversation.message(role, text)), symbols.length);
    }

    private int[] symbols(UniformRandomProvider from, int count) {
        int[] symbols = new int[count];
        int vocabulary = writer().symbols();
        Arrays.setAll(symbols, i -> from.nextInt(vocabulary));
        return symbols;
    }

    /**
     * Makes the writer on first use, because finding one-token words is slow and a file's conversations seldom need
     * them.
     */
    private PromptWriter writer() {
        if (writer == null) {
            writer = RandomPrompts.textWriter(context);
        }
        return writer;
    }
}

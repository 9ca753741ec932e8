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

/** Makes a run's conversations, from whole records or by stringing single requests together. */
public final class ConversationFactory {
    /** For a recorded turn that has no reply, and no limit of its own. */
    public static final int DEFAULT_OUTPUT_TOKENS = 256;

    private static final int MAX_OPENINGS_REMEMBERED = 100_000;
    private static final double MAX_THINK_MILLIS = 1e10;

    private final ConversationSpec spec;
    private final Dataset.Context context;
    private final UniformRandomProvider random;
    private final Iterator<Request> requests;
    private final RecordLengths lengths;
    private final SkippedRecords leftOut = new SkippedRecords();
    private final Set<Integer> openings = new HashSet<>();
    private final Messages system;
    private @Nullable PromptWriter writer;
    private long made;

    private ConversationFactory(ConversationSpec spec, Dataset.Context context) {
        this.spec = spec;
        this.context = context;
        this.random = Seeds.generator(Seeds.derive(context.seed(), "turns"));
        this.requests = spec.source() instanceof RandomPrompts prompts
                ? prompts.requests(writer(), context.seed())
                : spec.source().requests(context);
        this.lengths = new RecordLengths(context.tokenizer().orElse(null));
        this.system = spec.get(SYSTEM_TOKENS) == 0
                ? Messages.NONE
                : words("system", symbols(random, spec.get(SYSTEM_TOKENS)));
        context.note(
                () -> leftOut.parts().map(part -> "Left out: " + part + ".").collect(Collectors.joining(" ")));
    }

    public static Iterator<Conversation> of(ConversationSpec spec, Dataset.Context context) {
        ConversationFactory maker = new ConversationFactory(spec, context);
        return Stream.generate(maker::next)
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
                    : strungFrom(first);
            if (next.turns().size() >= spec.get(MIN_TURNS)) {
                made++;
                return Optional.of(next);
            }
            leftOut.add(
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

    private Conversation strungFrom(Request first) {
        int usual = spec.source().file().isPresent() ? 1 : ConversationSpec.DEFAULT_TURNS;
        int count = draw(TURNS, DatasetSettings.MAX_TURNS).orElse(usual);
        List<Turn> turns = new ArrayList<>();
        if (spec.source() instanceof RandomPrompts prompts) {
            addRandomTurns(prompts, first, count, turns);
        } else {
            turns.add(turn(said(first), first.maxOutputTokens(), Messages.NONE, repeated(system)));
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

    /** Empty if the setting was not given. */
    private Optional<Integer> draw(Setting<DistributionSpec> setting, int limit) {
        return spec.own().find(setting).map(spread -> spread.drawCount(random, limit));
    }

    private void addRandomTurns(RandomPrompts prompts, Request first, int count, List<Turn> turns) {

        long ownSeed = random.nextLong();
        int opening = repeated(system);
        for (int turn = 0; turn < count; turn++) {
            Optional<Integer> later =
                    turn == 0 ? Optional.empty() : draw(LATER_INPUT_LENGTH, DatasetSettings.MAX_TURN_TOKENS);
            int input = later.orElseGet(() -> prompts.drawInput(random));
            int output = turn == 0 ? first.maxOutputTokens() : prompts.drawOutput(random);
            if (!spec.sendsHistory()) {
                int byAll = (int) (input * spec.get(SHARED_BY_ALL));
                int own = (int) (input * spec.get(SHARED_BY_CONVERSATION));
                int[] symbols = symbols(random, input);
                System.arraycopy(symbols(Seeds.generator(context.seed()), byAll), 0, symbols, 0, byAll);
                System.arraycopy(symbols(Seeds.generator(ownSeed), own), 0, symbols, byAll, own);
                int repeated = turn > 0 ? system.tokens() + byAll + own : made > 0 ? opening + byAll : 0;
                turns.add(turn(words("user", symbols), output, Messages.NONE, repeated));
            } else if (turn == 0) {
                int prefix = made >= prompts.settings().get(PREFIXES)
                        ? prompts.settings().get(PREFIX_TOKENS)
                        : 0;
                turns.add(turn(said(first), output, Messages.NONE, opening + prefix));
            } else {
                turns.add(turn(words("user", symbols(random, input)), output, Messages.NONE, 0));
            }
        }
    }

    /** A turn is what stands between two of the assistant's. Whatever precedes the user's first words is the opening. */
    private Conversation split(Request record) {
        List<Json.Fields> all = messagesOf(record);
        int most = draw(TURNS, DatasetSettings.MAX_TURNS).orElse(DatasetSettings.MAX_TURNS);
        int at = endOfRun(all, 0, "(?!user$).*");
        Messages own = measured(all.subList(0, at));
        Messages opening = new Messages(Copies.joined(system.list(), own.list()), system.tokens() + own.tokens());
        int given = spec.source() instanceof FilePrompts file ? file.outputTokens() : 0;
        List<Turn> turns = new ArrayList<>();
        while (at < all.size() && turns.size() < most) {
            int answered = endOfRun(all, at, "(?!assistant$).*");
            int end = endOfRun(all, answered, "assistant");
            Messages reply = measured(all.subList(answered, end));
            int unanswered = record.maxOutputTokens() > 0 ? record.maxOutputTokens() : DEFAULT_OUTPUT_TOKENS;
            int output = given > 0 ? given : reply.tokens() > 0 ? reply.tokens() : unanswered;
            int repeated = !turns.isEmpty() ? 0 : Math.max(repeated(opening), made > 0 ? system.tokens() : 0);
            turns.add(turn(measured(all.subList(at, answered)), output, reply, repeated));
            at = end;
        }
        Json.Fields fields = Json.copyOf(record.extraBody());
        fields.keySet()
                .removeIf(name -> record.isBody()
                        && !RequestBodies.SETTINGS.contains(name)
                        && !RequestBodies.MORE_SETTINGS.contains(name));
        return new Conversation(opening, turns, fields, context.tokenizer().isPresent());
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

    private static int endOfRun(List<Json.Fields> messages, int from, String role) {
        int end = from;
        while (end < messages.size()
                && String.valueOf(messages.get(end).get("role")).matches(role)) {
            end++;
        }
        return end;
    }

    private Turn turn(Messages said, int usualOutput, Messages recorded, int repeatedTokens) {
        int output = spec.own()
                .find(TURN_OUTPUT_LENGTH)
                .map(tokens -> tokens.drawCount(random, DatasetSettings.MAX_TURN_TOKENS))
                .orElse(usualOutput);
        long thinkNanos = Math.round(
                1e6 * Math.min(MAX_THINK_MILLIS, spec.get(THINK_MILLIS).draw(random)));
        Messages reply = !spec.usesRecordedReplies()
                ? Messages.NONE
                : recorded.tokens() == 0 ? words("assistant", symbols(random, output)) : recorded;
        return new Turn(said, output, reply, thinkNanos, repeatedTokens);
    }

    /** All of an opening's tokens, if an earlier conversation had the same. */
    private int repeated(Messages opening) {
        int hash = opening.list().hashCode();
        boolean seen = openings.size() < MAX_OPENINGS_REMEMBERED ? !openings.add(hash) : openings.contains(hash);
        return seen ? opening.tokens() : 0;
    }

    private Messages said(Request request) {
        List<Json.Fields> messages = messagesOf(request);
        return request.inputTokens().isPresent()
                ? new Messages(messages, request.inputTokens().getAsInt())
                : measured(messages);
    }

    private Messages measured(List<Json.Fields> messages) {
        int tokens = messages.stream()
                .mapToInt(message -> lengths.withoutSpecial(Conversation.textOf(message)))
                .sum();
        return new Messages(List.copyOf(messages), tokens);
    }

    private Messages words(String role, int[] symbols) {
        String text = writer().write(symbols, 1).text().orElseThrow();
        return new Messages(List.of(Conversation.message(role, text)), symbols.length);
    }

    private int[] symbols(UniformRandomProvider from, int count) {
        int[] symbols = new int[count];
        int vocabulary = writer().symbols();
        Arrays.setAll(symbols, i -> from.nextInt(vocabulary));
        return symbols;
    }

    /** Finding the words takes a while, and a file's conversations seldom need them. */
    private PromptWriter writer() {
        writer = writer == null ? RandomPrompts.textWriter(context) : writer;
        return writer;
    }
}

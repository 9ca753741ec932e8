package dev.streamgauge.internal.supply;

import static dev.streamgauge.internal.plan.DatasetSettings.OVERFLOW;
import static dev.streamgauge.internal.plan.DatasetSettings.TOOL_RESULT;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.Conversation;
import dev.streamgauge.internal.dataset.ConversationSpec;
import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.protocol.AssistantReply;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.Finding;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link SessionTemplate} of a multi-turn conversation. It encodes in advance everything that is known before the
 * replies arrive, and builds each later turn from the history so far. It schedules each turn after its think time, and
 * answers the model's tool calls with scripted results. When a turn would not fit the context, it applies the overflow
 * policy, which may drop the oldest history or stop the conversation.
 */
public final class ChatScript implements SessionTemplate {
    /**
     * This margin covers the tokens that a chat template puts around a turn, and those that a reply gains when it is
     * tokenized again.
     */
    private static final int SPARE_TOKENS = 32;

    private static final int BYTES_PER_PIECE = 32;
    private static final byte[] COMMA = {','};
    private static final byte[] DEFAULT_TOOL_RESULT = ChatMessage.json("ok");

    private final Rules rules;
    private final RequestEncoder encoder;
    private final List<ChatMessage> opening;
    private final int openingTokens;
    private final boolean isMeasured;
    private final List<Turn> turns;

    /** Holds the settings that all of a run's conversations share, and counts what the overflow policy did to them. */
    public static final class Rules {
        private final boolean sendsHistory;
        private final boolean usesRecordedReplies;
        private final String overflow;
        private final Protocol api;
        private final BodyTemplate aroundReply;
        private final int contextTokens;
        private final byte @Nullable [] toolResult;
        private final AtomicInteger stopped = new AtomicInteger();
        private final AtomicInteger shortened = new AtomicInteger();

        public Rules(ConversationSpec spec, Protocol api, int contextTokens) {

            this.api = api;
            this.aroundReply = ChatMessage.aroundReply(api);
            this.contextTokens = contextTokens;
            this.toolResult =
                    spec.own().find(TOOL_RESULT).map(ChatMessage::json).orElse(null);
            this.sendsHistory = spec.sendsHistory();
            this.usesRecordedReplies = spec.usesRecordedReplies();
            this.overflow = spec.get(OVERFLOW);
        }

        Optional<Finding> finding() {
            List<String> actions = new ArrayList<>();
            if (stopped.get() > 0) {
                actions.add(Text.count(stopped.get(), "conversation") + " stopped early");
            }
            if (shortened.get() > 0) {
                actions.add(Text.count(shortened.get(), "turn") + " went without the oldest history");
            }
            if (actions.isEmpty()) {
                return Optional.empty();
            }
            return Optional.of(Finding.note(
                    Finding.Kind.DATASET,
                    "To fit the context of " + Text.count(contextTokens, "token") + ", "
                            + String.join(", and ", actions) + "."));
        }
    }

    private record Turn(
            List<ChatMessage> input,
            int inputTokens,
            RequestEncoder.Frame frame,
            List<ChatMessage> recorded,
            int recordedTokens,
            long thinkNanos,
            int repeatedTokens) {}

    /** A turn that is over, with the messages that were sent and the reply. */
    private record CompletedTurn(List<ChatMessage> messages, int tokens) {}

    public ChatScript(Conversation planned, Rules rules, RequestEncoder encoder) {
        this.rules = rules;
        this.encoder = encoder;
        boolean opensInHistory = rules.api.takesSystemMessages();
        List<Json.Fields> inEachFrame =
                opensInHistory ? List.of() : planned.opening().list();
        this.opening = opensInHistory ? encoded(planned.opening()) : List.of();
        this.openingTokens = planned.opening().tokens();
        this.isMeasured = planned.isMeasured();
        this.turns = planned.turns().stream()
                .map(turn -> new Turn(
                        encoded(turn.said()),
                        turn.said().tokens(),
                        encoder.aroundMessages(turn.outputTokens(), inEachFrame, planned.fields()),
                        encoded(turn.recordedReply()),
                        turn.recordedReply().tokens(),
                        turn.thinkNanos(),
                        turn.repeatedTokens()))
                .toList();
    }

    /**
     * Encodes messages. A live reply may call no tool, and a server refuses a tool result that answers no call. So a
     * recorded tool result is sent as a user message, unless the replies are recorded too.
     */
    private List<ChatMessage> encoded(Conversation.Messages messages) {
        return messages.list().stream()
                .map(message -> ChatMessage.of(
                        rules.api,
                        "tool".equals(message.get("role")) && !rules.usesRecordedReplies
                                ? Json.object().with("role", "user").with("content", message.get("content"))
                                : message))
                .toList();
    }

    @Override
    public long bytesHeld() {
        return Stream.concat(
                                opening.stream(),
                                turns.stream()
                                        .flatMap(
                                                turn -> Stream.concat(turn.input().stream(), turn.recorded().stream())))
                        .mapToLong(message -> Exchange.lengthOf(message.pieces()) + 6L * BYTES_PER_PIECE)
                        .sum()
                + turns.stream()
                        .mapToLong(turn -> turn.frame().template().length() + 4L * BYTES_PER_PIECE)
                        .sum();
    }

    @Override
    public List<Draft> drafts() {
        return turns.stream()
                .map(turn -> new Draft(List.of(), turn.frame().maxOutputTokens()))
                .toList();
    }

    @Override
    public void plan(RequestRow first) {
        Turn turn = turns.get(0);
        first.turn = 1;
        first.adapter = encoder.adapter;
        first.turns = turns.size();
        first.plannedInputTokens = isMeasured ? openingTokens + turn.inputTokens() : RequestRow.ABSENT;
        first.maxOutputTokens = turn.frame().maxOutputTokens();
        first.choices = turn.frame().choices();
        first.reusableTokens = turn.repeatedTokens();
    }

    @Override
    public ActiveSession begin(RequestRow first, long runSeed) {
        return new ActiveChat(first, encoder.sessionHeader(runSeed, first.index));
    }

    private final class ActiveChat implements ActiveSession {
        private final RequestRow firstRow;
        private final Map<String, String> header;
        private final Deque<CompletedTurn> history = new ArrayDeque<>();
        private List<ChatMessage> input = turns.get(0).input();
        private @Nullable AssistantReply answer;

        /** The length of the prompt in flight, which is used if the server reports no usage. */
        private int promptTokens = openingTokens + turns.get(0).inputTokens();

        ActiveChat(RequestRow firstRow, Map<String, String> header) {
            this.firstRow = firstRow;
            this.header = header;
        }

        @Override
        public Exchange first() {
            return exchange(firstRow);
        }

        @Override
        public List<Exchange> after(RequestRow ended) {
            if (ended.turn == turns.size()) {
                return List.of();
            }
            Turn next = turns.get(ended.turn);
            RequestRow row = ended.following(ended.turn + 1, ended.endNanos + next.thinkNanos());
            row.maxOutputTokens = next.frame().maxOutputTokens();
            if (rules.sendsHistory) {
                addToHistory(ended, row);
            } else {
                input = next.input();
                promptTokens = openingTokens + next.inputTokens();
                row.reusableTokens = next.repeatedTokens();
            }
            if (!makeFit(row)) {
                rules.stopped.incrementAndGet();
                return List.of();
            }
            row.plannedInputTokens =
                    isMeasured || ended.reportedInputTokens != RequestRow.ABSENT ? promptTokens : RequestRow.ABSENT;
            return List.of(exchange(row));
        }

        private void addToHistory(RequestRow ended, RequestRow row) {
            Turn last = turns.get(ended.turn - 1);
            Turn next = turns.get(ended.turn);
            AssistantReply live = answer;
            List<Json.Fields> calls = live == null ? List.of() : live.toolCalls(ended.turn);
            List<ChatMessage> reply;
            if (live == null) {
                reply = last.recorded();
            } else if (calls.isEmpty()) {
                reply = List.of(ChatMessage.reply(rules.aroundReply, live.escapedText()));
            } else {
                reply = List.of(ChatMessage.reply(rules.api, live.escapedText(), calls));
            }
            int replyTokens = live == null ? last.recordedTokens() : tokensOf(live, ended, !calls.isEmpty());
            int before = ended.reportedInputTokens == RequestRow.ABSENT ? promptTokens : ended.reportedInputTokens;
            history.add(new CompletedTurn(Copies.joined(input, reply), last.inputTokens() + replyTokens));
            input = calls.isEmpty() ? next.input() : toolResults(calls, next.input());
            promptTokens = (int) Math.min(Integer.MAX_VALUE, (long) before + replyTokens + next.inputTokens());
            // The server cached the reply as it generated it, which helps only if the same tokens are sent back.
            row.reusableTokens =
                    live == null || ended.reasoned || ended.hiddenReasoningTokens > 0 ? before : before + replyTokens;
        }

        /**
         * Estimates the tokens of an answer. The usage also counts reasoning and every choice, and no answer has more
         * tokens than bytes.
         */
        private static int tokensOf(AssistantReply answer, RequestRow reply, boolean callsTools) {
            int tokens = (reply.outputTokens - reply.hiddenReasoningTokens) / reply.choices;
            boolean countsMore = reply.reasoned || reply.passedOver != null;
            return countsMore && !callsTools ? Math.min(tokens, answer.escapedText().length) : tokens;
        }

        private List<ChatMessage> toolResults(List<Json.Fields> calls, List<ChatMessage> replaced) {
            List<ChatMessage> toolResults = new ArrayList<>();
            for (int i = 0; i < calls.size(); i++) {
                byte[] own = i < replaced.size() ? replaced.get(i).text() : DEFAULT_TOOL_RESULT;
                toolResults.add(ChatMessage.toolResult(
                        rules.api, calls.get(i).get("id"), Objects.requireNonNullElse(rules.toolResult, own)));
            }
            return toolResults;
        }

        /** Applies the overflow policy, and returns whether the turn is to be sent. */
        private boolean makeFit(RequestRow row) {
            long maxPromptTokens = (long) rules.contextTokens - row.maxOutputTokens - SPARE_TOKENS;
            if (rules.overflow.equals("fail") || promptTokens <= maxPromptTokens) {
                return true;
            }
            if (rules.overflow.equals("stop")) {
                return false;
            }
            // A tool's result must be dropped together with the call that it answers.
            while (!history.isEmpty()
                    && (promptTokens > maxPromptTokens
                            || history.element().messages().get(0).isFromTool())) {
                promptTokens -= history.remove().tokens();
            }
            row.reusableTokens = openingTokens;
            boolean fits = promptTokens <= maxPromptTokens
                    && !(history.isEmpty() && input.get(0).isFromTool());
            if (fits) {
                rules.shortened.incrementAndGet();
            }
            return fits;
        }

        private Exchange exchange(RequestRow row) {
            RequestEncoder.Frame frame = turns.get(row.turn - 1).frame();
            List<byte[]> wire = new ArrayList<>(8 * history.size() + 16);
            wire.add(frame.template().before());
            add(opening, wire);
            history.forEach(completed -> add(completed.messages(), wire));
            add(input, wire);
            wire.set(wire.size() - 1, frame.template().after());
            boolean keepsReply = row.turn < turns.size() && !rules.usesRecordedReplies && rules.sendsHistory;
            answer = keepsReply ? new AssistantReply() : null;
            return new Exchange(rules.api.route(), header, wire, row, answer);
        }

        private static void add(List<ChatMessage> messages, List<byte[]> wire) {
            for (ChatMessage message : messages) {
                wire.addAll(message.pieces());
                wire.add(COMMA);
            }
        }
    }
}

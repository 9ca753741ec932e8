package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.dataset.Conversation;
import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.protocol.CustomProtocol;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The {@link SessionTemplate} of a conversation with a custom API. The service keeps the history, so each turn sends only its own
 * text, and the first turn also sends any system message.
 */
final class ServiceChat implements SessionTemplate {
    private final List<Draft> drafts = new ArrayList<>();
    private final int[] inputTokens;
    private final long[] thinkNanos;

    ServiceChat(Conversation planned) {
        this.inputTokens = new int[planned.turns().size()];
        this.thinkNanos = planned.turns().stream()
                .mapToLong(Conversation.Turn::thinkNanos)
                .toArray();
        for (Conversation.Turn turn : planned.turns()) {
            boolean isFirst = drafts.isEmpty();
            List<Json.Fields> said = isFirst
                    ? Copies.joined(planned.opening().list(), turn.said().list())
                    : turn.said().list();
            inputTokens[drafts.size()] = planned.isMeasured()
                    ? turn.said().tokens() + (isFirst ? planned.opening().tokens() : 0)
                    : RequestRow.ABSENT;
            drafts.add(new Draft(List.of(ChatMessage.json(CustomProtocol.textOf(said))), turn.outputTokens()));
        }
    }

    @Override
    public long bytesHeld() {
        return drafts.stream()
                .mapToLong(draft -> Exchange.lengthOf(draft.body()))
                .sum();
    }

    @Override
    public List<Draft> drafts() {
        return drafts;
    }

    @Override
    public void plan(RequestRow first) {
        first.turn = 1;
        first.turns = drafts.size();
        planTurn(first);
    }

    private void planTurn(RequestRow row) {
        row.plannedInputTokens = inputTokens[row.turn - 1];
        row.maxOutputTokens = drafts.get(row.turn - 1).maxOutputTokens();
    }

    @Override
    public ActiveSession begin(RequestRow first, long runSeed) {
        return new ActiveSession() {
            @Override
            public Exchange first() {
                return exchange(first);
            }

            @Override
            public List<Exchange> after(RequestRow ended) {
                if (ended.turn == drafts.size()) {
                    return List.of();
                }
                RequestRow next = ended.following(ended.turn + 1, ended.endNanos + thinkNanos[ended.turn]);
                planTurn(next);
                return List.of(exchange(next));
            }
        };
    }

    private Exchange exchange(RequestRow row) {
        return new Exchange("", Map.of(), drafts.get(row.turn - 1).body(), row, null);
    }
}

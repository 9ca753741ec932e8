package dev.streamgauge.internal.trace;

import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads TraceLab's agent traces. Each line is one round of a session, and says how much of its prompt was cached in
 * place of giving hash ids. This class groups the rounds into sessions, times them from their events, and makes up
 * prompt blocks that repeat the cached prefixes.
 */
final class TraceLabSessions implements AgentSession.Source {
    private static final Set<String> INPUT_EVENTS = Set.of("user_message", "tool_result");

    private final Iterator<List<Round>> sessions;
    private final long earliestStart;
    private long inputTokens;
    private long cachedTokens;

    private record Round(
            long index, long sentNanos, long endNanos, int inputTokens, int cachedTokens, int outputTokens) {}

    /** A session's rounds may lie anywhere in the file, so a few numbers of every round are held in memory. */
    TraceLabSessions(Path file) throws IOException {
        Map<String, List<Round>> bySession = new LinkedHashMap<>();
        try (JsonRecords records = new JsonRecords(file, "hash_ids")) {
            for (JsonFields record = records.next(); record != null; record = records.next()) {
                Round round = round(record, records);
                bySession
                        .computeIfAbsent(record.text("session_id"), id -> new ArrayList<>())
                        .add(round);
                inputTokens += round.inputTokens();
                cachedTokens += round.cachedTokens();
            }
        }
        bySession.values().forEach(rounds -> rounds.sort(Comparator.comparingLong(Round::index)));
        this.earliestStart = bySession.values().stream()
                .flatMapToLong(rounds -> startOf(rounds).stream())
                .min()
                .orElse(AgentSession.NO_CLOCK);
        this.sessions = bySession.values().stream()
                .sorted(Comparator.comparingLong(rounds -> startOf(rounds).orElse(earliestStart)))
                .iterator();
    }

    /** Returns when a session began, or empty if none of its events has a time. */
    private static OptionalLong startOf(List<Round> rounds) {
        return rounds.stream()
                .mapToLong(Round::sentNanos)
                .filter(nanos -> nanos >= 0)
                .findFirst();
    }

    /** A round is sent once its last input is there, and ends with its last event. */
    private static Round round(JsonFields record, JsonRecords records) throws IOException {
        LongSummaryStatistics inputs = new LongSummaryStatistics();
        LongSummaryStatistics outputs = new LongSummaryStatistics();
        for (JsonFields event : record.objects("timing_events")) {
            if (event.has("timestamp")) {
                (INPUT_EVENTS.contains(event.text("event_type")) ? inputs : outputs)
                        .accept(records.nanos(event, "timestamp", 1_000_000_000));
            }
        }
        long sent = -1;
        if (inputs.getCount() > 0) {
            sent = inputs.getMax();
        } else if (outputs.getCount() > 0) {
            sent = outputs.getMin();
        }
        return new Round(
                record.whole("round_index", 0, Integer.MAX_VALUE),
                sent,
                Math.max(sent, outputs.getMax()),
                JsonRecords.tokens(record, "input_tokens_total"),
                JsonRecords.tokens(record, "prefix_tokens"),
                JsonRecords.tokens(record, "output_tokens"));
    }

    String name() {
        return "TraceLab, which recorded a hit rate of "
                + Text.decimals(100.0 * cachedTokens / Math.max(1, inputTokens), 2)
                + "% (a replay cannot reuse replies, or what was cached before a session began)";
    }

    @Override
    public @Nullable AgentSession next() {
        if (!sessions.hasNext()) {
            return null;
        }
        List<Round> rounds = sessions.next();
        List<TraceRow> rows = new ArrayList<>();
        TraceRow.Blocks blocks = TraceRow.Blocks.NONE;
        long start = startOf(rounds).orElse(earliestStart);
        long sent = start;
        for (Round round : rounds) {
            sent = Math.max(sent, round.sentNanos());
            blocks = blocksOf(blocks, round, rows.size());
            rows.add(new TraceRow(
                    sent,
                    Math.max(0, round.endNanos() - sent),
                    round.inputTokens(),
                    round.outputTokens(),
                    0,
                    0,
                    blocks));
        }
        return new AgentSession(List.of(new AgentSession.Chain(rows, true)), false, start);
    }

    /**
     * Returns a round's blocks. They are the cached start of the previous prompt, whose last block may be cut short,
     * and then one new block.
     */
    private static TraceRow.Blocks blocksOf(TraceRow.Blocks before, Round round, long id) {
        long[] ids = Arrays.copyOf(before.ids(), before.ids().length + 1);
        int[] sizes = new int[ids.length];
        int wanted = Math.min(round.cachedTokens(), round.inputTokens());
        int kept = 0;
        int tokens = 0;
        for (; kept < before.ids().length && tokens < wanted; kept++) {
            sizes[kept] = Math.min(before.sizeOf(kept), wanted - tokens);
            tokens += sizes[kept];
        }
        ids[kept] = id;
        sizes[kept] = round.inputTokens() - tokens;
        int blocks = sizes[kept] > 0 ? kept + 1 : kept;
        return new TraceRow.Blocks(Arrays.copyOf(ids, blocks), Arrays.copyOf(sizes, blocks));
    }

    @Override
    public void close() {}
}

package dev.streamgauge.internal.trace;

import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads AIPerf's form of a Mooncake trace, in which the rows that share a {@code session_id} are the turns of a
 * conversation. A later turn's row gives only what it adds to the history, and says when it is due by a time or by a
 * {@code delay} after the reply before it. This class rebuilds each turn's whole prompt as blocks, unless the hash ids
 * show that the rows are whole prompts already.
 */
final class MooncakeSessions implements AgentSession.Source {

    static final String SESSION_KEY = "session_id";
    static final String DELAY_KEY = "delay";

    private final int blockTokens;
    private final Iterator<Session> sessions;
    private final long earliestStart;
    private boolean hasWholePrompts;

    /** Blocks that no hash id covers get ids that count down from here, far from the trace's own ids. */
    private long nextSyntheticId = Long.MIN_VALUE / 2;

    /** A time or a delay that the row does not give is -1. */
    @SuppressWarnings("ArrayRecordComponent") // Nothing compares two.
    private record Turn(long nanos, long delayNanos, int inputTokens, int outputTokens, long[] ids) {}

    private record Session(long startNanos, List<Turn> turns) {}

    /** A session's rows may lie anywhere in the file, so all rows are held in memory. */
    MooncakeSessions(Path file, JsonLayout layout, int blockTokens, long unitNanos) throws IOException {
        this.blockTokens = blockTokens;
        Map<String, Session> byId = new HashMap<>();
        List<Session> all = new ArrayList<>();
        long previousStart = 0;
        try (JsonRecords records = new JsonRecords(file, layout.idsKey())) {
            for (JsonFields record = records.next(); record != null; record = records.next()) {
                Turn turn = new Turn(
                        record.has(layout.timeKey()) ? records.nanos(record, layout.timeKey(), unitNanos) : -1,
                        record.has(DELAY_KEY) ? records.nanos(record, DELAY_KEY, unitNanos) : -1,
                        JsonRecords.tokens(record, layout.inputKey()),
                        JsonRecords.tokens(record, layout.outputKey()),
                        records.ids(record));
                String id = Objects.toString(record.value(SESSION_KEY), "").isBlank()
                        ? null
                        : String.valueOf(record.value(SESSION_KEY));
                Session session = id == null ? null : byId.get(id);
                if (session != null
                        && turn.nanos() >= 0
                        && turn.nanos()
                                < session.turns()
                                        .get(session.turns().size() - 1)
                                        .nanos()) {
                    throw record.wrong(
                            layout.timeKey(),
                            "a time no earlier than that of its session's row before it, since rows are turns in their order");
                }
                if (session == null) {
                    // A row of no session has no reply to wait for, so its delay counts from the row before it.
                    long origin = id == null ? previousStart : 0;
                    session = new Session(
                            turn.nanos() < 0 && turn.delayNanos() >= 0 ? origin + turn.delayNanos() : turn.nanos(),
                            new ArrayList<>());
                    previousStart = Math.max(0, session.startNanos());
                    all.add(session);
                }
                if (id != null) {
                    byId.put(id, session);
                }
                hasWholePrompts |= !session.turns().isEmpty()
                        && repeatsHistory(session.turns().get(session.turns().size() - 1), turn);
                session.turns().add(turn);
            }
        }
        boolean hasTimes =
                all.stream().anyMatch(session -> session.turns().get(0).nanos() >= 0);
        long earliest = all.stream()
                .mapToLong(Session::startNanos)
                .filter(nanos -> nanos >= 0)
                .min()
                .orElse(AgentSession.NO_CLOCK);
        // Delays alone count from zero, where the sessions that have none start.
        this.earliestStart = hasTimes ? earliest : Math.min(0, earliest);
        all.sort(Comparator.comparingLong(this::startOf));
        this.sessions = all.iterator();
    }

    private long startOf(Session session) {
        return session.startNanos() < 0 ? earliestStart : session.startNanos();
    }

    /** Hash ids stand for prefixes, so a turn that starts with the ids of the turn before it holds that turn already. */
    private static boolean repeatsHistory(Turn before, Turn turn) {
        int whole = Math.max(1, before.ids().length - 1);
        return before.ids().length > 0
                && turn.ids().length >= before.ids().length
                && turn.inputTokens() > before.inputTokens()
                && Arrays.equals(before.ids(), 0, whole, turn.ids(), 0, whole);
    }

    /** Returns a phrase, to follow the format's name, that says how later turns were read. */
    String describeTurns() {
        return hasWholePrompts
                ? ", in sessions whose rows are whole prompts, since their hash ids repeat the turn before"
                : ", in sessions whose later rows add to the history";
    }

    @Override
    public @Nullable AgentSession next() throws IOException {
        if (!sessions.hasNext()) {
            return null;
        }
        Session session = sessions.next();
        List<Turn> turns = session.turns();
        List<TraceRow> rows = new ArrayList<>();
        Prompt prompt = new Prompt();
        long nanos = Math.max(0, startOf(session));
        for (int i = 0; i < turns.size(); i++) {
            Turn turn = turns.get(i);
            if (i > 0) {
                nanos = turn.nanos() >= 0 ? Math.max(nanos, turn.nanos()) : nanos + Math.max(0, turn.delayNanos());
            }
            if (hasWholePrompts) {
                prompt = new Prompt();
            }
            prompt.add(turn.ids(), turn.inputTokens());
            // A delay counts from the end of the reply. A time counts from the send, as if the reply's duration were
            // unknown.
            long replyNanos = i + 1 < turns.size() && turns.get(i + 1).nanos() >= 0 ? -1 : 0;
            rows.add(new TraceRow(nanos, replyNanos, prompt.tokens, turn.outputTokens(), 0, 0, prompt.blocks()));
            prompt.add(new long[0], turn.outputTokens());
        }
        return new AgentSession(List.of(new AgentSession.Chain(rows, true)), true, startOf(session));
    }

    /** Holds a session's history so far, in which each reply is a block of its recorded length. */
    private final class Prompt {
        private final List<Long> ids = new ArrayList<>();
        private final List<Integer> sizes = new ArrayList<>();
        private int tokens;

        void add(long[] hashIds, int added) throws IOException {
            if ((long) tokens + added > TraceRow.MAX_INPUT_TOKENS) {
                throw new IOException("a session's history grows past " + Text.count(TraceRow.MAX_INPUT_TOKENS, "token")
                        + ", which is the limit");
            }
            int left = added;
            for (int i = 0; left > 0; i++) {
                boolean isHashed = i < hashIds.length;
                int size = isHashed ? Math.min(left, blockTokens) : left;
                ids.add(isHashed ? hashIds[i] : nextSyntheticId--);
                sizes.add(size);
                left -= size;
            }
            tokens += added;
        }

        TraceRow.Blocks blocks() {
            return new TraceRow.Blocks(
                    ids.stream().mapToLong(Long::longValue).toArray(),
                    sizes.stream().mapToInt(Integer::intValue).toArray());
        }
    }

    @Override
    public void close() {}
}

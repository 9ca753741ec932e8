package dev.streamgauge.internal.trace;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.SkippedRecords;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a trace as the items of a replay: sorted by time, limited to the selected window and scaled to the replay's
 * speed. It skips and counts the rows that have no input or output or are too long for the context, and works out how
 * many tokens of each request a prefix cache could reuse. It reads the file on demand, and only one thread at a time
 * may use it.
 */
public final class ReplayItems implements AutoCloseable {

    private final TraceFile file;
    private final TraceSelection selection;
    private final int contextTokens;
    private final TraceIndex index;
    private final SkippedRecords skipped = new SkippedRecords();
    private final SeenBlocks seen;
    private final @Nullable TraceRowReader rows;
    private final AgentSession.@Nullable Source sessions;
    private long fromNanos;
    private long toNanos;
    private long previousNanos = -1;
    private long elapsedNanos;
    private long sessionsRead;

    /** These two count the tokens of the rows read so far. The thread that assembles the result reads them too. */
    private final LongAdder tokens = new LongAdder();

    private final LongAdder tokensTooLong = new LongAdder();

    ReplayItems(TraceFile file, TraceSelection selection, int contextTokens) {
        this.file = file;
        this.selection = selection;
        this.contextTokens = contextTokens;
        try {
            this.index = TraceIndex.of(file);
            TraceFormat format = index.format();
            this.seen = new SeenBlocks(format.idsStandForPrefixes());
            if (!index.hasClock() && selection.hasWindow()) {
                throw new IOException(
                        "its sessions have no common clock, so no window can be chosen; use a count or a duration");
            }
            chooseWindow();
            this.sessions = format.sessions() == null ? null : format.sessions().get();
            TraceRowReader inFileOrder =
                    format.rows() == null ? null : format.rows().get();
            this.rows = inFileOrder == null || index.isSorted()
                    ? inFileOrder
                    : SortedRows.of(inFileOrder, row -> row.nanos() >= fromNanos && row.nanos() < toNanos);
        } catch (IOException e) {
            throw file.readFailure(e);
        }
    }

    private void chooseWindow() throws IOException {
        long traceNanos = index.lastNanos() - index.firstNanos();
        if (selection.fromNanos() > traceNanos) {
            throw new IOException("it ends after " + Text.time(traceNanos) + ", and the window starts at "
                    + Text.time(selection.fromNanos()));
        }
        fromNanos = index.firstNanos() + selection.fromNanos();
        toNanos = index.firstNanos() + Math.min(selection.toNanos(), traceNanos + 1);
        if (selection.busiestNanos() > 0) {
            fromNanos = index.arrivals().busiest(selection.busiestNanos(), fromNanos, toNanos);
            toNanos = Math.min(toNanos, fromNanos + selection.busiestNanos());
        }
    }

    public Optional<ReplayItem> next() {
        try {
            return sessions != null ? nextSession(sessions) : nextRequest(requireNonNull(rows));
        } catch (IOException e) {
            throw file.readFailure(e);
        }
    }

    private Optional<ReplayItem> nextRequest(TraceRowReader sorted) throws IOException {
        for (TraceRow row = sorted.next(); row != null && row.nanos() < toNanos; row = sorted.next()) {
            if (row.nanos() >= fromNanos && canBeSent(row)) {

                skipped.add(row.images(), "image", "(the prompts are text, of the recorded length)");
                TraceRow.Blocks blocks = row.blocks();
                ReplayItem.Step step = new ReplayItem.Step(
                        row,
                        blocks.tokensOfFirst(seen.admit(blocks.ids())),
                        blocks.tokensOfFirst(blocks.ids().length),
                        List.of(),
                        0,
                        false);
                return Optional.of(new ReplayItem(false, dueNanos(row.nanos()), 0, List.of(step)));
            }
        }
        return Optional.empty();
    }

    /** Converts a recorded start time to a due time in the replay. It must be called in the trace's order. */
    private long dueNanos(long recordedNanos) {
        elapsedNanos += previousNanos < 0 ? 0 : selection.capped(recordedNanos - previousNanos);
        previousNanos = recordedNanos;
        return selection.replayed(elapsedNanos);
    }

    private Optional<ReplayItem> nextSession(AgentSession.Source source) throws IOException {
        for (AgentSession session = source.next(); session != null; session = source.next()) {
            sessionsRead++;
            if (session.startNanos() < fromNanos || session.startNanos() >= toNanos) {
                continue;
            }
            List<ReplayItem.Step> steps =
                    session.steps(this::canBeSent, selection, session.sharesBlocks() ? seen : new SeenBlocks(true));
            if (!steps.isEmpty()) {
                long due = index.hasClock() ? dueNanos(session.startNanos()) : -1;
                return Optional.of(new ReplayItem(true, due, session.sharesBlocks() ? 0 : sessionsRead, steps));
            }
        }
        return Optional.empty();
    }

    private boolean canBeSent(TraceRow row) {
        if (row.outputTokens() == 0 || row.inputTokens() == 0) {
            skipped.add(1, "row", row.outputTokens() == 0 ? "with no output" : "with no input");
            return false;
        }
        tokens.add(row.inputTokens() + row.outputTokens());
        if (contextTokens > 0 && row.inputTokens() + row.outputTokens() > contextTokens) {
            tokensTooLong.add(row.inputTokens() + row.outputTokens());
            skipped.add(1, "row", "too long for the context of " + Text.count(contextTokens, "token"));
            return false;
        }
        return true;
    }

    /** Describes the format, such as "Mooncake, with times in milliseconds and blocks of 512 tokens". */
    public String format() {
        return index.format().description();
    }

    /** Returns a warning for each way in which the settings contradict the file. */
    public List<String> warnings() {
        return index.format().warnings();
    }

    /** Returns a sentence that says where the busiest period starts, or empty if that period was not asked for. */
    public Optional<String> busiest() {
        if (selection.busiestNanos() <= 0) {
            return Optional.empty();
        }
        return Optional.of(
                "The busiest stretch starts " + Text.time(fromNanos - index.firstNanos()) + " into the trace.");
    }

    /** False for a trace of sessions that does not say when each began. */
    public boolean hasClock() {
        return index.hasClock();
    }

    /** The share of the tokens read so far that are in rows too long for the context. */
    public double shareTooLong() {
        return tokensTooLong.sum() / (double) Math.max(1, tokens.sum());
    }

    /** Returns a sentence that lists what has been skipped so far, or empty if nothing has. */
    public Optional<String> leftOut() {
        String parts = skipped.parts().collect(Collectors.joining("; "));
        return parts.isEmpty()
                ? Optional.empty()
                : Optional.of("Left out of " + file.path().getFileName() + ": " + parts + ".");
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(rows, sessions);
    }
}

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

/** A trace in the order and at the times of a replay. It is read as it is needed, by one thread at a time. */
public final class ReplayItems implements AutoCloseable {

    private final TraceFile file;
    private final TraceSelection selection;
    private final int contextTokens;
    private final TraceIndex survey;
    private final SkippedRecords leftOut = new SkippedRecords();
    private final SeenBlocks seen;
    private final @Nullable TraceRowReader rows;
    private final AgentSession.@Nullable Source sessions;
    private long fromNanos;
    private long toNanos;
    private long previousNanos = -1;
    private long elapsedNanos;
    private long sessionsRead;

    /** Of the rows that have been read; the thread that makes a result reads them too. */
    private final LongAdder tokens = new LongAdder();

    private final LongAdder tokensTooLong = new LongAdder();

    ReplayItems(TraceFile file, TraceSelection selection, int contextTokens) {
        this.file = file;
        this.selection = selection;
        this.contextTokens = contextTokens;
        try {
            this.survey = TraceIndex.of(file);
            TraceReading reading = survey.reading();
            this.seen = new SeenBlocks(reading.idsStandForPrefixes());
            if (!survey.hasClock() && selection.hasWindow()) {
                throw new IOException(
                        "its sessions have no common clock, so no window can be chosen; use a count or a duration");
            }
            chooseWindow();
            this.sessions =
                    reading.sessions() == null ? null : reading.sessions().get();
            TraceRowReader written =
                    reading.rows() == null ? null : reading.rows().get();
            this.rows = written == null || survey.isSorted()
                    ? written
                    : SortedRows.of(written, row -> row.nanos() >= fromNanos && row.nanos() < toNanos);
        } catch (IOException e) {
            throw file.fault(e);
        }
    }

    private void chooseWindow() throws IOException {
        long span = survey.lastNanos() - survey.firstNanos();
        if (selection.fromNanos() > span) {
            throw new IOException("it ends after " + Text.time(span) + ", and the window starts at "
                    + Text.time(selection.fromNanos()));
        }
        fromNanos = survey.firstNanos() + selection.fromNanos();
        toNanos = survey.firstNanos() + Math.min(selection.toNanos(), span + 1);
        if (selection.busiestNanos() > 0) {
            fromNanos = survey.arrivals().busiest(selection.busiestNanos(), fromNanos, toNanos);
            toNanos = Math.min(toNanos, fromNanos + selection.busiestNanos());
        }
    }

    public Optional<ReplayItem> next() {
        try {
            return sessions != null ? nextSession(sessions) : nextRequest(requireNonNull(rows));
        } catch (IOException e) {
            throw file.fault(e);
        }
    }

    private Optional<ReplayItem> nextRequest(TraceRowReader sorted) throws IOException {
        for (TraceRow row = sorted.next(); row != null && row.nanos() < toNanos; row = sorted.next()) {
            if (row.nanos() >= fromNanos && canBeSent(row)) {

                leftOut.add(row.images(), "image", "(the prompts are text, of the recorded length)");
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

    /** When to start what the trace started at this time. It must be called in the trace's order. */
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
                long due = survey.hasClock() ? dueNanos(session.startNanos()) : -1;
                return Optional.of(new ReplayItem(true, due, session.sharesBlocks() ? 0 : sessionsRead, steps));
            }
        }
        return Optional.empty();
    }

    private boolean canBeSent(TraceRow row) {
        if (row.outputTokens() == 0 || row.inputTokens() == 0) {
            leftOut.add(1, "row", row.outputTokens() == 0 ? "with no output" : "with no input");
            return false;
        }
        tokens.add(row.inputTokens() + row.outputTokens());
        if (contextTokens > 0 && row.inputTokens() + row.outputTokens() > contextTokens) {
            tokensTooLong.add(row.inputTokens() + row.outputTokens());
            leftOut.add(1, "row", "too long for the context of " + Text.count(contextTokens, "token"));
            return false;
        }
        return true;
    }

    /** Such as "Mooncake, with times in milliseconds and blocks of 512 tokens". */
    public String format() {
        return survey.reading().format();
    }

    /** Where the settings contradict the file. */
    public List<String> doubts() {
        return survey.reading().doubts();
    }

    /** Which stretch was found to be the busiest; empty if none was asked for. */
    public Optional<String> busiest() {
        return Optional.of(
                        "The busiest stretch starts " + Text.time(fromNanos - survey.firstNanos()) + " into the trace.")
                .filter(words -> selection.busiestNanos() > 0);
    }

    /** False for a trace of sessions that does not say when each began. */
    public boolean hasClock() {
        return survey.hasClock();
    }

    /** The share of the tokens read so far that are in rows too long for the context. */
    public double shareTooLong() {
        return tokensTooLong.sum() / (double) Math.max(1, tokens.sum());
    }

    /** Of what has been read so far; empty if nothing was. */
    public Optional<String> leftOut() {
        String parts = leftOut.parts().collect(Collectors.joining("; "));
        return parts.isEmpty()
                ? Optional.empty()
                : Optional.of("Left out of " + file.path().getFileName() + ": " + parts + ".");
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(rows, sessions);
    }
}

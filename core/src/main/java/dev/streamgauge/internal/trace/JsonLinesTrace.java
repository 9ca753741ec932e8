package dev.streamgauge.internal.trace;

import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON-lines trace in the format of Mooncake or Bailian. Neither format states its block size or its unit of
 * time, so this class detects both from the first rows, and warns where the settings contradict the file. It hands a
 * trace whose rows are turns of sessions to {@link MooncakeSessions}.
 */
final class JsonLinesTrace {
    private static final int MAX_ROWS_SCANNED = 1_000;
    private static final int MOONCAKE_BLOCK = 512;

    /** This is Bailian's block size, which is also vLLM's default. */
    private static final int BAILIAN_BLOCK = 16;

    private static final long MILLISECOND = 1_000_000;
    private static final long SECOND = 1_000_000_000;

    /** Other tools use these keys for a session and a think time. They are ignored, with a warning. */
    private static final List<String> IGNORED_KEYS = List.of("conversation_id", "session", "delay_ms", "think_time");

    private final Path file;
    private final JsonLayout layout;
    private final int[] blockTokens;
    private final long unitNanos;

    /** Each warning says where the settings, or vLLM's defaults, contradict the file. */
    private final List<String> warnings = new ArrayList<>();

    private boolean isBailian;
    private boolean hasFractions;
    private boolean hasIds;
    private boolean hasSessions;
    private boolean namesIds;

    /**
     * Whether the first time looks like Unix seconds of this century. Read as milliseconds, it would mean that the
     * trace starts after 11 days or more.
     */
    private boolean startsAtUnixTime;

    /**
     * This field and the next bound the block sizes with which each row's ids cover its prompt, to within one block.
     */
    private long smallestBlock = 1;

    private long largestBlock = Long.MAX_VALUE;

    JsonLinesTrace(Path file, JsonLayout layout) throws IOException {
        this.file = file;
        this.layout = layout;
        scanFirstRows();
        int detectedBlock = IntStream.concat(
                        IntStream.of(isBailian || layout.asVllm() ? BAILIAN_BLOCK : MOONCAKE_BLOCK, MOONCAKE_BLOCK),
                        IntStream.iterate(1 << 16, size -> size > 0, size -> size / 2))
                .filter(this::fits)
                .findFirst()
                .orElse(fits(smallestBlock) ? (int) smallestBlock : MOONCAKE_BLOCK);
        boolean isMooncake = !startsAtUnixTime && !isBailian && hasIds && detectedBlock == MOONCAKE_BLOCK;
        long detectedUnit =
                !startsAtUnixTime && (isMooncake || hasSessions || !(isBailian || hasFractions || layout.asVllm()))
                        ? MILLISECOND
                        : SECOND;
        if (!namesIds && !layout.idsKey().equals(JsonLayout.DEFAULTS.idsKey())) {
            throw new IOException("none of its first rows has the key " + layout.idsKey()
                    + " that was given for the hash ids; name the key that they have");
        }
        this.blockTokens = new int[] {layout.blockTokens() > 0 ? layout.blockTokens() : detectedBlock};
        this.unitNanos = layout.unitNanos() > 0 ? layout.unitNanos() : detectedUnit;
        if (!fits(blockTokens[0])) {
            warnings.add("Blocks of " + blockTokens[0] + " tokens do not fit the trace's lengths and hash ids"
                    + (fits(detectedBlock) ? ", as " + detectedBlock + " would" : "")
                    + ", so its prefix reuse is not the recorded one.");
        } else if (layout.asVllm() && layout.blockTokens() == 0 && detectedBlock != BAILIAN_BLOCK) {
            warnings.add("The trace has blocks of " + detectedBlock + " tokens, and that size was used. vLLM's default"
                    + " --timed-trace-chunk-hash-size of 16 contradicts it, and would send other prompts.");
        }
        if (isMooncake && unitNanos != MILLISECOND) {
            warnings.add("The trace looks like Mooncake's, whose times are in milliseconds, but its unit was given as "
                    + Text.plain(unitNanos / 1e9) + " s.");
        } else if (isMooncake && layout.asVllm() && layout.unitNanos() == 0) {
            warnings.add("The trace looks like Mooncake's, so its times were read as milliseconds. vLLM's default"
                    + " --timed-trace-sec-multiplier of 1 contradicts it, and would send 1,000 times slower.");
        }
    }

    private void scanFirstRows() throws IOException {
        try (JsonRecords records = new JsonRecords(file, layout.idsKey())) {
            JsonFields record = records.next();
            for (int read = 0; record != null && read < MAX_ROWS_SCANNED; read++, record = records.next()) {
                isBailian |= record.names("chat_id");
                namesIds |= record.names(layout.idsKey());
                startsAtUnixTime |= read == 0
                        && record.value(layout.timeKey()) instanceof Number time
                        && time.doubleValue() >= 1e9
                        && time.doubleValue() < 2e9;
                for (String key : IGNORED_KEYS.stream().filter(record::has).toList()) {
                    String warning = "The trace's key " + key
                            + " is not read. Turns are joined by session_id, and wait for their delay.";
                    if (!warnings.contains(warning)) {
                        warnings.add(warning);
                    }
                }
                hasSessions |= isTurn(record);
                hasFractions |=
                        record.has(layout.timeKey()) && records.nanos(record, layout.timeKey(), 1_000) % 1_000 != 0;
                int input = JsonRecords.tokens(record, layout.inputKey());
                int blocks = records.ids(record).length;
                if (blocks > 0 && input > 0) {
                    hasIds = true;
                    smallestBlock = Math.max(smallestBlock, input / (blocks + 1L) + 1);
                    if (blocks > 1) {
                        largestBlock = Math.min(largestBlock, (input - 1) / (blocks - 1L));
                    }
                }
            }
        }
    }

    /** Whether the row is a turn of a session. Bailian's rows never are, because each holds a whole prompt. */
    private boolean isTurn(JsonFields record) {
        return !isBailian
                && (record.has(MooncakeSessions.SESSION_KEY)
                        || (record.has(MooncakeSessions.DELAY_KEY) && !record.has(layout.timeKey())));
    }

    TraceFormat format() throws IOException {
        if (!hasSessions) {
            // Mooncake numbers prefixes, and Bailian hashes each block alone. Other traces do not say which they do.
            return new TraceFormat(name(), warnings, !isBailian && blockTokens[0] == MOONCAKE_BLOCK, this::open, null);
        }
        IOSupplier<MooncakeSessions> sessions = () -> new MooncakeSessions(file, layout, blockTokens[0], unitNanos);
        return new TraceFormat(name() + sessions.get().describeTurns(), warnings, false, null, sessions::get);
    }

    private boolean fits(long size) {
        return size >= smallestBlock && size <= largestBlock;
    }

    private String name() {
        return (isBailian ? "Bailian" : "Mooncake") + ", with times in "
                + Timestamps.unitName(unitNanos)
                + (hasIds ? " and blocks of " + blockTokens[0] + " tokens" : "");
    }

    private TraceRowReader open() throws IOException {
        JsonRecords records = new JsonRecords(file, layout.idsKey());
        return new TraceRowReader() {
            @Override
            public @Nullable TraceRow next() throws IOException {
                JsonFields record = records.next();
                if (record != null && isTurn(record)) {
                    throw record.wrong(
                            MooncakeSessions.SESSION_KEY,
                            "a time and no session, as in the first " + Text.count(MAX_ROWS_SCANNED)
                                    + " rows; give one of those a session_id too");
                }
                return record == null
                        ? null
                        : new TraceRow(
                                records.nanos(record, layout.timeKey(), unitNanos),
                                -1,
                                JsonRecords.tokens(record, layout.inputKey()),
                                JsonRecords.tokens(record, layout.outputKey()),
                                isBailian && record.has("turn") ? (int) record.whole("turn", 0, Integer.MAX_VALUE) : 0,
                                0,
                                new TraceRow.Blocks(records.ids(record), blockTokens));
            }

            @Override
            public void close() throws IOException {
                records.close();
            }
        };
    }
}

package dev.streamgauge.internal.trace;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads Weka's agent traces. Each JSON object is one session, and sub-agents are nested among its requests. */
final class WekaSessions implements AgentSession.Source {
    private static final long SECOND = 1_000_000_000;
    private static final int DEFAULT_BLOCK = 64;

    private final Iterator<Path> files;
    private final boolean namesFiles;
    private @Nullable JsonRecords records;
    private String fileName = "";

    WekaSessions(List<Path> files, boolean namesFiles) {
        this.files = files.iterator();
        this.namesFiles = namesFiles;
    }

    @Override
    public @Nullable AgentSession next() throws IOException {
        try {
            while (true) {
                JsonFields session = records == null ? null : records.next();
                if (session != null) {
                    int[] block = {
                        session.has("block_size") ? (int) session.whole("block_size", 1, 1 << 20) : DEFAULT_BLOCK
                    };
                    List<AgentSession.Chain> chains = new ArrayList<>();
                    addChain(session, 0, true, block, chains);
                    return new AgentSession(
                            chains,
                            "global".equalsIgnoreCase(session.textOrNull("hash_id_scope")),
                            AgentSession.NO_CLOCK);
                }
                close();
                if (!files.hasNext()) {
                    return null;
                }
                Path file = files.next();
                fileName = file.getFileName().toString();
                records = new JsonRecords(file, "hash_ids");
            }
        } catch (IOException e) {
            throw namesFiles ? new IOException(fileName + ", " + Json.problem(e), e) : e;
        }
    }

    private void addChain(
            JsonFields agent, long origin, boolean isAwaited, int[] block, List<AgentSession.Chain> chains)
            throws IOException {
        JsonRecords reader = requireNonNull(records);
        List<TraceRow> rows = new ArrayList<>();
        chains.add(new AgentSession.Chain(rows, isAwaited));
        for (JsonFields request : agent.objects("requests")) {
            long nanos = origin + reader.nanos(request, "t", SECOND);
            if (!request.names("requests")) {
                long reply = request.has("api_time") ? reader.nanos(request, "api_time", SECOND) : -1;
                TraceRow.Blocks blocks = new TraceRow.Blocks(reader.ids(request), block);
                rows.add(new TraceRow(
                        nanos,
                        reply,
                        JsonRecords.tokens(request, "in"),
                        JsonRecords.tokens(request, "out"),
                        0,
                        0,
                        blocks));
            } else if (!request.list("requests").isEmpty()) {
                // The marker stands where the sub-agent finished, unless it ran in the background and has no duration.
                boolean hasEnded = request.has("duration_ms");
                long start = Math.max(0, nanos - (hasEnded ? reader.nanos(request, "duration_ms", SECOND / 1000) : 0));
                long first = reader.nanos(request.objects("requests").get(0), "t", SECOND);
                // Some corpora count a sub-agent's times from the session's start, and others from its own.
                addChain(request, first > 0 && first >= start - SECOND ? 0 : start, hasEnded, block, chains);
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (records != null) {
            records.close();
            records = null;
        }
    }
}

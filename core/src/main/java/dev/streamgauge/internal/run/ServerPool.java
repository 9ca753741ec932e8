package dev.streamgauge.internal.run;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.http.Connection;
import dev.streamgauge.internal.http.Connector;
import dev.streamgauge.internal.http.Http1Connection;
import dev.streamgauge.internal.http.Http2Sockets;
import dev.streamgauge.internal.http.RequestHeads;
import dev.streamgauge.internal.http.SharedReadBuffer;
import dev.streamgauge.internal.http.StreamSlot;
import dev.streamgauge.internal.reading.ReplyReader;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.WorkloadSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Creates one event loop's connections to one server, and keeps the idle ones for reuse. It also holds the writers of
 * that server's request heads, and decides which replica takes each request.
 */
final class ServerPool {
    private final Connector connector;
    private final Connection.Owner loop;
    private final Deque<Connection> idle = new ArrayDeque<>();
    private final Map<String, RequestHeads> headsByPart = new HashMap<>();
    private final @Nullable Http2Sockets sockets;

    ServerPool(Connector connector, EndpointSpec server, WorkloadSpec workload, Connection.Owner loop) {
        this.connector = connector;
        this.loop = loop;
        this.sockets = server.http2() ? new Http2Sockets(connector, loop) : null;
        workload.parts()
                .forEach(part -> headsByPart.put(part.name(), new RequestHeads(LoadSpec.endpointFor(server, part))));
    }

    /**
     * Returns the index of the server that takes this request. Each block of {@code servers} consecutive requests has
     * one request on each server, so the servers get equal shares. The first server of each block is pseudo-random, so
     * that no server keeps in step with anything else that takes turns.
     */
    static int serverOf(RequestRow row, int servers) {
        return Math.floorMod(row.index + (long) new SplittableRandom(row.index / servers).nextInt(servers), servers);
    }

    Connection create(ReplyReader reader, SharedReadBuffer readBuffer) {
        return sockets == null
                ? new Http1Connection(loop, reader, connector, readBuffer)
                : new StreamSlot(loop, reader, sockets, readBuffer);
    }

    RequestHeads headsFor(RequestRow row) {
        return requireNonNull(headsByPart.get(row.part));
    }

    /**
     * Adds a connection that was opened in advance. The oldest is used first, because a server with a thread for each
     * connection is not yet reading the later ones.
     */
    void addSpare(Connection connection) {
        idle.addLast(connection);
    }

    void giveBack(Connection connection) {
        if (!connection.isClosed()) {
            idle.addFirst(connection);
        }
    }

    @Nullable
    Connection take() {
        Connection next = idle.pollFirst();
        for (; next != null && next.isStale(); next = idle.pollFirst()) {
            next.close();
        }
        return next;
    }

    void forget(Connection connection) {
        idle.removeLastOccurrence(connection);
    }
}

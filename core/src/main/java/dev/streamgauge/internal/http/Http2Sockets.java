package dev.streamgauge.internal.http;

import java.util.LinkedHashMap;
import java.util.Map;

/** Pools one event loop's HTTP/2 sockets to one server, and counts the {@link StreamSlot}s that use each socket. */
public final class Http2Sockets {
    private final Connector connector;
    private final Connection.Owner loop;
    private final Map<Http2Socket, Integer> slotCounts = new LinkedHashMap<>();

    public Http2Sockets(Connector connector, Connection.Owner loop) {
        this.connector = connector;
        this.loop = loop;
    }

    /** Takes a slot on a socket that has a free one, or else on a new socket. The socket may not be ready yet. */
    Http2Socket join() {
        Http2Socket socket = slotCounts.keySet().stream()
                .filter(open -> open.isUsable() && slotCount(open) < open.capacity())
                .findFirst()
                .orElseGet(() -> new Http2Socket(connector, loop.executor(), loop::nowNanos, loop::crashed));
        slotCounts.merge(socket, 1, Integer::sum);
        return socket;
    }

    /** Returns whether more slots joined the socket, before it was ready, than the server's settings then allowed. */
    boolean isOverfull(Http2Socket socket) {
        return slotCount(socket) > socket.capacity();
    }

    void leave(Http2Socket socket) {
        if (slotCounts.merge(socket, -1, Integer::sum) == 0 && !socket.isUsable()) {
            slotCounts.remove(socket);
            socket.close();
        }
    }

    private int slotCount(Http2Socket socket) {
        return slotCounts.getOrDefault(socket, 0);
    }
}

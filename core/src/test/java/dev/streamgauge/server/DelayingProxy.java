package dev.streamgauge.server;

import dev.streamgauge.load.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IORunnable;

/** Passes TCP through to a server on loopback, and holds every byte of a request back for a fixed time. */
final class DelayingProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
    private final ExecutorService readers = Executors.newCachedThreadPool();
    private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    DelayingProxy(Endpoint server, long delayMillis) throws IOException {
        int port = URI.create(server.url().toString()).getPort();
        readers.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket upstream = new Socket(InetAddress.getLoopbackAddress(), port);
                sockets.addAll(List.of(client, upstream));
                readers.submit(() -> relay(client, upstream, delayMillis));
                readers.submit(() -> relay(upstream, client, 0));
            }
        });
    }

    private Object relay(Socket from, Socket to, long delayMillis) throws IOException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[1 << 16];
        for (int count = from.getInputStream().read(buffer);
                count >= 0;
                count = from.getInputStream().read(buffer)) {
            byte[] bytes = Arrays.copyOf(buffer, count);
            later(delayMillis, () -> to.getOutputStream().write(bytes));
        }
        return later(delayMillis, to::shutdownOutput);
    }

    private Object later(long delayMillis, IORunnable action) {
        return writer.schedule(action.asRunnable(), delayMillis, TimeUnit.MILLISECONDS);
    }

    Endpoint endpoint() {
        return Endpoint.of("http://127.0.0.1:" + listener.getLocalPort());
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        readers.shutdownNow();
        writer.shutdownNow();
    }
}

package dev.streamgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.streamgauge.internal.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Answers every completion at once, and keeps the prompts. */
final class RecordingServer implements AutoCloseable {
    final Queue<String> prompts = new ConcurrentLinkedQueue<>();
    final AtomicLong outputTokens = new AtomicLong();
    final AtomicInteger mostInFlight = new AtomicInteger();

    private final AtomicInteger inFlight = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 64);

    RecordingServer() throws IOException {
        server.setExecutor(threads);
        server.createContext("/v1/models", exchange -> reply(exchange, "{\"data\": [{\"id\": \"m\"}]}"));
        server.createContext("/v1/completions", exchange -> {
            mostInFlight.accumulateAndGet(inFlight.incrementAndGet(), Math::max);
            Object body = Json.parse(exchange.getRequestBody().readAllBytes());
            int tokens = (Integer) Json.at(body, "max_tokens");
            prompts.add(String.valueOf(Json.at(body, "prompt")));
            outputTokens.addAndGet(tokens);
            inFlight.decrementAndGet();
            reply(
                    exchange,
                    "data: {\"choices\":[{\"text\":\"w\"}]}\n\n".repeat(tokens)
                            + "data: {\"choices\":[],\"usage\":{\"completion_tokens\":" + tokens
                            + "}}\n\ndata: [DONE]\n\n");
        });
        server.start();
    }

    private static void reply(HttpExchange exchange, String body) throws IOException {
        exchange.sendResponseHeaders(200, body.length());
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.close();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}

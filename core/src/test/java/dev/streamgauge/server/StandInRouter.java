package dev.streamgauge.server;

import com.sun.net.httpserver.HttpServer;
import dev.streamgauge.internal.Json;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A real process that stands in for vllm-router. Its workers take turns, and it lists the last one as healthy only when asked for the third time. */
public final class StandInRouter {
    private StandInRouter() {}

    public static void main(String[] args) throws Exception {
        Path notes = Path.of(System.getenv("NOTES"));
        Files.writeString(
                notes.resolve("pids"),
                ProcessHandle.current().pid() + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        List<String> workers =
                Stream.of(args).filter(word -> word.startsWith("http://")).toList();
        AtomicInteger listings = new AtomicInteger();
        AtomicInteger turns = new AtomicInteger();
        HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        HttpServer server = HttpServer.create(
                new InetSocketAddress(
                        "127.0.0.1", Integer.parseInt(args[List.of(args).indexOf("--port") + 1])),
                0);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            byte[] body;
            int status = 200;
            if (path.equals("/workers")) {
                boolean areAllHealthy = listings.incrementAndGet() >= 3;
                Files.writeString(notes.resolve("listings"), listings.toString());
                body = Json.toText(Map.of(
                                "workers",
                                workers.stream()
                                        .map(url -> Map.of(
                                                "url",
                                                url,
                                                "is_healthy",
                                                areAllHealthy || !url.equals(workers.get(workers.size() - 1))))
                                        .toList()))
                        .getBytes(StandardCharsets.UTF_8);
            } else {
                String worker =
                        workers.get(path.endsWith("completions") ? turns.getAndIncrement() % workers.size() : 0);
                HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(worker + path))
                        .method(
                                exchange.getRequestMethod(),
                                HttpRequest.BodyPublishers.ofByteArray(
                                        exchange.getRequestBody().readAllBytes()));
                exchange.getRequestHeaders()
                        .getOrDefault("Authorization", List.of())
                        .forEach(key -> request.header("Authorization", key));
                HttpResponse<byte[]> reply = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                        .join();
                reply.headers()
                        .firstValue("Content-Type")
                        .ifPresent(type -> exchange.getResponseHeaders().add("Content-Type", type));
                body = reply.body();
                status = reply.statusCode();
            }
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        Thread.sleep(200_000);
        System.exit(0);
    }
}

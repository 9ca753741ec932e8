package dev.streamgauge.cli;

import dev.streamgauge.internal.Json;
import dev.streamgauge.load.ScriptedServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A mock that gives each completion or chat as many tokens as it asks for, and records what it was sent. */
final class EchoingServer implements AutoCloseable {
    final AtomicLong outputTokens = new AtomicLong();
    private final ScriptedServer server = ScriptedServer.all(this::answer);

    EchoingServer() throws IOException {}

    private void answer(ScriptedServer.Call call) throws IOException {
        if (call.line().startsWith("GET /v1/models")) {
            call.reply(200, "{\"data\": [{\"id\": \"m\"}]}");
        } else if (call.line().contains("completions")) {
            Object body = Json.parse(call.body());
            boolean isChat = Json.at(body, "messages") != null;
            int tokens = (Integer) Json.at(body, isChat ? "max_completion_tokens" : "max_tokens");
            outputTokens.addAndGet(tokens);
            String event = isChat ? "{\"delta\":{\"content\":\"w\"}}" : "{\"text\":\"w\"}";
            String events = ("data: {\"choices\":[" + event + "]}\n\n").repeat(tokens)
                    + "data: {\"choices\":[],\"usage\":{\"completion_tokens\":" + tokens + "}}\n\ndata: [DONE]\n\n";
            call.write("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ncontent-length: " + events.length()
                    + "\r\n\r\n" + events);
        } else {
            call.reply(404, "");
        }
    }

    String url() {
        return server.url();
    }

    List<ScriptedServer.Call> calls() {
        return server.calls();
    }

    /** The route and the body of each completion or chat so far. */
    List<String> requests() {
        return server.completionCalls().stream()
                .map(call -> call.line() + call.body())
                .toList();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}

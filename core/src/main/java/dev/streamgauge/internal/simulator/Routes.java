package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.reading.SimulatorMark;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Handles the simulator's HTTP requests. It answers
 * routes such as {@code /v1/models} at once, and passes completions to a {@link SimulatedRouter}. It checks the API key, the model and
 * the context length, chooses the requests that get a fault, and records the server's own TTFTs for calibration. Only
 * the simulator's event loop may use it.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class Routes {
    private static final String DEFAULT_MODEL = "simulated";
    private static final int MAX_TIMINGS = 100_000;

    private final SimulatorSpec settings;
    private final int contextTokens;
    private final List<FaultSpec> faults;
    private final String model;
    private final SimulatedRouter router;
    private final Deque<Long> ttftNanos = new ArrayDeque<>();
    private final ReplyPlanner planner;
    private long completions;

    Routes(SimulatorSpec settings, SimulatedRouter router) {
        this.settings = settings;
        this.contextTokens = settings.contextTokens();
        this.faults = settings.faults();
        this.planner = new ReplyPlanner(settings);
        this.router = router;
        this.model = settings.model() == null ? DEFAULT_MODEL : settings.model();
    }

    /** Returns the generation that will answer, or null if the request has been answered already. */
    @Nullable
    Generation handle(Channel channel, FullHttpRequest request, Runnable onAnswered) {
        long arrivedNanos = System.nanoTime();
        String route = request.method() + " " + new QueryStringDecoder(request.uri()).rawPath();
        try {
            Optional<Protocol> api = Protocols.ALL.stream()
                    .filter(each -> route.equals("POST " + each.route()))
                    .findFirst();
            if (settings.apiKey() != null
                    && !route.equals("GET /health")
                    && !("Bearer " + settings.apiKey()).equals(request.headers().get(HttpHeaderNames.AUTHORIZATION))) {
                refuse(channel, 401, "Unauthorized");
            } else if (api.isPresent()) {
                if (!request.headers().get(HttpHeaderNames.USER_AGENT, "").startsWith("streamgauge/")) {
                    SimulatorMark.countRequestOfAnotherProgram();
                }
                JsonFields body = bodyOf(request);
                SimulatedWorker worker = router.choose(() -> api.get().generates()
                        ? WordTokenizer.encode(ParsedRequest.promptText(body, api.get()))
                        : new int[0]);
                ParsedRequest parsed = ParsedRequest.read(
                        body, api.get(), model, worker.cache, planner, settings.get(SimulatorSettings.EMBEDDING_WIDTH));
                return complete(channel, parsed, worker, arrivedNanos, onAnswered);
            } else {
                answerAtOnce(channel, route, request);
            }
        } catch (ReplyPlanner.ScriptFailure e) {
            refuse(channel, 500, Text.reason(e));
        } catch (IOException e) {
            refuse(channel, 400, Json.problem(e));
        }
        return null;
    }

    private void answerAtOnce(Channel channel, String route, FullHttpRequest request) throws IOException {
        Optional<String> page = router.metricsPage(route);
        if (page.isPresent()) {
            ByteBuf out = channel.alloc().directBuffer();
            HttpWriter.whole(out, 200, "text/plain; version=0.0.4", page.get());
            channel.writeAndFlush(out, channel.voidPromise());
            return;
        }
        switch (route) {
            case "GET /health" -> answer(channel, 200, "{}");
            case "GET /v1/models" ->
                answer(channel, 200, Json.toText(Map.of("object", "list", "data", List.of(modelCard()))));
            case "GET /workers" ->
                router.listing(request.headers().get(HttpHeaderNames.HOST, "localhost"))
                        .ifPresentOrElse(
                                json -> answer(channel, 200, json),
                                () -> refuse(channel, 404, "The simulator is not a router"));
            case "POST /tokenize" -> {
                JsonFields body = bodyOf(request);
                int[] ids = WordTokenizer.encode(
                        body.has("messages") ? ParsedRequest.conversation(body, "messages") : body.text("prompt"));
                answer(channel, 200, Json.toText(Map.of("tokens", ids, "count", ids.length)));
            }
            case "POST /detokenize" -> {
                String text = Arrays.stream(bodyOf(request).integers("tokens"))
                        .mapToObj(id -> WordTokenizer.word((int) id))
                        .collect(Collectors.joining(" "));
                answer(channel, 200, Json.toText(Map.of("prompt", text)));
            }
            case "POST /timings" -> {
                answer(channel, 200, Json.toText(Map.of("ttftNanos", ttftNanos)));
                ttftNanos.clear();
            }
            default -> refuse(channel, 404, "The simulator has no route " + route);
        }
    }

    private Json.Fields modelCard() {
        String owner = settings.model() == null ? SimulatorMark.ANY_MODEL_OWNER : "streamgauge";
        Json.Fields card =
                Json.object().with("id", model).with("object", "model").with("owned_by", owner);
        return contextTokens > 0 ? card.with("max_model_len", contextTokens) : card;
    }

    private @Nullable Generation complete(
            Channel channel, ParsedRequest request, SimulatedWorker worker, long arrivedNanos, Runnable onAnswered) {
        long number = ++completions;
        FaultSpec fault = faults.stream()
                .filter(each -> number % each.period() == 0)
                .findFirst()
                .orElse(null);
        long context = request.contextTokens();
        if (settings.model() != null && !settings.model().equals(request.model())) {
            refuse(channel, 404, "The model `" + request.model() + "` does not exist.");
        } else if (contextTokens > 0 && context > contextTokens) {
            String need = "The request needs a context of " + context + " tokens";
            refuse(channel, 400, need + ", and the maximum context length is " + contextTokens);
        } else if (!request.streaming() && request.outputTokens() > ReplyFormat.MAX_TOKENS_HELD) {
            refuse(
                    channel,
                    400,
                    "A reply of " + request.outputTokens() + " tokens is too long to send whole; stream it");
        } else if (fault != null && fault.kind() == FaultSpec.Kind.HTTP_STATUS) {
            refuse(channel, fault.status(), "A simulated fault");
        } else if (fault != null && fault.kind() == FaultSpec.Kind.EMPTY) {
            answer(channel, 200, "");
        } else {
            return router.serve(worker, request, counting -> {
                Generation generation = new Generation(
                        channel,
                        request,
                        number,
                        arrivedNanos,
                        fault == null ? null : fault.kind(),
                        settings,
                        ended -> {
                            recordTiming(ended);
                            counting.accept(ended);
                            onAnswered.run();
                        });
                generation.start();
                return generation;
            });
        }
        return null;
    }

    private void recordTiming(Generation ended) {
        if (ttftNanos.size() == MAX_TIMINGS) {
            ttftNanos.remove();
        }
        ttftNanos.add(ended.ttftNanos());
    }

    private static JsonFields bodyOf(FullHttpRequest request) throws IOException {
        return new JsonFields("the request", Json.parse(ByteBufUtil.getBytes(request.content())));
    }

    private static void refuse(Channel channel, int status, String message) {
        answer(channel, status, ReplyFormat.error(status, message));
    }

    private static void answer(Channel channel, int status, String json) {
        ByteBuf out = channel.alloc().directBuffer();
        HttpWriter.whole(out, status, json);
        channel.writeAndFlush(out, channel.voidPromise());
    }
}

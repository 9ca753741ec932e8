package dev.streamgauge.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.http.TlsContexts;
import dev.streamgauge.internal.http.Transport;
import dev.streamgauge.internal.reading.Replay;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2FrameWriter;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.DefaultHttp2WindowUpdateFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2FrameStream;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class Http2Test {
    private static final List<String> EVENTS =
            List.of(Replay.text("a"), Replay.text("b"), Replay.finish("length"), Replay.usage(3, 2), "[DONE]");

    private final EventLoopGroup loop = Transport.loops("test-server", 1);
    private final AtomicInteger sockets = new AtomicInteger();
    private final AtomicInteger requests = new AtomicInteger();

    private record Reply(ChannelHandlerContext context, Http2FrameStream stream, int number) {
        void start(String status) {
            context.writeAndFlush(
                    new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().status(status)).stream(stream));
        }

        void data(String text, boolean isLast) {
            context.writeAndFlush(new DefaultHttp2DataFrame(Unpooled.copiedBuffer(text, UTF_8), isLast).stream(stream));
        }

        void whole() {
            start("200");
            EVENTS.forEach(event -> data("data: " + event + "\n\n", event.equals("[DONE]")));
        }

        void reset(Http2Error why) {
            context.writeAndFlush(new DefaultHttp2ResetFrame(why).stream(stream));
        }

        /**
         * Says that no later stream will be processed. The frame bypasses the server's codec, which would otherwise
         * reset the connection when a request that was already on its way arrives.
         */
        void goAway() {
            ChannelHandlerContext codec = context.pipeline().firstContext();
            try (DefaultHttp2FrameWriter writer = new DefaultHttp2FrameWriter()) {
                writer.writeGoAway(codec, stream.id(), 0, Unpooled.EMPTY_BUFFER, codec.newPromise());
            }
            codec.flush();
        }
    }

    @AfterEach
    void stop() {
        Transport.shutDown(loop);
    }

    private LoadTest against(int mostStreams, boolean tls, Workload workload, Consumer<Reply> script)
            throws IOException {
        SslContext secure = tls ? TlsContexts.forLoopbackServer(true) : null;
        io.netty.channel.ChannelFactory<ServerChannel> listeners = Transport::newServerChannel;
        Channel bound = new ServerBootstrap()
                .group(loop)
                .channelFactory(listeners)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        sockets.incrementAndGet();
                        if (secure != null) {
                            channel.pipeline().addLast(secure.newHandler(channel.alloc()));
                        }
                        channel.pipeline()
                                .addLast(
                                        Http2FrameCodecBuilder.forServer()
                                                .initialSettings(new Http2Settings().maxConcurrentStreams(mostStreams))
                                                .build(),
                                        new SimpleChannelInboundHandler<Http2DataFrame>() {
                                            @Override
                                            protected void channelRead0(
                                                    ChannelHandlerContext context, Http2DataFrame body) {
                                                if (body.initialFlowControlledBytes() > 0) {
                                                    context.writeAndFlush(new DefaultHttp2WindowUpdateFrame(
                                                                    body.initialFlowControlledBytes())
                                                            .stream(body.stream()));
                                                }
                                                if (body.isEndStream()) {
                                                    script.accept(new Reply(
                                                            context, body.stream(), requests.incrementAndGet()));
                                                }
                                            }

                                            @Override
                                            public void exceptionCaught(
                                                    ChannelHandlerContext context, Throwable cause) {
                                                context.close();
                                            }
                                        });
                    }
                })
                .bind("127.0.0.1", 0)
                .syncUninterruptibly()
                .channel();
        String url = (tls ? "https" : "http") + "://127.0.0.1:" + ((InetSocketAddress) bound.localAddress()).getPort();
        return LoadTest.of(Endpoint.of(url).model("m").insecure().http2(), workload)
                .skipChecks()
                .eventLoops(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void streamsShareAsFewSocketsAsTheServerAllows(boolean tls) throws IOException {
        RunResult result = against(4, tls, ScriptedServer.hello(200).maxConcurrency(10), Reply::whole)
                .run();

        assertThat(result.outputTokens()).isEqualTo(400);
        assertThat(result.has(Finding.Kind.RESENT)).isFalse();
        assertThat(sockets).hasValue(3);
        assertThat(result.metadata()).containsEntry("client.http", "2");
    }

    @Test
    void bodiesLargerThanAWindowGoBothWays() throws IOException {
        Workload large = Workload.of(Dataset.of(List.of(Request.ofText("w ".repeat(200_000), 2))));
        RunResult result = against(4, false, large, reply -> {
                    reply.start("200");
                    reply.data(("data: " + Replay.text("a") + "\n\n").repeat(20_000) + "data: [DONE]\n\n", true);
                })
                .run();

        assertThat(result.outputTokens()).isEqualTo(20_000);
    }

    @Test
    void whatTheServerPassedOverIsSentAgain() throws IOException {
        Set<Channel> goneAway = ConcurrentHashMap.newKeySet();
        RunResult result = against(100, false, ScriptedServer.hello(100).maxConcurrency(8), reply -> {
                    if (goneAway.contains(reply.context().channel())) {
                        return;
                    }
                    if (reply.number() % 10 == 0) {
                        reply.reset(Http2Error.REFUSED_STREAM);
                    } else {
                        reply.whole();
                        if (reply.number() % 25 == 0) {
                            goneAway.add(reply.context().channel());
                            reply.goAway();
                        }
                    }
                })
                .run();

        assertThat(result.requests())
                .flatMap(request -> request.failure().stream().toList())
                .isEmpty();
        assertThat(result.successful()).isEqualTo(100);
        assertThat(result.has(Finding.Kind.RESENT)).isTrue();
    }

    @Test
    void aFaultCostsOnlyItsOwnRequest() throws IOException {
        RunResult result = against(100, false, ScriptedServer.hello(6).maxConcurrency(1), reply -> {
                    if (reply.number() == 6) {
                        reply.whole();
                        return;
                    }
                    reply.start(reply.number() == 1 ? "500" : "200");
                    reply.data(
                            "data: " + (reply.number() == 2 ? "{oops" : Replay.text("a")) + "\n\n",
                            reply.number() == 1);
                    if (reply.number() == 3) {
                        reply.reset(Http2Error.INTERNAL_ERROR);
                    }
                    if (reply.number() == 4) {
                        reply.context().pipeline().firstContext().close();
                    }
                })
                .idleTimeout(ofMillis(500))
                .run();

        assertThat(result.requests())
                .extracting(request ->
                        request.failure().map(failure -> failure.kind().name()).orElse(""))
                .containsExactly("http-status", "malformed", "truncated", "truncated", "timeout", "");
    }

    @Test
    void aServerThatSpeaksOnlyHttp1IsRefused() {
        try (RunningServer server = Simulator.create().start()) {
            assertThatThrownBy(() -> LoadTest.of(server.endpoint().http2(), ScriptedServer.hello(1))
                            .run())
                    .hasMessageContainingAll("does not speak HTTP/2", "--http2");
        }
    }

    @Test
    void aSocketThatGoesSilentGetsNoMoreRequests() throws IOException {
        AtomicReference<Channel> silent = new AtomicReference<>();
        RunResult result = against(100, false, ScriptedServer.hello(20).maxConcurrency(1), reply -> {
                    if (reply.number() == 3) {
                        silent.set(reply.context().channel());
                    }
                    if (reply.context().channel() != silent.get()) {
                        reply.whole();
                    }
                })
                .firstTokenTimeout(Duration.ofSeconds(2))
                .run();

        assertThat(result.failed()).isEqualTo(1);
    }
}

package dev.streamgauge.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.http.Transport;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.DefaultHttp2WindowUpdateFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The server that the JIT warm-up uses over HTTP/2. It sends scripted replies on loopback, with one event in each
 * frame.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class Http2WarmupServer implements WarmupPeer {
    private final EventLoopGroup loop = Transport.loops("streamgauge-warm-up", 1);
    private final List<List<String>> replies;
    private final ChannelFuture bound;
    private int served;

    Http2WarmupServer(List<List<String>> replies, @Nullable SslContext tls) {
        this.replies = replies;
        io.netty.channel.ChannelFactory<ServerChannel> listeners = Transport::newServerChannel;
        this.bound = new ServerBootstrap()
                .group(loop)
                .channelFactory(listeners)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (tls != null) {
                            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                        }
                        channel.pipeline()
                                .addLast(
                                        Http2FrameCodecBuilder.forServer()
                                                .gracefulShutdownTimeoutMillis(0)
                                                .build(),
                                        new ReplyWriter());
                    }
                })
                .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .awaitUninterruptibly();
    }

    @Override
    public InetSocketAddress address() throws IOException {
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause());
        }
        return (InetSocketAddress) bound.channel().localAddress();
    }

    @Override
    public void close() {
        Transport.shutDown(loop);
    }

    private final class ReplyWriter extends SimpleChannelInboundHandler<Http2DataFrame> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, Http2DataFrame body) {
            context.write(new DefaultHttp2WindowUpdateFrame(body.initialFlowControlledBytes()).stream(body.stream()));
            if (body.isEndStream()) {
                context.write(
                        new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().status("200")).stream(body.stream()));
                for (Iterator<String> events =
                                replies.get(served++ % replies.size()).iterator();
                        events.hasNext(); ) {
                    context.writeAndFlush(
                            new DefaultHttp2DataFrame(Unpooled.copiedBuffer(events.next(), UTF_8), !events.hasNext())
                                    .stream(body.stream()));
                }
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }
}

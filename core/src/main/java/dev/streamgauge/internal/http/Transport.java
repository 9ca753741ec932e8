package dev.streamgauge.internal.http;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Creates Netty's event loops and channels. It uses epoll where native code may be loaded, and NIO elsewhere. */
public final class Transport {
    private static final boolean EPOLL = mayLoadNativeCode() && Epoll.isAvailable();

    private Transport() {}

    /**
     * From JDK 24, loading native code without {@code --enable-native-access} prints warnings, and a later JDK will
     * refuse it.
     */
    static boolean mayLoadNativeCode() {
        try {
            return Runtime.version().feature() < 24
                    || (Boolean) Module.class.getMethod("isNativeAccessEnabled").invoke(NetUtil.class.getModule());
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    /** Whether an event loop's timer keeps nanoseconds. NIO's rounds to milliseconds. */
    public static boolean hasPreciseTimer() {
        return EPOLL;
    }

    public static String name() {
        return EPOLL ? "epoll" : "nio";
    }

    /** Creates event loops on daemon threads, so that a forgotten close cannot keep a JVM alive. */
    @SuppressWarnings("deprecation") // What replaces these groups is not in Netty 4.1, which Spring Boot 3 forces.
    public static EventLoopGroup loops(String threadName, int count) {
        requireRecentNetty(HttpResponseDecoder.class.getPackage().getImplementationVersion());
        DefaultThreadFactory threads = new DefaultThreadFactory(threadName, true);
        return EPOLL
                ? new io.netty.channel.epoll.EpollEventLoopGroup(count, threads)
                : new io.netty.channel.nio.NioEventLoopGroup(count, threads);
    }

    /**
     * Refuses a Netty that is too old, since the host application's BOM may force any version. In a merged jar the
     * version is null or is that jar's own, and says nothing about Netty.
     */
    static void requireRecentNetty(@Nullable String version) {
        if (version != null && version.matches("4\\.1\\.(10\\d|\\d\\d?)\\.Final")) {
            throw new IllegalStateException("Streamgauge needs Netty 4.1.110 or later, and " + version
                    + " is on the class path; raise the version that your BOM gives it");
        }
    }

    public static Channel newChannel() {
        return EPOLL ? new EpollSocketChannel() : new NioSocketChannel();
    }

    public static ServerChannel newServerChannel() {
        return EPOLL ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }

    /** Closes every channel of the group, and waits for that. */
    public static void shutDown(EventLoopGroup loops) {
        loops.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly(10, TimeUnit.SECONDS);
    }
}

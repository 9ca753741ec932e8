package dev.streamgauge.internal.deploy;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Reserves a TCP port for each server that is started. A port on which another process already listens is refused. */
public final class Ports {
    private static final int CONNECT_MILLIS = 2_000;
    private static final int FIRST_LOW_PORT = 20_000;
    private static final int MAX_LOW_TRIES = 1_000;

    /**
     * The ports that this JVM has reserved. A server can load for minutes before it binds, and the operating system
     * would offer its port again in that time.
     */
    private static final Set<Integer> CLAIMED = ConcurrentHashMap.newKeySet();

    private Ports() {}

    /** Returns the address at which a client can connect to a server that listens on this host. */
    public static String reachable(String host) {
        return switch (host) {
            case "0.0.0.0" -> "127.0.0.1";
            case "::" -> "::1";
            default -> host;
        };
    }

    public static int claim(String host, OptionalInt wanted) throws IOException {
        if (wanted.isPresent()) {
            // Test by connecting, because some versions of vLLM share a port and binding to it would succeed.
            if (isListening(host, wanted.getAsInt()) || !CLAIMED.add(wanted.getAsInt())) {
                throw new IOException("port " + wanted.getAsInt()
                        + " is taken, and whatever has it would be measured in this server's place."
                        + " Stop that, or leave the port out to get a free one");
            }
            return wanted.getAsInt();
        }
        while (true) {
            try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getAllByName(host)[0])) {
                if (CLAIMED.add(free.getLocalPort())) {
                    return free.getLocalPort();
                }
            }
        }
    }

    /** Reserves a free port below those that the system hands out, which fits a signed 16-bit number and is seldom in use on another node. */
    public static int claimLow() throws IOException {
        for (int tries = 0; tries < MAX_LOW_TRIES; tries++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_LOW_PORT, Short.MAX_VALUE);
            try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                if (CLAIMED.add(free.getLocalPort())) {
                    return port;
                }
            } catch (BindException taken) {
                System.getLogger(Ports.class.getName()).log(System.Logger.Level.DEBUG, "Port " + port + " is taken");
            }
        }
        throw new IOException("no port from " + FIRST_LOW_PORT + " to " + Short.MAX_VALUE + " is free");
    }

    public static void release(int port) {
        CLAIMED.remove(port);
    }

    private static boolean isListening(String host, int port) throws UnknownHostException {
        return Arrays.stream(InetAddress.getAllByName(reachable(host))).anyMatch(address -> {
            try (Socket socket = new Socket(java.net.Proxy.NO_PROXY)) {
                socket.connect(new InetSocketAddress(address, port), CONNECT_MILLIS);
                return true;
            } catch (IOException refused) {
                return false;
            }
        });
    }
}

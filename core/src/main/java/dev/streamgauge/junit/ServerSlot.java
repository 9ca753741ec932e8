package dev.streamgauge.junit;

import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Holds at most one server for {@link ServerExtension}. JUnit closes it with its store, as a {@code CloseableResource} before 5.13 and as
 * an {@link AutoCloseable} from then on.
 */
@SuppressWarnings("deprecation")
final class ServerSlot implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    private @Nullable Object key;
    private @Nullable RunningServer server;
    private @Nullable LaunchException failure;

    /** A failed start is remembered, so that each test does not wait for it again. */
    synchronized RunningServer serverFor(Launcher launcher, Object wanted) {
        if (wanted.equals(key) && failure != null) {
            throw failure;
        }
        if (wanted.equals(key) && server != null && server.isAlive()) {
            return server;
        }
        close();
        key = wanted;
        try {
            server = launcher.start();
            return server;
        } catch (LaunchException e) {
            failure = e;
            throw e;
        }
    }

    @Override
    public synchronized void close() {
        if (server != null) {
            server.close();
        }
        server = null;
        failure = null;
    }
}

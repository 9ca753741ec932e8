package dev.streamgauge.junit;

import dev.streamgauge.internal.deploy.LaunchSettings;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds one server of {@link TestServers}, which it starts when it is first needed and again after it has died. */
final class ServerSlot {
    private final Launcher launcher;
    private final Settings settings;
    private final boolean usesGpus;
    private @Nullable RunningServer server;
    private @Nullable LaunchException failure;

    ServerSlot(Launcher launcher) {
        this.launcher = launcher;
        this.settings = LaunchSettings.of(launcher);
        this.usesGpus = Launchers.specOf(launcher)
                        .filter(launch -> launch.platform() != null)
                        .isPresent()
                || Launchers.planOf(launcher)
                        .filter(plan -> plan.gpus().isPresent())
                        .isPresent();
    }

    /** Returns what both servers need and only one can have, such as "the GPUs". */
    Optional<String> conflictWith(ServerSlot other) {
        List<Integer> devices = settings.get(ServerSettings.DEVICES);
        List<Integer> othersDevices = other.settings.get(ServerSettings.DEVICES);
        if (usesGpus
                && other.usesGpus
                && (devices.isEmpty() || othersDevices.isEmpty() || !Collections.disjoint(devices, othersDevices))) {
            return Optional.of("the GPUs");
        }
        return port() != 0 && port() == other.port() ? Optional.of("port " + port()) : Optional.empty();
    }

    private int port() {
        return settings.find(ServerSettings.LISTEN_PORT)
                .or(() -> settings.find(SimulatorSettings.SIMULATOR_PORT))
                .orElse(0);
    }

    /** A failed start is remembered, so that each test does not wait for it again. */
    synchronized RunningServer server() {
        if (failure != null) {
            throw failure;
        }
        if (server != null && server.isAlive()) {
            return server;
        }
        stop();
        try {
            server = launcher.start();
            return server;
        } catch (LaunchException e) {
            failure = e;
            throw e;
        }
    }

    /** Stops the server, and returns it if there was one. */
    synchronized Optional<RunningServer> stop() {
        Optional<RunningServer> stopped = Optional.ofNullable(server);
        server = null;
        stopped.ifPresent(RunningServer::close);
        return stopped;
    }
}

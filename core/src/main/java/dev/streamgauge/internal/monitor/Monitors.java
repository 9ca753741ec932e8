package dev.streamgauge.internal.monitor;

import dev.streamgauge.internal.deploy.ServerGpus;
import dev.streamgauge.internal.deploy.Startup;
import dev.streamgauge.internal.observer.BuiltInObserver;
import dev.streamgauge.load.Observer;
import java.util.List;

/**
 * Creates the observers that {@code RunningServer} adds to every run on a server that Streamgauge launched. They record
 * the launch's metadata, the server's death and its GPU samples.
 */
public final class Monitors {
    private Monitors() {}

    public static List<Observer> of(Startup.Started server) {
        BuiltInObserver description = run -> {
            server.metadata().forEach(run::metadata);
            server.findings().forEach(run::finding);
            return result -> server.process().findDeath(result.failed() > 0).ifPresent(run::finding);
        };

        ServerGpus gpus = server.deployment().gpus();
        return gpus.canBeSampled() ? List.of(description, new GpuMonitor(gpus)) : List.of(description);
    }
}

package dev.streamgauge.internal.monitor;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.deploy.ServerGpus;
import dev.streamgauge.internal.deploy.Startup;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.observer.BuiltInObserver;
import dev.streamgauge.internal.servermetrics.PageAddress;
import dev.streamgauge.load.LoadTest;
import java.util.List;

/**
 * Adds the observers of every run on a server that Streamgauge launched. They record
 * the launch's metadata, the server's death and its GPU samples.
 */
public final class Monitors {
    private Monitors() {}

    public static LoadTest watching(Startup.Started server, LoadTest test) {
        BuiltInObserver description = run -> {
            server.metadata().forEach(run::metadata);
            server.findings().forEach(run::finding);
            return result -> server.process().findDeath(result.failed() > 0).ifPresent(run::finding);
        };

        LoadTest watched = sampling(server.deployment().gpus(), test.observe(description))
                .stopOn(server.process().death());
        PageAddress page = new PageAddress(
                server.endpoint(), server.deployment().spec().engine().traits().metricsRoute(), Role.WORKER);
        return Specs.wrap(Specs.of(watched).withLaunchedPages(List.of(page)), LoadTest.class);
    }

    public static LoadTest sampling(ServerGpus gpus, LoadTest test) {
        return gpus.canBeSampled() ? test.observe(new GpuMonitor(gpus)) : test;
    }
}

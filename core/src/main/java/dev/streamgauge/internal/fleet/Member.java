package dev.streamgauge.internal.fleet;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.deploy.Startup;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.servermetrics.PageAddress;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.result.Finding;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One running member of a fleet, which is its router or a worker.
 *
 * @param number the worker's number from 1, or 0 for the router
 * @param program null if the member is the simulator, or was started by the user's own launcher
 */
record Member(int number, Role role, RunningServer server, Startup.@Nullable Started program) {
    static Member start(int number, Role role, Launcher launcher) {
        LaunchSpec launch = Launchers.specOf(launcher).orElse(null);
        if (launch == null) {
            return new Member(number, role, launcher.start(), null);
        }
        Startup.Started started = new Startup(
                        launch.withProgress(line -> launch.reportProgress(nameOf(number, role) + ": " + line)))
                .start();
        return new Member(
                number, role, RunningServer.of(Specs.wrap(started.endpoint(), Endpoint.class), started::stop), started);
    }

    static String nameOf(int number, Role role) {
        return role == Role.ROUTER ? "the router" : role.nameOf(number);
    }

    String name() {
        return nameOf(number, role);
    }

    EndpointSpec endpoint() {
        return Specs.of(server.endpoint());
    }

    boolean isAlive() {
        return server.isAlive() && (program == null || program.isAlive());
    }

    PageAddress metricsPage() {
        String route = program == null
                ? "/metrics"
                : program.deployment().spec().engine().traits().metricsRoute();
        return new PageAddress(endpoint(), endpoint().sidePath(route), role);
    }

    /** Returns a warning that names the member, if it has died. */
    Optional<Finding> findDeath() {
        if (program == null) {
            return isAlive()
                    ? Optional.empty()
                    : Optional.of(Finding.warning(Finding.Kind.SERVER_DIED, "The fleet lost " + name() + "."));
        }
        return program.process()
                .findDeath(false)
                .map(death -> Summaries.reworded(
                        death,
                        "The fleet lost " + name() + ", whose log is "
                                + program.deployment().log() + ". " + death.message()));
    }
}

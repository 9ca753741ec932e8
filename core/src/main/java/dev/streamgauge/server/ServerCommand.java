package dev.streamgauge.server;

import static dev.streamgauge.internal.plan.ServerSettings.HEALTH_ROUTE;
import static dev.streamgauge.internal.plan.ServerSettings.SERVER_API_KEY;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.CommandEngine;

/**
 * Starts any server or service, supervised like the others. It is ready when its {@link #healthRoute health route} answers, or without
 * one when {@code /v1/models} lists a model. It must stay in the foreground.
 */
public final class ServerCommand extends EngineLauncher<ServerCommand> {
    private ServerCommand(LaunchSpec spec) {
        super(spec, ServerCommand::new);
    }

    /**
     * A program and its arguments; no shell reads them. {@code {port}} and {@code {host}} in an argument or a variable
     * are filled in. Without {@code {port}}, set the port that the program listens on.
     */
    public static ServerCommand of(String program, String... arguments) {
        return new ServerCommand(LaunchSpec.of(new CommandEngine(Checks.notBlank("program", program)), ""))
                .args(arguments);
    }

    /** A route, such as {@code /health}, whose answer of 200 shows that the server is ready. The server then needs no list of models. */
    public ServerCommand healthRoute(String route) {
        return with(spec().with(HEALTH_ROUTE, route));
    }

    /** The key to call the server with, if it is not given to it as {@code --api-key}. */
    public ServerCommand apiKey(String key) {
        return with(spec().with(SERVER_API_KEY, key));
    }
}

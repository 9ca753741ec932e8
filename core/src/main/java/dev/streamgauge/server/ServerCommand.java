package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.server.internal.Engine;
import dev.streamgauge.server.internal.Launch;
import dev.streamgauge.server.internal.LaunchSettings;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Starts any OpenAI-compatible server, supervised like the others. It is ready when {@code /v1/models} lists a model,
 * and it must stay in the foreground.
 */
public final class ServerCommand extends EngineLauncher<ServerCommand> {
    private ServerCommand(LaunchSettings settings) {
        super(settings, ServerCommand::new);
    }

    /**
     * A program and its arguments; no shell reads them. {@code {port}} and {@code {host}} in an argument or a variable
     * are filled in. Without {@code {port}}, set the port that the program listens on.
     */
    public static ServerCommand of(String program, String... arguments) {
        return new ServerCommand(new LaunchSettings(new CommandEngine(Checks.notBlank("program", program)), ""))
                .args(arguments);
    }

    /** A route, such as {@code /health}, that must also answer 200 before the server counts as ready. */
    public ServerCommand healthRoute(String route) {
        if (!route.matches("/[\\w./?=&-]*")) {
            throw new IllegalArgumentException("healthRoute is \"" + route + "\"; use a path such as /health");
        }
        return with(copy -> copy.healthRoute = route);
    }

    /** The key to call the server with, if it is not given to it as {@code --api-key}. */
    public ServerCommand apiKey(String key) {
        return with(copy -> copy.apiKey = Checks.headerValue("the API key", Checks.notBlank("the API key", key)));
    }

    private record CommandEngine(String executable) implements Engine {
        @Override
        public String name() {
            return executable.replaceFirst(".*/", "");
        }

        @Override
        public List<String> program() {
            return List.of(executable);
        }

        @Override
        public int usualPort() {
            return 8000;
        }

        @Override
        public void write(Launch launch) {
            boolean told = Stream.concat(launch.arguments.words().stream(), launch.environment.values().stream())
                    .anyMatch(word -> word.contains("{port}"));
            if (!told && launch.settings.port == 0 && !launch.arguments.has("--port")) {
                throw new IllegalArgumentException(
                        "the port of " + name() + " is not known; put {port} in an argument, or set port(...)");
            }
            UnaryOperator<String> fill = word ->
                    word.replace("{port}", Integer.toString(launch.port)).replace("{host}", launch.host);
            launch.arguments.words().replaceAll(fill);
            launch.environment.replaceAll((name, value) -> fill.apply(value));
        }

        @Override
        public int gpus(Launch launch) {
            return 0;
        }

        @Override
        public Optional<String> healthRoute() {
            return Optional.empty();
        }
    }
}

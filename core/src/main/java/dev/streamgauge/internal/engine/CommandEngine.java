package dev.streamgauge.internal.engine;

import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Launches a custom program that serves OpenAI's routes, on behalf of {@code ServerCommand}. The user marks where the
 * address goes with the placeholders <code>{host}</code> and <code>{port}</code>.
 */
public record CommandEngine(EngineTraits traits) implements EngineDriver {
    public CommandEngine(String executable) {
        this(EngineTraits.of(executable.replaceFirst(".*/", ""), executable).withHealthRoute(null));
    }

    @Override
    public void write(LaunchBuilder launch) {
        boolean hasPortPlaceholder = Stream.concat(
                        launch.arguments.words().stream(), launch.environment.values().stream())
                .anyMatch(word -> word.contains("{port}"));
        if (!hasPortPlaceholder && !launch.portIsSet && !launch.arguments.has("--port")) {
            throw new IllegalArgumentException(
                    "the port of " + traits.name() + " is not known; put {port} in an argument, or set port(...)");
        }
        UnaryOperator<String> fill =
                word -> word.replace("{port}", Integer.toString(launch.port)).replace("{host}", launch.host);
        launch.arguments.words().replaceAll(fill);
        launch.environment.replaceAll((name, value) -> fill.apply(value));
    }
}

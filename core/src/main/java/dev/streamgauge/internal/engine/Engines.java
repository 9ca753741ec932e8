package dev.streamgauge.internal.engine;

import dev.streamgauge.spi.Engine;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lists every engine that can be chosen by name: those of this module, and those that other modules provide as
 * services. A log is searched for the failure patterns of all of them, because a custom command may run any engine.
 */
public final class Engines {
    public static final List<EngineDriver> ALL = Stream.concat(
                    Stream.of(new VllmEngine(), new SglangEngine(), LlamaCppEngine.FROM_FILE),
                    ServiceLoader.load(Engine.class).stream().map(provider -> new ExternalEngine(provider.get())))
            .toList();

    private Engines() {}

    /** Matches the line that any engine logs when it fails for this cause. */
    public static Pattern patternOf(FailureCause cause) {
        return Pattern.compile(Stream.concat(
                        Stream.of(cause.commonSign),
                        traits().map(engine -> engine.failurePatterns().get(cause)))
                .filter(Objects::nonNull)
                .collect(Collectors.joining("|")));
    }

    public static Stream<EngineTraits> traits() {
        return ALL.stream().map(EngineDriver::traits);
    }
}

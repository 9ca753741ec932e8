package dev.streamgauge.internal.engine;

import dev.streamgauge.spi.Engine;
import java.util.Map;
import java.util.OptionalInt;

/** Lets an engine from another module, which knows only the public interfaces, be launched like the engines in this package. */
public record ExternalEngine(Engine engine) implements EngineDriver {
    @Override
    public EngineTraits traits() {
        return EngineTraits.of(engine.name(), engine.program().toArray(String[]::new))
                .withKey(engine.key())
                .withCommandPattern(engine.commandPattern())
                .withHealthRoute(engine.healthRoute())
                .withMetricsRoute(engine.metricsRoute())
                .withPythonPackage(engine.pythonPackage().orElse(""))
                .withTakesOptions(engine.takesOptions())
                .withNeedsShellStartup(engine.needsShellStartup())
                .withNeedsGpu(engine.requiredPlatform().isPresent())
                .withRequiredPlatform(engine.requiredPlatform().orElse(""))
                .withFailurePatterns(engine.pythonPackage()
                        .map(name -> Map.of(FailureCause.NOT_INSTALLED, FailureCause.noModule(name)))
                        .orElse(Map.of()));
    }

    @Override
    public void write(LaunchBuilder launch) {
        engine.write(launch);
    }

    @Override
    public int gpus(LaunchBuilder launch) {
        return engine.gpus(launch);
    }

    @Override
    public OptionalInt contextLength(LaunchBuilder launch) {
        return engine.contextLength(launch);
    }
}

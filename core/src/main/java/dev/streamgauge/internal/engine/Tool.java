package dev.streamgauge.internal.engine;

/** A program that runs to its end, with a server's place, devices and supervision. */
public record Tool(EngineTraits traits) implements EngineDriver {
    public Tool(String executable) {
        this(EngineTraits.of(executable.replaceFirst(".*/", ""), executable)
                .withUsualPort(0)
                .withIsTool(true));
    }

    @Override
    public void write(LaunchBuilder launch) {}
}

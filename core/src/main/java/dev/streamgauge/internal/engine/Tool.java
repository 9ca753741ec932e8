package dev.streamgauge.internal.engine;

/**
 * Describes a program that runs to completion, such as lm_eval. {@code ToolRun} runs it with the same install location,
 * devices and supervision as a server.
 */
public record Tool(EngineTraits traits) implements EngineDriver {
    public Tool(String executable) {
        this(EngineTraits.of(executable.replaceFirst(".*/", ""), executable)
                .withDefaultPort(0)
                .withIsTool(true));
    }

    @Override
    public void write(LaunchBuilder launch) {}
}

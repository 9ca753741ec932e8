package dev.streamgauge.internal.reading;

import org.jspecify.annotations.Nullable;

/**
 * Defines the {@code Server} header that the simulator sends. The client marks a result as simulated when it sees this
 * header, whoever started the simulator.
 */
public final class SimulatorMark {
    private static final String PRODUCT = "streamgauge-simulator/";

    /** The header of a simulator in this JVM, whose sockets count against the client's own open-file limit. */
    public static final String IN_THIS_PROCESS =
            PRODUCT + ProcessHandle.current().pid();

    /** The {@code owned_by} of a simulator that answers to every model name. */
    public static final String ANY_MODEL_OWNER = "streamgauge-any-model";

    private SimulatorMark() {}

    public static boolean isOn(@Nullable String serverHeader) {
        return serverHeader != null && serverHeader.startsWith(PRODUCT);
    }
}

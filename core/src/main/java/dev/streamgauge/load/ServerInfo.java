package dev.streamgauge.load;

import dev.streamgauge.load.internal.SimulatorMark;
import org.jspecify.annotations.Nullable;

/**
 * What the checks learned of a server.
 *
 * @param modelRoot where the server says that the model came from
 * @param maxModelLen 0 if not known
 * @param vocabularySize 0 if not known
 * @param header its {@code Server} header
 */
record ServerInfo(
        String model,
        @Nullable String modelRoot,
        int maxModelLen,
        int vocabularySize,
        @Nullable String header) {
    boolean isSimulator() {
        return SimulatorMark.isOn(header);
    }
}

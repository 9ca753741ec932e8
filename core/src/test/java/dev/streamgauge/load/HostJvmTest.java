package dev.streamgauge.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import java.io.IOException;
import java.nio.file.Path;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The user's JVM may hold the service under test, so a run leaves it as it was. */
class HostJvmTest {
    @Test
    void aRunAsksForNoGarbageCollection(@TempDir Path folder) throws IOException {
        Path events = folder.resolve("events.jfr");
        try (Recording recording = new Recording();
                RunningServer server = Simulator.create().start()) {
            recording.enable("jdk.SystemGC");
            recording.start();
            server.run(ScriptedServer.hello(2));
            // This one shows that the recording would see a collection.
            System.gc();
            recording.dump(events);
        }

        assertThat(RecordingFile.readAllEvents(events)).hasSize(1);
    }
}

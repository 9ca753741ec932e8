package dev.streamgauge.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.function.IOConsumer;

/** Saves a result in the temporary folder, as a last resort when it cannot be written to its own folder. */
public final class FallbackSave {
    private FallbackSave() {}

    public static Path inTemporaryFolder(IOConsumer<Path> saver) throws IOException {
        Path file = Files.createTempFile("streamgauge-", ".json");
        try {
            saver.accept(file);
            return file;
        } catch (IOException e) {
            Files.deleteIfExists(file);
            throw e;
        }
    }
}

package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.store.Journal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Creates an output folder, checks that it is writable and claims an unused file name in it, so that a bad path does
 * not lose a measurement. It also removes stale temporary files from the folder.
 */
public final class OutputFiles {
    private OutputFiles() {}

    public static void requireWritableFolder(String flag, Path folder) {
        try {
            Folders.create(folder);
            // Remove only old temporary files, because another run may be saving there now.
            AtomicFile.removeStaleTemporaryFiles(folder, Duration.ofMinutes(10));
            Files.delete(Files.createTempFile(folder, ".streamgauge", ".part"));
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    flag + ": cannot write in " + folder + " (" + Text.reason(e) + "); choose another folder", e);
        }
    }

    /** Claims a name in the folder that no other run has, even one that is saving at this moment. */
    public static Path unused(Path folder, String stem) {
        for (int copy = 1; ; copy++) {
            Path file = folder.resolve(stem + (copy == 1 ? "" : "-" + copy) + ".json");
            try {
                if (!Files.exists(Journal.beside(file)) && AtomicFile.claim(file)) {
                    return file;
                }
            } catch (IOException reportedBySaving) {
                return file;
            }
        }
    }
}

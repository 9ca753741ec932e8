package dev.streamgauge.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** The last resort for a result that its own folder would not take. */
public final class Rescue {
    private Rescue() {}

    /** Writes one file. */
    public interface Saver {
        void saveTo(Path file) throws IOException;
    }

    public static Path inTemporaryFolder(Saver saver) throws IOException {
        Path file = Files.createTempFile("streamgauge-", ".json");
        try {
            saver.saveTo(file);
            return file;
        } catch (IOException e) {
            Files.deleteIfExists(file);
            throw e;
        }
    }

    /** A name that was claimed and never filled would be read as a broken result. */
    public static void removeIfEmpty(Path file) {
        if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
                && file.toFile().length() == 0) {
            file.toFile().delete();
        }
    }
}

package dev.streamgauge.internal.dataset;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.streamgauge.internal.Digests;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Tells files apart by their size and their start, since reading all of a large one takes too long. */
public final class FileDigest {
    private static final int DIGESTED_BYTES = 1 << 20;

    private FileDigest() {}

    /** Empty for a pipe, and for a file that cannot be read, which is reported when a run opens it. */
    public static Optional<String> of(Path file) {
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        try (InputStream in = new FileInputStream(file.toFile())) {
            return Optional.of(
                    Digests.of(Files.size(file) + "/" + new String(in.readNBytes(DIGESTED_BYTES), ISO_8859_1)));
        } catch (IOException unreadable) {
            return Optional.empty();
        }
    }
}

package dev.streamgauge.internal.dataset;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.streamgauge.internal.Digests;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Computes the digest by which a plan identifies a dataset file. It covers only the file's size and first mebibyte,
 * because reading all of a large file takes too long.
 */
public final class FileDigest {
    private static final int DIGESTED_BYTES = 1 << 20;

    private FileDigest() {}

    /** Returns empty for a pipe or an unreadable file. A run reports an unreadable file when it opens the file. */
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

package dev.streamgauge.internal.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Secrets;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Replaces the secrets in a finished log file with asterisks. This is needed because engines print their arguments and
 * environment variables.
 */
public final class LogMask {

    private static final int BLOCK_BYTES = 1 << 20;

    private LogMask() {}

    /** Overwrites in place, which keeps the file's owner-only mode and needs no free space. */
    public static void apply(Path log, Secrets secrets) throws IOException {
        List<String> hidden = secrets.onlyLongValues().values().stream()
                .map(value -> new String(value.getBytes(UTF_8), ISO_8859_1))
                .toList();
        if (hidden.isEmpty() || !Files.exists(log)) {
            return;
        }
        // Blocks overlap, so that each secret lies whole in one of them.
        int overlap = hidden.stream().mapToInt(String::length).max().orElseThrow();
        try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "rw")) {
            for (long from = 0, size = file.length(); from < size; from += BLOCK_BYTES) {
                byte[] block = new byte[(int) Math.min(BLOCK_BYTES + overlap, size - from)];
                file.seek(from);
                file.readFully(block);
                String text = new String(block, ISO_8859_1);
                for (String secret : hidden) {
                    for (int at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
                        file.seek(from + at);
                        file.write("*".repeat(secret.length()).getBytes(ISO_8859_1));
                    }
                }
            }
        }
    }
}

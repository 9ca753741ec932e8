package dev.streamgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOConsumer;

/**
 * Writes a file so that a reader sees either the old contents or the new ones, and never a partly written file. It also
 * reserves a file's name until the file is written, and deletes the temporary files that killed writers left behind.
 */
public final class AtomicFile {
    private AtomicFile() {}

    public static void writeText(Path file, String text) throws IOException {
        write(file, out -> out.write(text.getBytes(UTF_8)));
    }

    /** Writes to a temporary file and renames it. {@code contents} may close the stream that it is given. */
    public static void write(Path file, IOConsumer<OutputStream> contents) throws IOException {
        Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            // Renaming would replace a pipe or /dev/null itself.
            try (OutputStream out = Files.newOutputStream(target)) {
                contents.accept(out);
            }
            return;
        }
        Path folder = Folders.create(requireNonNull(target.getParent()));
        Path temporary = folder.resolve("." + UUID.randomUUID() + ".part");
        try {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(temporary), 1 << 16)) {
                contents.accept(out);
            }
            // A FileChannel fails on an interrupted thread, and a cancelled run returns on such a thread.
            try (RandomAccessFile written = new RandomAccessFile(temporary.toFile(), "rw")) {
                written.getFD().sync();
            }
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
            // The new name must be on the disk before the caller deletes what the file replaces, such as a journal.
            Folders.sync(folder);
        } finally {
            Files.deleteIfExists(temporary);
            Files.deleteIfExists(claimFileOf(target));
        }
    }

    /**
     * Reserves a file name until the file is written, without creating anything that could be read as a result. Returns
     * false if the name is taken.
     */
    public static boolean claim(Path file) throws IOException {
        boolean claimed = claimFileOf(file).toFile().createNewFile();
        if (claimed && Files.exists(file)) {
            Files.delete(claimFileOf(file));
            return false;
        }
        return claimed;
    }

    /** Releases the reservation that {@link #claim} made, once something else holds the name. */
    public static void unclaim(Path file) {
        FileUtils.deleteQuietly(claimFileOf(file).toFile());
    }

    private static Path claimFileOf(Path file) {
        return file.resolveSibling(
                "." + UUID.nameUUIDFromBytes(String.valueOf(file.getFileName()).getBytes(UTF_8)) + ".part");
    }

    /** Deletes the temporary files that killed writers left behind, if they have not been modified for {@code age}. */
    public static void removeStaleTemporaryFiles(Path folder, Duration age) {
        File[] drafts =
                folder.toFile().listFiles((parent, name) -> name.matches("\\.\\p{XDigit}{8}(-\\p{XDigit}+){4}\\.part"));
        Stream.of(Objects.requireNonNullElse(drafts, new File[0]))
                .filter(temporary -> temporary.lastModified() <= System.currentTimeMillis() - age.toMillis())
                .forEach(File::delete);
    }
}

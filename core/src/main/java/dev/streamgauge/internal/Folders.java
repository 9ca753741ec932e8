package dev.streamgauge.internal;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Finds Streamgauge's cache folder, and creates and syncs folders. */
public final class Folders {
    private Folders() {}

    /** Returns the user's cache folder, which other programs share. */
    public static Path userCache(Map<String, String> environment) {
        String given = environment.getOrDefault("XDG_CACHE_HOME", "");
        return given.isBlank()
                ? Path.of(System.getProperty("user.home"), ".cache")
                : Path.of(given).toAbsolutePath();
    }

    public static Path cache(Map<String, String> environment) {
        return userCache(environment).resolve("streamgauge");
    }

    /**
     * Creates a folder if it is missing. On older JDKs, {@code createDirectories} alone fails on a link to a folder.
     */
    public static Path create(Path folder) throws IOException {
        return Files.isDirectory(folder) ? folder : Files.createDirectories(folder);
    }

    /** Flushes a file's contents, or a folder's list of names, to the disk. It does nothing on systems that cannot. */
    public static void sync(Path fileOrFolder) {
        // A FileChannel fails on an interrupted thread, and a cancelled run returns on such a thread.
        boolean interrupted = Thread.interrupted();
        try (FileChannel channel = FileChannel.open(fileOrFolder)) {
            channel.force(true);
        } catch (IOException unsupported) {
            System.getLogger(Folders.class.getName())
                    .log(System.Logger.Level.DEBUG, "Cannot sync " + fileOrFolder, unsupported);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}

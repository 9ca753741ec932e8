package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Rescue;
import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Saves results so that a bad path costs no measurement: it is found before the run, or worked around after it. */
public final class OutputFiles {
    private OutputFiles() {}

    public static void requireWritableFolder(String flag, Path folder) {
        try {
            Folders.create(folder);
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
                return Files.createFile(file);
            } catch (IOException e) {
                // Saving will report any fault but a taken name.
                if (!(e instanceof FileAlreadyExistsException)) {
                    return file;
                }
            }
        }
    }

    /** Returns false if the file could not be written, in which case a copy goes to the temporary folder. */
    public static boolean save(Path file, Rescue.Saver saver, Terminal terminal) {
        try {
            saver.saveTo(file);
            terminal.err().println("Saved " + file);
            return true;
        } catch (IOException e) {
            terminal.err().println("error: cannot write " + file + ": " + Text.reason(e));
            Rescue.removeIfEmpty(file);
        }
        try {
            terminal.err().println("Saved " + Rescue.inTemporaryFolder(saver) + " instead");
        } catch (IOException e) {
            terminal.err().println("error: cannot write in the temporary folder either: " + Text.reason(e));
        }
        return false;
    }
}

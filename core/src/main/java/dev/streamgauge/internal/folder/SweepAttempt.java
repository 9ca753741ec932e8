package dev.streamgauge.internal.folder;

import dev.streamgauge.internal.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Decides whether a sweep resumes an unfinished one in its folder, and which points' runs it may reuse. Each sweep has
 * a random id, which lasts through its resumptions, and each point's folder holds the id of the sweep that measured it.
 * This class writes those ids, and the file that marks a sweep as unfinished.
 */
public final class SweepAttempt {
    private static final String ID_OF_A_POINT = ".sweep-id";

    private final Path idFile;
    private final Path unfinishedMark;
    private final boolean reusesAll;
    private final boolean isResumed;
    private final String id;

    /** {@code index} is the sweep's index, or its shard's. It need not exist. */
    public SweepAttempt(Path folder, Path index, SweepFolder.Reuse reuse) {
        this.idFile = index.resolveSibling("." + index.getFileName() + ".id");
        this.unfinishedMark = index.resolveSibling("." + index.getFileName() + ".running");
        this.reusesAll = reuse == SweepFolder.Reuse.ALL;
        String earlierId = idIn(idFile);
        this.isResumed = reuse != SweepFolder.Reuse.NONE
                && !earlierId.isEmpty()
                && (Files.exists(unfinishedMark) || lacksRuns(folder, index));
        this.id = isResumed ? earlierId : UUID.randomUUID().toString();
    }

    /** Whether a run that the index lists has since been lost or damaged. */
    private static boolean lacksRuns(Path folder, Path index) {
        try {
            for (SweepIndex.Entry entry : SweepIndex.entries(SweepIndex.open(index))) {
                if (entry.unfinished() == null
                        && !RunFiles.areWhole(folder.resolve(entry.folder()), entry.forks(), entry.iterations())) {
                    return true;
                }
            }
            return false;
        } catch (IOException damagedOrAbsent) {
            return Files.exists(index);
        }
    }

    private static String idIn(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException absent) {
            return "";
        }
    }

    /** Whether the sweep takes up anything that is in the folder. */
    public boolean reusesFolder() {
        return reusesAll || isResumed;
    }

    public boolean mayReuse(Path pointFolder) {
        return reusesAll || idIn(pointFolder.resolve(ID_OF_A_POINT)).equals(id);
    }

    /** Marks a point's runs as this sweep's. */
    public void claim(Path pointFolder) throws IOException {
        if (!idIn(pointFolder.resolve(ID_OF_A_POINT)).equals(id)) {
            AtomicFile.writeText(pointFolder.resolve(ID_OF_A_POINT), id);
        }
    }

    public void begin() throws IOException {
        AtomicFile.writeText(idFile, id);
        AtomicFile.writeText(unfinishedMark, "");
    }

    /** Records that the sweep has measured everything, so that the next one in this folder measures it again. */
    public void finish() throws IOException {
        Files.deleteIfExists(unfinishedMark);
    }
}

package dev.streamgauge.internal.folder;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says where a sweep is kept, and which of the runs that are already there it may reuse.
 *
 * @param path null to keep nothing
 * @param shardIndex lists the points in place of the folder's own index, so that several shards can share the folder
 * @param shardFields more fields for that index
 */
public record SweepFolder(@Nullable Path path, @Nullable Path shardIndex, Map<String, ?> shardFields, Reuse reuse) {
    /** Which of the stored runs a sweep takes as its own. The rest are kept in a folder beside them. */
    public enum Reuse {
        ALL,
        /** Only those of a sweep that did not finish, since a server may have changed in ways that cannot be seen. */
        UNFINISHED,
        NONE
    }

    public SweepFolder(@Nullable Path path) {
        this(path, null, Map.of(), Reuse.UNFINISHED);
    }

    public SweepFolder at(Path folder) {
        return new SweepFolder(folder, shardIndex, shardFields, reuse);
    }

    public SweepFolder reusing(Reuse which) {
        return new SweepFolder(path, shardIndex, shardFields, which);
    }
}

package dev.streamgauge.internal.folder;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a sweep is kept.
 *
 * @param path null to keep nothing
 * @param shardIndex lists the points in place of the folder's own index, so that several shards can share the folder
 * @param shardFields more fields for that index
 */
public record SweepFolder(@Nullable Path path, @Nullable Path shardIndex, Map<String, ?> shardFields, Reuse reuse) {
    /** Which of the runs that the folder holds a sweep may take as its own. The rest are kept in a folder beside them. */
    public enum Reuse {
        ALL,
        /** For a verdict: not those of a finished sweep on a server or dataset that may have changed unseen. */
        VERIFIED,
        NONE
    }

    public SweepFolder(@Nullable Path path) {
        this(path, null, Map.of(), Reuse.ALL);
    }

    public SweepFolder at(Path folder) {
        return new SweepFolder(folder, shardIndex, shardFields, reuse);
    }

    public SweepFolder reusingAtMost(Reuse most) {
        return new SweepFolder(path, shardIndex, shardFields, Collections.max(List.of(reuse, most)));
    }
}

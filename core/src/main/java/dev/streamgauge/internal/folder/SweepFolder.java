package dev.streamgauge.internal.folder;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says where a sweep saves its runs, and which stored runs it may reuse.
 *
 * @param path null to keep nothing
 * @param shardIndex lists the points in place of the folder's own index, so that several shards can share the folder
 * @param shardFields more fields for that index
 */
public record SweepFolder(@Nullable Path path, @Nullable Path shardIndex, Map<String, ?> shardFields, Reuse reuse) {
    /** Which stored runs a sweep may reuse. The others are moved to a subfolder. */
    public enum Reuse {
        ALL,
        /** Used for gates: a finished sweep is not reused if its server or dataset may have changed undetected. */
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

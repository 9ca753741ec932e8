package dev.streamgauge.internal.trace;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Tracks the prompt prefixes that an unbounded prefix cache would hold, which gives a trace's ideal hit rate. A block
 * is a hit only if it follows the same blocks as when it was seen before.
 */
final class SeenBlocks {

    private final boolean idsStandForPrefixes;

    /**
     * A sparse bit set of the ids seen, if ids stand for prefixes. Such ids are numbered densely, so 64 neighbours
     * share one entry.
     */
    private final Map<Long, long[]> idBits = new HashMap<>();

    /** For other ids, the hash of each prefix is kept in this open-addressing table, in which 0 marks an empty slot. */
    private long[] hashes = new long[16];

    private int hashCount;

    /** {@code idsStandForPrefixes} is false for a trace, such as Bailian's, that gives a block one id wherever it stands. */
    SeenBlocks(boolean idsStandForPrefixes) {
        this.idsStandForPrefixes = idsStandForPrefixes;
    }

    /** Remembers a prompt's blocks, and returns how many of the leading ones were there already. */
    int admit(long[] ids) {
        int leading = 0;
        long prefix = 0;
        for (int i = 0; i < ids.length; i++) {
            boolean isNew;
            if (idsStandForPrefixes) {
                isNew = addId(ids[i]);
            } else {
                prefix = chained(prefix, ids[i]);
                isNew = addHash(prefix);
            }
            if (leading == i && !isNew) {
                leading++;
            }
        }
        return leading;
    }

    private static long chained(long prefix, long id) {
        long mixed = (prefix + id + 1) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
        return (mixed ^ (mixed >>> 32)) | 1;
    }

    private boolean addId(long id) {
        long[] word = idBits.computeIfAbsent(id >>> 6, key -> new long[1]);
        boolean isNew = (word[0] & 1L << id) == 0;
        word[0] |= 1L << id;
        return isNew;
    }

    private boolean addHash(long hash) {
        if (hashCount > hashes.length / 4 * 3) {
            long[] full = hashes;
            hashes = new long[2 * full.length];
            hashCount = 0;
            Arrays.stream(full).filter(each -> each != 0).forEach(this::addHash);
        }
        int slot = (int) (hash >>> 1) & (hashes.length - 1);
        while (hashes[slot] != 0 && hashes[slot] != hash) {
            slot = (slot + 1) & (hashes.length - 1);
        }
        boolean isNew = hashes[slot] == 0;
        hashes[slot] = hash;
        hashCount += isNew ? 1 : 0;
        return isNew;
    }
}

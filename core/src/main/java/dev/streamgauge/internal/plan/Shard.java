package dev.streamgauge.internal.plan;

import dev.streamgauge.internal.Checks;
import java.util.PrimitiveIterator;

/**
 * Identifies one client's share of a load that several clients send together, and picks the items that fall to it when
 * the shards take them in turn. The index counts from 0.
 */
public record Shard(int index, int count) {
    public static final Shard WHOLE = new Shard(0, 1);
    private static final int MAX_SHARDS = 10_000;

    public Shard {
        Checks.between("the shard's index", index, 0, Checks.between("the number of shards", count, 1, MAX_SHARDS) - 1);
    }

    /** Reads what {@link #toString} wrote. */
    static Shard parse(String name, String text) {
        String[] parts = Checks.matching(name, text, "\\d{1,5}/\\d{1,5}", "an index and a count, such as 0/4")
                .split("/", -1);
        return new Shard(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]));
    }

    /** Returns how many of {@code total} items this shard gets when the shards take items in turn. */
    public int shareOf(int total) {
        return total / count + (index < total % count ? 1 : 0);
    }

    /** Converts the index of an item within this shard to its index in the whole load. */
    public long positionOf(long item) {
        return index + item * count;
    }

    public PrimitiveIterator.OfLong select(PrimitiveIterator.OfLong whole, int total) {
        return new PrimitiveIterator.OfLong() {
            private long consumed;
            private long returned;

            @Override
            public boolean hasNext() {
                return returned < shareOf(total);
            }

            @Override
            public long nextLong() {
                for (long wanted = positionOf(returned++); consumed++ < wanted; ) {
                    whole.nextLong();
                }
                return whole.nextLong();
            }
        };
    }

    /** Such as {@code shard-2-of-4}. */
    public String fileStem() {
        return "shard-" + index + "-of-" + count;
    }

    @Override
    public String toString() {
        return index + "/" + count;
    }
}

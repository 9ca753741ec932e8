package dev.streamgauge.bench;

/**
 * Says how a {@link Comparison}'s second side compares with its first. It is not an enum, so that values can be added; each value is a
 * single object.
 */
public final class Verdict {
    /** The whole interval lies on the good side of no change, and not all of it within the tolerance. */
    public static final Verdict BETTER = new Verdict("better");
    /** The whole interval lies on the bad side of no change, and not all of it within the tolerance. */
    public static final Verdict WORSE = new Verdict("worse");
    /** The whole interval lies within the tolerance. */
    public static final Verdict SAME = new Verdict("same");
    /** There is no interval, or it holds both no change and a change that would matter. */
    public static final Verdict INCONCLUSIVE = new Verdict("inconclusive");

    private final String name;

    private Verdict(String name) {
        this.name = name;
    }

    @Override
    public String toString() {
        return name;
    }
}

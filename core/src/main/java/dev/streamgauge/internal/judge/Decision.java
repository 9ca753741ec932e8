package dev.streamgauge.internal.judge;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.FigureWithError;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;

/**
 * What the evidence says about one objective, or one metric of a gate. It passes if the whole interval is on the good side of the
 * limit, fails if the whole interval is on the bad side, and is otherwise undecided.
 *
 * @param text the figures and, if it is undecided, a sentence on what would decide it
 * @param growth by what factor the measurements must grow to decide it; 0 unless there is a remedy
 * @param looksMet whether the figure itself is on the good side, whatever its interval
 */
public record Decision(Verdicts.Status status, String text, Remedy remedy, double growth, boolean looksMet) {
    /** If a figure needs this many times the measurements, it is so near its limit that no estimate of the need means anything. */
    private static final double MAX_GROWTH = 1000;

    private static final String WOULD_DECIDE = " would decide it";

    /** What more measuring must add to decide it. */
    public enum Remedy {
        NONE,
        REQUESTS,
        /** Fresh servers, or more runs if there is only one server. */
        FORKS
    }

    static Decision pass(String text) {
        return new Decision(Verdicts.Status.PASS, text, Remedy.NONE, 0, true);
    }

    static Decision fail(String text) {
        return new Decision(Verdicts.Status.FAIL, text, Remedy.NONE, 0, false);
    }

    /** For a result that more of the same measurements would not make valid. */
    static Decision invalid(String figures, String why, boolean looksMet) {
        return new Decision(Verdicts.Status.UNDECIDED, figures + ". " + why + ".", Remedy.NONE, 0, looksMet);
    }

    /** {@code count} is how many of the {@code noun} have been measured so far. */
    static Decision needsMore(String figures, Remedy remedy, double growth, long count, String noun, boolean looksMet) {
        String advice = growth < MAX_GROWTH
                ? "About " + Text.count((long) Math.ceil(growth * count - 1e-6), noun) + WOULD_DECIDE
                : "The figure is almost exactly at the limit, so only many more " + noun
                        + "s, or another limit, could decide it";
        return new Decision(
                Verdicts.Status.UNDECIDED,
                figures + ". " + advice + ".",
                remedy,
                Math.min(growth, MAX_GROWTH),
                looksMet);
    }

    /** Decides on a figure whose error comes from the spread of its runs, or from within them. */
    static Decision needsMore(String figures, FigureWithError figure, double growth, Point point, boolean looksMet) {
        return switch (figure.basis()) {
            case FORKS -> needsMore(figures, Remedy.FORKS, growth, point.forks().size(), "fork", looksMet);
            case ITERATIONS ->
                needsMore(figures, Remedy.FORKS, growth, PointData.runsOf(point).count(), "run", looksMet);
            case QUESTIONS -> needsMore(figures, Remedy.NONE, growth, figure.runs(), "question", looksMet);
            case REQUESTS, NONE ->
                needsMore(figures, Remedy.REQUESTS, growth, PointData.requestsIn(point), "request", looksMet);
        };
    }

    /** Words the advice for a gate, whose baseline has to be as large. */
    Decision forBothSides() {
        return new Decision(
                status,
                text.replace(WOULD_DECIDE + ".", " on each side" + WOULD_DECIDE + "."),
                remedy,
                growth,
                looksMet);
    }

    public boolean isUndecided() {
        return status == Verdicts.Status.UNDECIDED;
    }

    Verdicts.Line line(String point, String check, String lead, boolean allowsUndecided) {
        return new Verdicts.Line(
                isUndecided() && allowsUndecided ? Verdicts.Status.ALLOWED : status, point, check, lead + text);
    }
}

package dev.streamgauge.internal.judge;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.metric.MetricNames;
import org.jspecify.annotations.Nullable;

/**
 * One reason why a result does not pass, with the words that tell it to the user.
 *
 * @param growth by what factor the measurements must grow to remove an undecided miss; 0 if more of them would not
 * @param check the limit that was missed, if it was one
 */
public record Miss(
        Reason reason, String text, double growth, @Nullable LimitCheck check) {
    public enum Reason {
        /** The point lacks a run, or a run was cut short. */
        INCOMPLETE,
        FAILED_REQUESTS,
        /** An accuracy check or a profiler did not work. */
        CHECK_FAILED,
        /** The server fell behind its load. */
        OVERLOADED,
        /** The requests were not sent at the rate that was asked for. */
        RATE_MISSED,
        /** Fewer sessions were in flight than the cap that was being tested. */
        CONCURRENCY_NOT_REACHED,
        LIMIT,
        /** A figure is beyond its limit, but the evidence does not show that it must be. */
        LIKELY_LIMIT,
        /** The figures look good, but the evidence does not show that they are. */
        UNPROVEN,
        /** The figures pass, but any load needs longer runs than these before it counts as a search's answer. */
        UNCONFIRMED,
        /** The requests stopped before a queue could have built. */
        TOO_SHORT
    }

    public Miss(Reason reason, String text) {
        this(reason, text, 0);
    }

    public Miss(Reason reason, String text, double growth) {
        this(reason, text, growth, null);
    }

    /** Returns the reason in few enough words for a table, which has the figure in a column of its own. */
    public String summary() {
        // A limit can also be missed by failed requests, or by the wait to be sent, and only the whole text says that.
        if (check == null || (reason == Reason.LIMIT && !(check.ratioToLimit() > 1))) {
            return text;
        }
        String limit = Text.plain(check.limit())
                + (check.metric().unit().matches("share|score|count")
                        ? ""
                        : " " + check.metric().unit());
        String beyond = check.relation() == LimitCheck.Relation.AT_LEAST ? "under " : "over ";
        String verb = switch (reason) {
            case LIMIT -> " is " + beyond;
            case LIKELY_LIMIT -> " looks to be " + beyond;
            default -> " is not shown to stay within ";
        };
        return MetricNames.title(check.metric()) + verb + limit;
    }

    public boolean isUndecided() {
        return reason == Reason.LIKELY_LIMIT || looksGood();
    }

    /** Whether the point would pass if more measuring bore its figures out. */
    public boolean looksGood() {
        return reason == Reason.UNPROVEN || reason == Reason.UNCONFIRMED || reason == Reason.TOO_SHORT;
    }

    @Override
    public String toString() {
        return text;
    }
}

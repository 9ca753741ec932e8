package dev.streamgauge.internal.search;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Miss;
import dev.streamgauge.internal.judge.Validity;
import dev.streamgauge.internal.search.Bracket.MeasuredProbe;
import java.util.Optional;
import java.util.stream.Stream;

/** Words the verdict and the answer of a search that has ended. */
record SearchAnswer(Bracket bracket) {
    /** A search passes if it showed that a load meets the objectives, and then finished or spent its budget. */
    Verdicts.Line verdict(String point) {
        String goal = bracket.spec().kind() + " meets " + bracket.spec().objectives();
        Verdicts.Status status = Verdicts.Status.FAIL;
        String text = "the search did not finish";
        Verdicts.Status undecided =
                bracket.spec().objectives().allowsUndecided() ? Verdicts.Status.ALLOWED : Verdicts.Status.UNDECIDED;
        if (!bracket.isComplete() && bracket.isBudgetSpent() && bracket.best().isEmpty()) {
            status = undecided;
            text = "the search spent its budget; a larger one, or a narrower range, would decide it";
        } else if ((bracket.isComplete() || bracket.isBudgetSpent())
                && bracket.best().isPresent()) {
            status = bracket.spec().objectives().allowsUndecided() ? Verdicts.Status.ALLOWED : Verdicts.Status.PASS;
            text = "a " + goal;
        } else if (bracket.isComplete() && bracket.lowestUndecided().isPresent()) {
            status = undecided;
            text = "it is not shown that any " + goal + "; at "
                    + bracket.lowestUndecided().get();
        } else if (bracket.isComplete()) {
            text = "no " + goal + "; at "
                    + bracket.probeAt(bracket.spec().lowest()).orElseThrow();
        }
        return new Verdicts.Line(status, point, Verdicts.SEARCH_CHECK, point + ": " + text);
    }

    /** {@code loadName} is what was searched, such as "concurrency". */
    String text(String loadName) {
        MeasuredProbe best = bracket.highestPassed().orElse(null);
        StringBuilder answer = new StringBuilder(
                best == null
                        ? "No " + loadName + " passed"
                        : "Highest passing " + loadName + ": " + Text.plain(best.load()));
        if (best != null) {
            answer.append(bracket.spec().objectives().allowsUndecided() ? ", by the looks of " : ", shown by ")
                    .append(Text.count(best.requests(), "request"));
            if (bracket.measured().stream().noneMatch(MeasuredProbe::isRuledOut)) {
                answer.append(", and none failed");
            }
        }
        bracket.upTo()
                .ifPresent(load ->
                        answer.append(". Up to " + Text.plain(load) + " looked good, but could not be confirmed"));
        Optional<MeasuredProbe> bound = bracket.probeAt(bracket.lowestRuledOut());
        bound.ifPresent(probe -> answer.append(". At " + Text.plain(probe.load()) + ", "
                + probe.misses().get(0).summary()));
        if (bound.stream()
                .flatMap(probe -> probe.misses().stream())
                .anyMatch(miss -> miss.reason() == Miss.Reason.CONCURRENCY_NOT_REACHED)) {
            answer.append(". The workload could not keep more in flight, so the server may take more");
        }
        if (Stream.concat(bound.stream(), Stream.ofNullable(best))
                .anyMatch(probe -> Validity.isClientLimited(probe.point()))) {
            answer.append(". The client was the bottleneck there, so the server may take more");
        }
        if (!bracket.isComplete()) {
            answer.append(" (the search stopped early: "
                    + (bracket.isBudgetSpent()
                            ? "its budget was spent)"
                            : "the server was lost, or it was interrupted)"));
        }
        return answer.toString();
    }
}

package dev.streamgauge.internal.measure;

import static dev.streamgauge.internal.plan.WorkloadSettings.GOODPUT_LIMITS;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.spec.RefusedFields;
import dev.streamgauge.internal.steadystate.Overload;
import dev.streamgauge.internal.steadystate.Stalls;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Finding.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Checks a finished run for reasons to distrust its figures, such as failures, a missed rate or unplanned cache hits,
 * and reports them as findings. It needs only the measurements and the workload, so it also runs on journals and merged
 * results.
 */
public final class Audit {
    private static final int MAX_LISTED = 10;
    private static final long LATE_SEND_NANOS = 50_000_000;

    private static final double MIN_OVERLAP = 0.8;

    private final MeasuredRun run;
    private final RunFacts facts;
    private final List<Finding> findings = new ArrayList<>();

    private Audit(MeasuredRun run, RunFacts facts) {
        this.run = run;
        this.facts = facts;
    }

    /** Audits each part of a mix against its own workload. Any other run is one part with an empty name. */
    public static List<Finding> byPart(RunData data, BiFunction<RunPlan, String, RunFacts> facts) {
        MeasuredRun whole = new MeasuredRun(data);
        if (whole.parts().isEmpty()) {
            return Copies.joined(of(data, facts.apply(data.plan(), "")), sampling(whole));
        }
        List<Finding> all = new ArrayList<>(sampling(whole));
        for (String name : whole.parts()) {
            MeasuredRun part = (MeasuredRun) whole.part(name);
            of(part.data(), facts.apply(data.plan(), name))
                    .forEach(found -> all.add(Summaries.reworded(found, name + ": " + found.message())));
            if (part.duration().toNanos() < MIN_OVERLAP * whole.duration().toNanos()) {
                all.add(Finding.note(
                        Kind.SETUP,
                        name + " ended after " + Text.time(part.duration().toNanos()) + " of "
                                + Text.time(whole.duration().toNanos())
                                + ", and the rest ran without it. Give the mix a duration to keep them together."));
            }
        }
        return all;
    }

    private static List<Finding> sampling(MeasuredRun run) {
        if (run.window().totals() == null) {
            return List.of();
        }
        String message = "The run was too long to keep every request, so it keeps "
                + Text.count(run.requests().size()) + " of "
                + Text.count(Summaries.requestsOf(run))
                + ". Its totals, throughputs and mean latencies are exact, and its percentiles"
                + " keep three digits. Other figures, such as goodput and those of a turn, a stage or the steady state, come from the sample.";
        return List.of(Finding.note(Kind.SAMPLED, message));
    }

    public static List<Finding> of(RunData data, RunFacts facts) {
        Audit audit = new Audit(new MeasuredRun(data), facts);
        audit.failures();
        audit.cancellations();
        audit.missedRate();
        audit.shortOutputs();
        audit.longOutputs();
        audit.inputMismatch();
        audit.truncatedHistory();
        audit.findings.addAll(TokenAudit.of(audit.run, facts));
        audit.prefixCache();
        audit.estimates();
        audit.unanswered();
        audit.resends();
        audit.unjudgedGoodput();
        audit.steadyStateAnalysis();
        audit.findings.addAll(GatewayAudit.of(audit.run));
        ResultTable.fewSamples(audit.run, 99).ifPresent(audit.findings::add);
        return audit.findings;
    }

    private void steadyStateAnalysis() {
        findings.addAll(run.steadyStateAnalysis().findings());
        findings.addAll(run.stageTimeline().findings(run.window()));
        if (run.stageTimeline().stages().isEmpty() && !run.plan().hasConstantLoad()) {
            Overload.in(run.window().rows()).ifPresent(findings::add);
        }
        Stalls.in(run.window(), run.timeline()).ifPresent(findings::add);
    }

    private void failures() {
        List<RequestRow> rows = run.window().rows();
        run.failures().forEach((kind, count) -> {
            List<RequestRow> failed = rows.stream()
                    .filter(row -> row.failure != null && row.failure.kind().equals(kind))
                    .toList();
            String detail;
            if (failed.isEmpty()) {
                detail = "none of them is in the sample";
            } else if (kind.equals(FailureKind.UNFINISHED)) {
                String listed =
                        Text.join(", ", failed.subList(0, Math.min(failed.size(), MAX_LISTED)), row -> "#" + row.index);
                detail = "in flight when the run stopped: " + listed + (count > MAX_LISTED ? " and more" : "");
            } else if (kind.equals(FailureKind.CHECK)) {
                Map<String, Integer> messages = MeasuredRun.countByFrequency(
                        failed.stream().map(row -> row.failure().orElseThrow().message()),
                        run.window().rowSampling().failures());
                detail = Text.join(
                        "; ",
                        messages.entrySet().stream().limit(MAX_LISTED).toList(),
                        message -> message.getKey() + " (" + Text.count(message.getValue()) + ")");
            } else {
                Map<String, Integer> messages = MeasuredRun.countByFrequency(
                        failed.stream().map(row -> row.failure().orElseThrow().message()), 1);
                String others = " (and " + Text.count(messages.size() - 1L, "other message") + ")";
                String commonest = messages.keySet().iterator().next();
                detail = commonest + (messages.size() > 1 ? others : "");
                if (kind.equals(FailureKind.HTTP_STATUS)) {
                    detail += isCustomApi() ? adviceOnService(commonest) : RefusedFields.adviceOn(commonest);
                }
            }
            String share = Text.count(count) + " of " + Text.count(Summaries.requestsOf(run), "request");
            warn(Kind.FAILURES, share + " failed as " + kind + ": " + detail);
        });
    }

    /** A service is not checked before the run, so its refusals get the advice that a check would give. */
    private String adviceOnService(String failure) {
        if (failure.matches("(?s)HTTP 40[13].*")) {
            return " Give its credentials with --header or --header-file, or from Java with Workload.header.";
        }
        return failure.matches("(?s)HTTP 40[45].*")
                ? " Check the route: " + run.metadata().get("endpoint.url")
                : "";
    }

    private boolean isCustomApi() {
        return CustomApiSettings.isCustom(run.plan().workload());
    }

    private void cancellations() {
        String share = Text.count(run.cancelled()) + " of " + Text.count(Summaries.requestsOf(run), "request")
                + " were cancelled, because their users gave up. ";
        long leftOut = run.count(row -> row.isLeftOutOfLatencies);
        if (run.window().count(row -> row.isCancelled() && !row.isLeftOutOfLatencies) > 0) {
            warn(
                    Kind.CANCELLED,
                    share
                            + "They were the slowest, and the latencies leave them out. An objective counts them as never answered.");
        } else if (run.cancelled() > 0 || leftOut > 0) {
            note(
                    Kind.CANCELLED,
                    share + "The latencies are of the users who would not have given up"
                            + (leftOut == 0
                                    ? "."
                                    : ", so they also leave out " + Text.count(leftOut, "request")
                                            + " that ended in time."));
        }
    }

    private void missedRate() {
        List<RequestRow> rows = run.window().rows();
        Samples delays = Samples.of("send delay", rows.stream().mapToLong(RequestRow::sendDelayNanos));
        if (delays.isEmpty() || delays.percentile(95).toNanos() < LATE_SEND_NANOS) {
            return;
        }
        List<RequestRow> arrivals = rows.stream().filter(RequestRow::isArrival).toList();
        long lastDue = arrivals.stream().mapToLong(row -> row.dueNanos).max().orElse(0);
        String rates = ", at " + Text.decimals(run.achievedRate().orElse(0), 2) + "/s where "
                + Text.decimals(run.window().count(RequestRow::isArrival) * 1e9 / Math.max(1, lastDue), 2)
                + "/s was planned";
        // A conversation holds its slot while it thinks, when it has nothing in flight.
        boolean capped = facts.cap() > 0
                && lastDue > 0
                && (run.peakConcurrency() >= facts.cap()
                        || run.turnFigures().peakConversations().orElse(0) >= facts.cap());
        warn(
                Kind.RATE_MISSED,
                "Requests were sent up to " + Text.time(delays.max().toNanos()) + " after they were due"
                        + (lastDue > 0 ? rates : "")
                        + (capped ? ", because the concurrency cap of " + facts.cap() + " was full" : "")
                        + ". TTFT and E2EL start at the send and leave that wait out; use the latencies from the due time.");
    }

    private void shortOutputs() {
        // To a service the limit is only a cap, since it cannot be told to ignore end-of-sequence.
        long count = isCustomApi() ? 0 : run.count(RequestRow::isShort);
        if (count > 0) {
            double share = run.outputTokens() / (double) run.sum(RequestRow::plannedOutputTokens);
            warn(
                    Kind.SHORT_OUTPUTS,
                    run.shareOfReplies(count) + " had fewer tokens than asked for; the run got " + Text.percent(share)
                            + " of the planned output (finish reasons: " + run.finishReasons() + "). "
                            + (facts.ignoreEos()
                                    ? "The server may not honour ignore_eos, or its context may be full."
                                    : "Set ignore-eos for fixed lengths.")
                            + (facts.endOfSequenceCaveat().isEmpty() ? "" : " " + facts.endOfSequenceCaveat()));
        }
    }

    private void longOutputs() {
        // Some servers count an end-of-sequence token on top of the limit, and an estimate may count pieces of tokens.
        long count = run.count(row -> row.maxOutputTokens > 0
                && row.outputTokens
                        > (row.estimated ? 2.0 : 1.0)
                                * Math.max(facts.choices(), row.choices)
                                * (row.maxOutputTokens + 1.0));
        if (count > 0) {
            warn(
                    Kind.LONG_OUTPUTS,
                    run.shareOfReplies(count) + " had more tokens than asked for: " + Text.count(run.outputTokens())
                            + " in all, for a limit of "
                            + Text.count(run.sum(RequestRow::plannedOutputTokens)) + ". "
                            + (facts.lengthField().equals("max_completion_tokens")
                                    ? "The server may not know max_completion_tokens; put max_tokens in the extra body."
                                    : "The server does not keep to " + facts.lengthField() + "."));
        }
    }

    private void inputMismatch() {
        // A later turn's plan is only an estimate, since a reply may be tokenized differently from how it was
        // generated.
        IntSummaryStatistics differences = run.successes()
                .filter(row -> row.isArrival() || row.blockTokens != RequestRow.ABSENT)
                .filter(row ->
                        row.plannedInputTokens != RequestRow.ABSENT && row.reportedInputTokens != RequestRow.ABSENT)
                .mapToInt(row -> row.reportedInputTokens - row.plannedInputTokens)
                .filter(difference -> difference != 0)
                .summaryStatistics();
        if (differences.getCount() == 0) {
            return;
        }
        String range = String.format(Locale.ROOT, "%+d", differences.getMin())
                + (differences.getMin() == differences.getMax()
                        ? ""
                        : String.format(Locale.ROOT, " to %+d", differences.getMax()));
        String message = "The server's count of input tokens differs from the plan by " + range + " in "
                + Text.count(differences.getCount() * run.window().rowSampling().successes(), "prompt") + ". ";
        if (isCustomApi()) {
            note(Kind.INPUT_MISMATCH, message + "A service adds its own text; the totals are the service's.");
        } else if (facts.templated() && differences.getMin() > 0) {
            note(Kind.INPUT_MISMATCH, message + "A chat template adds tokens; the totals are the server's.");
        } else {
            warn(
                    Kind.INPUT_MISMATCH,
                    message + "Check that the tokenizer is the model's; the totals are the server's.");
        }
    }

    /** A turn that adds to its history has more input than the turn before it, unless the server has cut that history. */
    private void truncatedHistory() {
        long cut = 0;
        for (List<RequestRow> turns : run.turnFigures().conversations()) {
            for (int i = 1; i < turns.size(); i++) {
                RequestRow turn = turns.get(i);
                int before = turns.get(i - 1).reportedInputTokens;
                boolean didNotGrow =
                        turn.reportedInputTokens != RequestRow.ABSENT && turn.reportedInputTokens <= before;
                if (didNotGrow
                        && turn.blockTokens == RequestRow.ABSENT
                        && turn.plannedInputTokens > before + CacheHits.TEMPLATE_TOKENS / 3) {
                    cut++;
                }
            }
        }
        if (cut > 0) {
            warn(
                    Kind.INPUT_MISMATCH,
                    "In " + Text.count(cut * run.turnFigures().weight(), "turn")
                            + " the history grew and the server's count of input tokens did not. The server may be cutting the history to fit its context, so give it a longer one.");
        }
    }

    private void prefixCache() {
        long cached = run.sum(row -> Math.max(0, row.cachedTokens));
        double share = cached / (double) Math.max(1, Math.max(cached, run.inputTokens()));
        Optional<Finding> warning = CacheHits.warningOf(run, share);
        if (warning.isPresent()) {
            findings.add(warning.get());
        } else if (cached > 0 && run.turnFigures().idealHitRate().isEmpty()) {
            note(
                    Kind.PREFIX_CACHE,
                    "The server took " + Text.count(cached, "input token") + " (" + Text.percent(share)
                            + ") from its prefix cache.");
        }
    }

    private void estimates() {
        long disputed = run.count(row -> row.usageTooLow);
        if (disputed > 0) {
            warn(
                    Kind.ESTIMATED_TOKENS,
                    run.shareOfReplies(disputed)
                            + " had more events with text than their usage has tokens, so the usage is not believed."
                            + " Their output tokens are estimated: from their text if it was kept and there is a tokenizer, and otherwise as one an event.");
        }
        long outputs = run.count(row -> row.estimated && !row.usageTooLow);
        if (outputs > 0 && isCustomApi()) {
            estimatesOfCustomApi(outputs);
        } else if (outputs > 0) {
            warn(
                    Kind.ESTIMATED_TOKENS,
                    run.shareOfReplies(outputs)
                            + " had no usage, so their output tokens are estimated: from their text if it was kept and"
                            + " there is a tokenizer, and otherwise as one an event. TPOT and throughput rest on that.");
        }
        long uncounted = run.count(row -> row.reportedInputTokens == RequestRow.ABSENT);
        run.plan()
                .workload()
                .find(CustomApiSettings.REPLY_INPUT_TOKENS)
                .filter(pointer -> uncounted > 0)
                .ifPresent(pointer -> warn(
                        Kind.ESTIMATED_TOKENS,
                        run.shareOfReplies(uncounted) + " had no count of input tokens at " + pointer
                                + ", so their planned lengths are used; check that pointer."));
        long unknown = run.count(row -> row.inputTokens().isEmpty());
        if (unknown > 0) {
            String message = run.shareOfReplies(unknown)
                    + " have no input count from the server or the dataset; the input total leaves them out.";
            findings.add(
                    isCustomApi()
                            ? Finding.note(Kind.ESTIMATED_TOKENS, message)
                            : Finding.warning(Kind.ESTIMATED_TOKENS, message));
        }
    }

    /** Few services count tokens, so an estimate is a warning only if a count was expected or the estimate means nothing. */
    private void estimatesOfCustomApi(long replies) {
        boolean hasTokenizer = !run.metadata().getOrDefault("tokenizer", "none").equals("none");
        String estimate = "The output tokens of " + run.shareOfReplies(replies) + " are estimated, "
                + (hasTokenizer ? "by the tokenizer." : "as one for each event.");
        Optional<String> field = run.plan().workload().find(CustomApiSettings.REPLY_OUTPUT_TOKENS);
        if (field.isPresent()) {
            warn(Kind.ESTIMATED_TOKENS, estimate + " They had no count at " + field.get() + "; check that pointer.");
        } else if (!hasTokenizer && run.count(row -> row.tokenEvents == 0) > 0) {
            warn(
                    Kind.ESTIMATED_TOKENS,
                    estimate
                            + " A reply that was not streamed counts as one token, so go by requests a second, or name a tokenizer or the reply's count.");
        } else {
            note(Kind.ESTIMATED_TOKENS, estimate + " TPOT and token throughput rest on that.");
        }
    }

    private void unanswered() {
        long count = run.count(row -> row.reasoned && row.firstAnswerNanos == RequestRow.ABSENT);
        if (count > 0) {
            note(
                    Kind.NO_ANSWER,
                    run.shareOfReplies(count) + " held only reasoning; "
                            + Text.percent(1 - count / (double) run.successful())
                            + " reached an answer (finish reasons: " + run.finishReasons()
                            + "). Allow more output tokens to time answers.");
        }
    }

    private void unjudgedGoodput() {
        Map<String, Duration> limits =
                run.plan().workload().find(GOODPUT_LIMITS).orElse(Map.of());
        long count = run.count(row -> row.ttft().isEmpty());
        if (count > 0 && (limits.containsKey("ttft") || limits.containsKey("tpot"))) {
            warn(
                    Kind.SETUP,
                    run.shareOfReplies(count) + " were not streamed, so they have no TTFT or TPOT."
                            + " For goodput their whole latency is held to the TTFT limit, and any TPOT limit passes. Stream, or limit only e2el.");
        }
    }

    private void resends() {
        long count = run.window().count(row -> row.resent);
        if (count > 0) {
            note(
                    Kind.RESENT,
                    Text.count(count, "request")
                            + " met a connection that the server had just closed, and went again"
                            + " on a new one with the clock still running.");
        }
    }

    private void warn(Kind kind, String message) {
        findings.add(Finding.warning(kind, message));
    }

    private void note(Kind kind, String message) {
        findings.add(Finding.note(kind, message));
    }
}

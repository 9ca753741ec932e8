package dev.streamgauge.internal.run;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.control.ServerInfo;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.spec.DatasetSpec.Lengths;
import dev.streamgauge.internal.spec.RequestLimit;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.result.Finding;
import dev.streamgauge.workload.WorkloadException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Checks that a workload's requests fit in a server's context length and in its engine's other limits on a request's
 * tokens, before any time is spent on sending them.
 */
public final class ContextFit {
    private ContextFit() {}

    /**
     * Returns why the workload does not fit. It uses the workload's stated lengths, so it needs no server. The result
     * is empty if the requests fit, or if their lengths or the context length are not known yet.
     */
    public static Optional<String> problem(WorkloadSpec workload, OptionalInt contextLength) {
        return workload.parts().stream()
                .flatMap(part -> problem(part, contextLength).stream())
                .findFirst();
    }

    private static Optional<String> problem(WorkloadPart workload, OptionalInt contextLength) {
        Lengths lengths = workload.dataset().lengths().orElse(null);
        if (lengths == null || contextLength.isEmpty() || isTruncated(workload) || workload.maxModelLen() > 0) {
            return Optional.empty();
        }
        long output = longestOutput(workload, lengths);
        return lengths.maxInput() + output <= contextLength.getAsInt()
                ? Optional.empty()
                : Optional.of("its longest request " + needs(lengths.maxInput(), output) + ", and the server's is "
                        + contextLength.getAsInt() + ". Use shorter lengths, or give the server a longer context");
    }

    /** Returns why the workload does not fit an engine's limit other than the context length. */
    public static Optional<String> problem(WorkloadSpec workload, RequestLimit limit) {
        return workload.parts().stream()
                .flatMap(part -> problem(part, limit).stream())
                .findFirst();
    }

    private static Optional<String> problem(WorkloadPart workload, RequestLimit limit) {
        return workload.dataset()
                .lengths()
                .filter(lengths -> !isTruncated(workload))
                .map(lengths -> lengths.maxInput() + (limit.countsOutput() ? longestOutput(workload, lengths) : 0))
                .filter(tokens -> tokens > limit.tokens())
                .map(tokens -> "its longest " + (limit.countsOutput() ? "request" : "prompt") + " has " + tokens
                        + " tokens, and the server takes " + limit.tokens() + ", because " + limit.reason());
    }

    private static long longestOutput(WorkloadPart workload, Lengths lengths) {
        Protocol api = Protocols.of(workload);
        if (!api.generates()) {
            return 0;
        }
        return workload.body().get(api.lengthField()) instanceof Integer given ? given : lengths.maxOutput();
    }

    public static void require(Object subject, WorkloadSpec workload, Optional<RequestLimit> limit) {
        limit.filter(RequestLimit::isCertain)
                .flatMap(certain -> problem(workload, certain))
                .ifPresent(why -> {
                    throw new WorkloadException(subject + " cannot run: " + why);
                });
    }

    public static void require(Object subject, WorkloadSpec workload, OptionalInt contextLength) {
        problem(workload, contextLength).ifPresent(why -> {
            throw new WorkloadException(subject + " cannot run: " + why);
        });
    }

    /** Checks the requests that have been made against the context length that the server reports. */
    static void require(
            WorkloadPart workload, List<RequestRow> requests, ServerInfo server, RunAnnotations annotations) {
        int maxModelLen = server.maxModelLen();
        RequestRow longest = requests.stream()
                .max(Comparator.comparingLong(ContextFit::tokensOf))
                .orElse(null);
        if (maxModelLen == 0 || isTruncated(workload) || longest == null) {
            return;
        }
        if (tokensOf(longest) > maxModelLen) {
            boolean varied = workload.dataset().lengths().filter(Lengths::vary).isPresent();
            String hint =
                    ". If --random-range-ratio came from InferenceX or SGLang, add --range-ratio-style inferencex";
            throw new WorkloadException("The longest request " + needs(inputOf(longest), longest.maxOutputTokens)
                    + ", and the server's max_model_len is " + maxModelLen
                    + ". Use shorter lengths, or send them anyway (--skip-checks, or LoadTest.skipChecks)"
                    + (varied ? hint : ""));
        }
        if (tokensOf(longest) > maxModelLen - server.reservedContextTokens()) {
            annotations.add(Finding.note(
                    Finding.Kind.SETUP,
                    "The longest request comes within " + Text.count(server.reservedContextTokens(), "token")
                            + " of the server's context."
                            + " Older releases of its engine refuse such a request, or cut its output."));
        }
    }

    private static boolean isTruncated(WorkloadPart workload) {
        return workload.body().get("truncate_prompt_tokens") != null;
    }

    private static long tokensOf(RequestRow request) {
        return inputOf(request) + request.maxOutputTokens;
    }

    /** Each text of a batch has a context of its own. */
    private static long inputOf(RequestRow request) {
        return Math.max(0L, request.plannedInputTokens) / Math.max(1, request.inputs);
    }

    private static String needs(long input, long output) {
        return "needs a context of " + (input + output) + " tokens (" + input + " in, " + output + " out)";
    }
}

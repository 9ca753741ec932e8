package dev.streamgauge.toolkit.accuracy;

import dev.streamgauge.bench.Evaluation;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.toolkit.accuracy.internal.EvalRun;
import dev.streamgauge.toolkit.accuracy.internal.EvalSpec;
import dev.streamgauge.toolkit.imported.internal.LmEvalJson;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one task of lm-evaluation-harness under supervision. Immutable.
 *
 * <pre>{@code
 * Summary accuracy = LmEval.task("gsm8k").fewShot(5).limit(250).run(server);
 * assertThat(accuracy).hasAtLeast(LmEval.metric("gsm8k", "exact_match", "flexible-extract"), 0.8);
 * }</pre>
 */
public final class LmEval extends SpecHolder<EvalSpec> implements Evaluation {
    private LmEval(EvalSpec spec) {
        super(spec);
    }

    /** A task or a group, such as {@code gsm8k}. */
    public static LmEval task(String name) {
        Checks.matching("the task", name, "\\w[\\w.-]*", "one task's name, such as gsm8k");
        return new LmEval(new EvalSpec(name));
    }

    /**
     * A score for which higher is better, named {@code task.metric.filter}. The filter is always named, because a strict one
     * can score 0 on right answers; a task without filters has {@code none}.
     */
    public static Metric metric(String task, String metric, String filter) {
        return Metric.higherIsBetter(LmEvalJson.metricName(task, metric, filter), "score");
    }

    /** Examples before each question. The default is the task's. */
    public LmEval fewShot(int examples) {
        return new LmEval(spec().withFewShot(Checks.atLeast("fewShot", examples, 0)));
    }

    /** Asks only the first questions. */
    public LmEval limit(int questions) {
        return new LmEval(spec().withLimit(Checks.atLeast("limit", questions, 1)));
    }

    /** Applies the model's chat template; against a server, by using its chat route. */
    public LmEval chatTemplate() {
        return new LmEval(spec().withChatTemplate(true));
    }

    /**
     * Limits the length of each answer. The default is the task's, or else 256, which is too short for a reasoning
     * model.
     */
    public LmEval maxOutputTokens(int tokens) {
        return new LmEval(spec().withMaxOutputTokens(Checks.atLeast("maxOutputTokens", tokens, 1)));
    }

    /** The room that the context must leave for a prompt. The default is 200 for the question and for each example. */
    public LmEval maxInputTokens(int tokens) {
        return new LmEval(spec().withMaxInputTokens(Checks.atLeast("maxInputTokens", tokens, 1)));
    }

    /** Requests in flight against a server. The default is 32. */
    public LmEval maxConcurrency(int requests) {
        return new LmEval(spec().withMaxConcurrency(Checks.atLeast("maxConcurrency", requests, 1)));
    }

    /** A folder of your own tasks. */
    public LmEval includePath(Path folder) {
        return new LmEval(spec().withIncludePath(Checks.notNull("folder", folder)));
    }

    /** Adds an entry to {@code --model_args}, or replaces an entry that Streamgauge sets. */
    public LmEval modelArg(String name, Object value) {
        return new LmEval(spec().withModelArguments(Copies.plus(
                spec().modelArguments(), Checks.notBlank("a model argument's name", name), value.toString())));
    }

    /** Sets a variable for the {@code lm_eval} process. */
    public LmEval env(String name, String value) {
        return new LmEval(spec().withVariables(Copies.plus(spec().variables(), name, value)));
    }

    /** Where {@code lm_eval} is. The default is the PATH, or the launcher's place when it loads the model itself. */
    public LmEval in(Place place) {
        return new LmEval(spec().withLocation(Specs.of(Checks.notNull("place", place))));
    }

    /** Where its log and its own result file go. The default is the system's temporary folder. */
    public LmEval logFolder(Path folder) {
        return new LmEval(spec().withLogFolder(Checks.notNull("folder", folder)));
    }

    /** Sets a listener that gets a line at each step. By default the lines are logged at INFO. */
    public LmEval onProgress(Consumer<String> listener) {
        return new LmEval(spec().withProgress(Checks.notNull("listener", listener)));
    }

    /**
     * Evaluates the server, after checking that its context is long enough.
     *
     * @throws LaunchException if lm_eval is not installed or fails, with the end of its log
     * @throws IllegalArgumentException if the context is too short
     */
    @Override
    public Summary run(RunningServer server) {
        server.plan().ifPresent(plan -> spec().requireFit(plan.contextLength()));
        return run(server.endpoint());
    }

    /** Evaluates a server that Streamgauge did not launch. Only the endpoint's URL, model and API key are used. */
    public Summary run(Endpoint endpoint) {
        return new EvalRun(spec()).against(endpoint);
    }

    /**
     * Has lm_eval load the model itself, in the launcher's place and on its devices, with its variables and those of its
     * flags that lm_eval can take. Stop any server on those GPUs first.
     */
    public Summary runOffline(Vllm launcher) {
        return new EvalRun(spec()).offline(launcher);
    }

    /** The task, and each setting that can change its score. */
    @Override
    public String description() {
        Map<String, @Nullable Object> set = Json.object()
                .with("fewShot", spec().fewShot())
                .with("limit", spec().limit())
                .with("chatTemplate", spec().chatTemplate() ? true : null)
                .with("maxOutputTokens", spec().maxOutputTokens());
        set.putAll(spec().modelArguments());
        set.values().removeIf(Objects::isNull);
        return "lm_eval " + spec().task() + (set.isEmpty() ? "" : " " + Secrets.redact(set, secret -> {}));
    }

    @Override
    public String toString() {
        return description();
    }
}

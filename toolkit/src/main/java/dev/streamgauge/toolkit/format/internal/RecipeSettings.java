package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ClientSettings.ALLOW_UNDECIDED;
import static dev.streamgauge.internal.setting.ValueTypes.*;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.tune.TunerSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Declares the single-valued keys of Streamgauge's YAML format that belong to no server or workload: those at the top
 * level, under {@code tune} and under {@code accuracy}.
 */
public final class RecipeSettings {
    static final SettingGroup TOP_LEVEL = new SettingGroup("The top level of a recipe", Setting.Effect.NONE);
    public static final SettingGroup TUNE = new SettingGroup("The tuner", Setting.Effect.NONE);
    public static final SettingGroup ACCURACY = new SettingGroup("Accuracy", Setting.Effect.NONE);

    static final Setting<Integer> FORMAT_VERSION =
            TOP_LEVEL.declare("streamgauge", atLeast(1)).byDefault(1).help("The version of this format.");
    static final Setting<String> RECIPE_NAME =
            TOP_LEVEL.declare("name", TEXT).help("The name of the points. The default is the file's name.");
    static final Setting<Integer> FORKS =
            TOP_LEVEL.declare("forks", atLeast(1)).byDefault(3).help("How many fresh servers measure each point.");
    static final Setting<Integer> WARMUP_ITERATIONS = TOP_LEVEL
            .declare("warmup-iterations", atLeast(0))
            .byDefault(1)
            .help("How many unmeasured runs each fork starts with.");
    static final Setting<Integer> ITERATIONS =
            TOP_LEVEL.declare("iterations", atLeast(1)).byDefault(3).help("How many runs each fork measures.");
    static final Setting<Integer> BEYOND_NOISE = TOP_LEVEL
            .declare("beyond-noise", between(1, 1000))
            .help("The most forks that an undecided point gets, as budget-forks says too.");

    /** The keys at the top level that have a single value. */
    public static List<Setting<?>> topLevelKeys() {
        return Copies.joined(TOP_LEVEL.all(), List.<Setting<?>>of(ALLOW_UNDECIDED), ClientSettings.BUDGET.all());
    }

    static final Setting<String> MAXIMIZE = TUNE.declare("maximize", TEXT).help("The metric to raise.");
    static final Setting<String> MINIMIZE = TUNE.declare("minimize", TEXT).help("The metric to lower.");
    static final Setting<Integer> TUNING_STARTS = TUNE.declare("starts", between(1, TunerSpec.MAX_STARTS))
            .byDefault(TunerSpec.DEFAULT_STARTS)
            .help("The most server starts in all.");
    static final Setting<Duration> TUNING_TIME = TUNE.declare("time", TIME).help("Nothing is started after this long.");

    static final Setting<String> TASK = ACCURACY.declare("task", TEXT).help("The name of lm_eval's task.");
    static final Setting<Integer> FEW_SHOT =
            ACCURACY.declare("few-shot", atLeast(0)).help("How many examples go before each question.");
    static final Setting<Integer> QUESTION_LIMIT =
            ACCURACY.declare("limit", atLeast(1)).help("How many questions to ask.");
    static final Setting<Boolean> ASKS_AS_CHAT =
            ACCURACY.declareSwitch("chat-template").help("Ask through the chat route.");
    static final Setting<Integer> ANSWER_TOKENS =
            ACCURACY.declare("max-output-tokens", atLeast(1)).help("The token limit of each answer.");
    static final Setting<Integer> QUESTION_TOKENS =
            ACCURACY.declare("max-input-tokens", atLeast(1)).help("The length of the longest prompt.");
    static final Setting<Integer> QUESTIONS_AT_ONCE =
            ACCURACY.declare("max-concurrency", atLeast(1)).help("How many questions are in flight.");
    static final Setting<Path> TASK_FOLDER =
            ACCURACY.declare("include-path", PATH).help("A folder of your own tasks.");
    static final Setting<Path> EVAL_PROGRAM =
            ACCURACY.declare("program", PATH).help("Where lm_eval is, if it is not on the PATH.");

    private RecipeSettings() {}
}

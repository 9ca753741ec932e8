package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.toolkit.internal.ShellLine;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings of a {@code Recipe}, each named after its flag of {@code run}. A null setting leaves the choice to
 * the recipe's file. It also parses the added server arguments and variables, and writes the settings that affect a
 * measurement back as flags, with secrets redacted.
 *
 * @param models NAME=PATH pairs, as they were typed
 * @param trace the agents' sessions that InferenceX's agentic entries replay
 * @param variables NAME=VALUE pairs, as they were typed
 * @param allowedLoss a percentage, as it was typed
 * @param isTyped whether they come from the command line, so that advice can name a flag
 *
 * @param client the timeouts, objectives and budget of every point, in place of its own
 * @param baseUrl a running server on which a stored result's plan is run, in place of its own server
 * @param trustsPlan whether a stored result's plan may start programs, send keys and call other machines
 * @param loadTestCustomizer adds what watches each load test, such as the display of its progress
 */
@RecordBuilder
@RecordBuilder.Options(useUnmodifiableCollections = true)
public record RecipeOptions(
        List<String> only,
        @Nullable Integer forks,
        @Nullable Integer iterations,
        @Nullable String place,
        @Nullable String image,
        List<Integer> devices,
        List<String> models,
        @Nullable Path modelsRoot,
        @Nullable Path trace,
        List<String> serverArgs,
        List<String> variables,
        Settings supervision,
        boolean simulate,
        @Nullable Integer maxRequests,
        List<Profiler> profilers,
        JobFilters jobFilters,
        @Nullable Path out,
        SweepFolder.Reuse reuse,
        @Nullable Path baseline,
        @Nullable String allowedLoss,
        boolean records,
        boolean isTyped,

        Settings client,
        @Nullable String baseUrl,
        boolean trustsPlan,
        UnaryOperator<LoadTest> loadTestCustomizer)
        implements RecipeOptionsBuilder.With {
    public static final RecipeOptions NONE = RecipeOptionsBuilder.builder()
            .jobFilters(JobFilters.NONE)
            .supervision(Settings.NONE)
            .client(Settings.NONE)
            .reuse(SweepFolder.Reuse.UNFINISHED)
            .loadTestCustomizer(UnaryOperator.identity())
            .build();

    /** Selects the runs of a job file. An empty list keeps all of them. */
    public record JobFilters(List<String> names, List<String> groups, List<String> flagSets, List<String> modes) {
        static final JobFilters NONE = new JobFilters(List.of(), List.of(), List.of(), List.of());
    }

    /** Returns the flags that change what a point measures, with secrets redacted. */
    public List<String> measurementFlags() {
        List<String> words = new ArrayList<>();
        if (simulate) {
            words.add("--simulate");
        }
        Map<String, @Nullable Object> flags = Json.object()
                .with("--forks", forks)
                .with("--iterations", iterations)
                .with("--base-url", baseUrl)
                .with("--place", place)
                .with("--image", image)
                .with("--devices", devices.isEmpty() ? null : Text.join(",", devices, String::valueOf))
                .with("--model", models)
                .with("--models-root", modelsRoot)
                .with("--trace", trace)
                .with("--env", variables)
                .with("--max-requests", maxRequests);
        flags.forEach((flag, value) -> {
            if (value instanceof List<?> values) {
                values.forEach(each -> words.addAll(List.of(flag, each.toString())));
            } else if (value != null) {
                words.addAll(List.of(flag, value.toString()));
            }
        });
        List<String> arguments = shownArguments();
        List<String> shown = Copies.joined(
                Secrets.redacted(words), client.only(ClientSettings.TIMEOUTS).toFlags());
        return arguments.isEmpty() ? shown : Copies.plus(shown, "--server-arg=" + ShellWords.line(arguments));
    }

    /**
     * Returns the added server arguments with secrets redacted. They are redacted as part of a server's command, in
     * which --api-key takes several values.
     */
    public List<String> shownArguments() {
        return Secrets.redacted(Copies.joined(List.of("serve"), addedArguments())).stream()
                .skip(1)
                .toList();
    }

    public boolean filtersJobs() {
        return !jobFilters.equals(JobFilters.NONE);
    }

    public List<String> addedArguments() {
        return serverArgs.stream()
                .flatMap(text -> SettingValues.named("--server-arg", () -> ShellLine.split(text)).stream())
                .toList();
    }

    /** Returns the variables of {@code --env}, except those named 1 to 9, which are a script's arguments. */
    public Map<String, String> addedVariables() {
        Map<String, String> named = SettingValues.pairs("--env", variables);
        named.keySet().removeIf(name -> name.matches("[1-9]"));
        return named;
    }
}

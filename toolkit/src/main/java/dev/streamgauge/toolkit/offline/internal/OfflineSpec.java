package dev.streamgauge.toolkit.offline.internal;

import static dev.streamgauge.internal.plan.WorkloadSettings.OFFLINE;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.FilePrompts;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.LaunchSettings;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.ToolRun;
import dev.streamgauge.internal.deploy.VersionCache;
import dev.streamgauge.internal.engine.VllmOfflineEngine;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.run.ContextFit;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.sweep.Program;
import dev.streamgauge.internal.sweep.ProgramSweep;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.toolkit.imported.internal.JsonResults;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings of an {@code OfflineThroughput}, and runs that benchmark. It checks that vLLM supports the dataset
 * and that the requests fit the context. It then builds the {@code vllm bench throughput} command for each fork, with a
 * smaller one for each profiler, runs the forks and reads their results.
 *
 * @param shareGpt the ShareGPT file, or null for random prompts
 * @param outputTokens the output length, or 0 for the length of each record's reply
 */
@RecordBuilder
public record OfflineSpec(
        LaunchSpec server,
        @Nullable Path shareGpt,
        int inputTokens,
        int outputTokens,
        int requests,
        int forks,
        long seed,
        List<ProfilerSpec> profilers,
        SweepFolder folder,
        Consumer<String> output)
        implements Program, OfflineSpecBuilder.With {
    private static final String RESULT = "throughput.json";

    public static OfflineSpec of(LaunchSpec server, Dataset dataset) {
        DatasetSpec given = DatasetSpec.of(dataset);
        int input = given.lengths().map(DatasetSpec.Lengths::maxInput).orElse(1);
        int output = given instanceof FilePrompts records
                ? records.outputTokens()
                : given.lengths().map(DatasetSpec.Lengths::maxOutput).orElse(0);
        Path file = given.file().orElse(null);
        OfflineSpec spec = new OfflineSpec(
                server,
                file,
                input,
                output,
                1000,
                3,
                0,
                List.of(),
                new SweepFolder(null),
                line -> System.out.println(line));
        if ((given.lengths().isEmpty() && file == null)
                || !spec.dataset().description().equals(dataset.description())) {
            throw SettingValues.bad(
                    "the dataset",
                    dataset.description(),
                    "vLLM's offline benchmark takes only Dataset.random(in, out) and Dataset.shareGpt(file), with no other setting than outputTokens(n)");
        }
        return spec;
    }

    private Dataset dataset() {
        if (shareGpt == null) {
            return Dataset.random(inputTokens, outputTokens);
        }
        return outputTokens == 0
                ? Dataset.shareGpt(shareGpt)
                : Dataset.shareGpt(shareGpt).outputTokens(outputTokens);
    }

    public Point run() {
        if (shareGpt != null && !Files.isRegularFile(shareGpt)) {
            throw new WorkloadException("Cannot read the dataset " + shareGpt + ": no such file");
        }
        OptionalInt context = new CommandPlanner(launch()).command().contextLength();
        ContextFit.require("The benchmark", Specs.of(Workload.of(dataset())), context);
        ProgramSweep.Job job = new ProgramSweep.Job("throughput", Map.of(), this, null, false);
        ProgramSweep sweep = new ProgramSweep(List.of(job), forks, profilers, output);
        return sweep.run(folder).points().get(0);
    }

    public LaunchSpec launch() {
        LaunchSpec launch = server.withEngine(new VllmOfflineEngine())
                .withProgress(null)
                .reportingTo(output, folder.path())
                .sharing(new VersionCache());
        if (shareGpt == null) {
            launch = launch.withFlag("--dataset-name", "random").withFlag("--input-len", inputTokens);
        } else {
            launch = launch.withFlag("--dataset-name", "sharegpt")
                    .withFlag("--dataset-path", shareGpt.toAbsolutePath())
                    .plusMount(shareGpt.toAbsolutePath());
        }
        if (outputTokens > 0) {
            launch = launch.withFlag("--output-len", outputTokens);
        }
        return launch.withFlag("--num-prompts", requests).withFlag("--seed", seed);
    }

    @Override
    public LaunchSpec launch(Path scratch) {
        return launch().withFlag("--output-json", scratch.resolve(RESULT)).plusMount(scratch);
    }

    @Override
    public LaunchSpec profiled(ProfilerSpec profiler, Path folder) {
        int maxTokens = ProfilerSpec.PROFILED_OUTPUT_TOKENS;
        OfflineSpec small = withRequests(Math.min(requests, ProfilerSpec.PROFILED_REQUESTS))
                .withOutputTokens(outputTokens == 0 ? maxTokens : Math.min(outputTokens, maxTokens));
        return profiler.enable(small.launch(), folder)
                .plusArguments(profiler.method().offlineFlags());
    }

    /** Combines the log, which has the token counts, with the result file, which has the unrounded duration. */
    @Override
    public Summary read(ToolRun.Finished finished, Path scratch) {
        Summary printed = ThroughputLog.read(finished, launch().flags());
        Map<Metric, Double> figures = new LinkedHashMap<>();
        try {
            List<Summary> written = JsonResults.read(scratch.resolve(RESULT));
            if (written.isEmpty()) {
                throw new IOException(scratch.resolve(RESULT) + " holds no result");
            }
            figures.putAll(Summaries.figures(written.get(0).scores()));
        } catch (IOException e) {
            throw new LaunchException(
                    "vLLM ended without its result. " + Text.reason(e) + ". Its log is " + finished.log(), e);
        }
        double seconds = figures.getOrDefault(Metric.DURATION, 0.0);
        if (seconds > 0) {
            printed.scores()
                    .get(Metric.OUTPUT_TOKENS)
                    .ifPresent(tokens -> figures.put(Metric.OUTPUT_THROUGHPUT, tokens / seconds));
        }
        String gpus = printed.metadata().get("server.gpus");
        Double throughput = figures.get(Metric.TOTAL_THROUGHPUT);
        if (gpus != null && throughput != null) {
            figures.put(Metric.TOKENS_PER_GPU, throughput / Integer.parseInt(gpus));
        }

        RunPlan plan = Specs.of(Workload.of(dataset()).requests(requests).seed(seed))
                .plan()
                .changingWorkloads(workload -> workload.with(OFFLINE, true))
                .withServer(LaunchSettings.of(server));
        return Summaries.withPlan(Summaries.plus(printed, PlanText.metadata(plan), figures, List.of()), plan);
    }
}

package dev.streamgauge.cli;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Profiler;
import dev.streamgauge.bench.Results;
import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.cli.internal.LaunchOptions;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.GpuPlatforms;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.spi.GpuPlatform;
import dev.streamgauge.toolkit.internal.LaunchFlags;
import dev.streamgauge.toolkit.internal.SettingFlags;
import dev.streamgauge.toolkit.offline.OfflineThroughput;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.workload.Dataset;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

/**
 * Implements {@code bench throughput}, which runs vLLM's offline benchmark with the flags of {@code vllm bench
 * throughput}.
 */
@Command(
        name = "throughput",
        description = "Runs `vllm bench throughput` under supervision, several times. Other flags go to vLLM.")
final class ThroughputCommand implements Subcommand {
    @Option(names = "--model", required = true, description = "A path or Hub name.")
    String model = "";

    @Option(names = "--num-prompts", paramLabel = "N", description = "Default 1000.")
    int requests = 1000;

    @Option(
            names = {"--input-len", "--random-input-len"},
            paramLabel = "N",
            description = "Default 1024.")
    int inputTokens = 1024;

    @Option(
            names = {"--output-len", "--random-output-len"},
            paramLabel = "N",
            description = "Default 128, or each record's.")
    @Nullable
    Integer outputTokens;

    @Option(
            names = "--dataset-name",
            paramLabel = "NAME",
            description = "random or sharegpt. Default: sharegpt if there is a file.")
    @Nullable
    String dataset;

    @Option(
            names = {"--dataset-path", "--dataset"},
            paramLabel = "FILE",
            description = "ShareGPT conversations.")
    private @Nullable Path datasetPath;

    @Option(names = "--seed", description = "Default 0.")
    long seed;

    @Mixin
    LaunchOptions launch = new LaunchOptions();

    @Option(names = "--profile", description = "The same as --profiler torch.")
    boolean profile;

    @Option(
            names = "--platform",
            paramLabel = "NAME",
            description = "rocm, cuda or none. Default: by the GPU tool that is installed.")
    @Nullable
    String platform;

    @Option(
            names = "--output-json",
            paramLabel = "FILE",
            description = "Write vLLM's result JSON, a line for each fork.")
    private @Nullable Path outputJson;

    @Unmatched
    List<String> engineFlags = new ArrayList<>();

    @Spec
    CommandSpec spec;

    @Override
    public List<Setting<?>> settings() {
        return ServerSettings.SUPERVISION.all();
    }

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        OfflineThroughput benchmark = benchmark().onProgress(terminal::tell);
        if (launch.dryRun) {
            terminal.print(benchmark.plan().toShellScript());
            return ExitStatus.SUCCEEDED;
        }
        Point point = terminal.interruptibly(benchmark::run);
        terminal.print(Report.of(Results.of(List.of(point)))
                .metrics(
                        Metric.OUTPUT_THROUGHPUT,
                        Metric.TOTAL_THROUGHPUT,
                        Metric.REQUEST_THROUGHPUT,
                        Metric.INPUT_TOKENS,
                        Metric.OUTPUT_TOKENS,
                        Metric.PROCESS_WALL_TIME,
                        Metric.PROCESS_CPU_TIME,
                        Metric.PROCESS_PEAK_MEMORY)
                .render("text"));
        String lines = Text.join("", point.forks(), ThroughputCommand::vllmJson);
        boolean saved = outputJson == null || terminal.save(outputJson, file -> AtomicFile.writeText(file, lines));
        return terminal.conclude(Judge.byStoredObjectives(List.of(point))).provided(saved);
    }

    private OfflineThroughput benchmark() {
        String name = Objects.requireNonNullElse(dataset, datasetPath == null ? "random" : "sharegpt");
        boolean fromFile = SettingValues.oneOf("--dataset-name", name, "random", "sharegpt")
                .equals("sharegpt");
        if (fromFile != (datasetPath != null)) {
            throw new IllegalArgumentException(
                    "--dataset-name sharegpt and --dataset-path go together; give both, or neither");
        }
        OfflineThroughput benchmark = OfflineThroughput.of(engine(), dataset())
                .requests(Checks.atLeast("--num-prompts", requests, 1))
                .forks(Checks.atLeast("--forks", Objects.requireNonNullElse(launch.forks, 3), 1))
                .seed(seed);

        if (profile) {
            launch.profilers.add("torch");
        }
        for (Profiler profiler : launch.profilers()) {
            benchmark = benchmark.profiler(profiler);
        }
        benchmark = switch (launch.reuse()) {
            case NONE -> benchmark.afresh();
            case ALL -> benchmark.reuse();
            case UNFINISHED -> benchmark;
        };
        return launch.out == null ? benchmark : benchmark.out(launch.out);
    }

    private Dataset dataset() {
        int output = Checks.atLeast("--output-len", Objects.requireNonNullElse(outputTokens, 128), 1);
        if (datasetPath == null) {
            return Dataset.random(Checks.atLeast("--input-len", inputTokens, 1), output);
        }
        return outputTokens == null
                ? Dataset.shareGpt(datasetPath)
                : Dataset.shareGpt(datasetPath).outputTokens(output);
    }

    private Vllm engine() {
        LaunchFlags.requireContainerFor(launch.where.place, launch.where.image);
        Vllm engine = Vllm.serve(model)
                .args(engineFlags.toArray(String[]::new))
                .in(LaunchFlags.place(launch.where.place, launch.where.image));
        for (Map.Entry<String, String> variable :
                SettingValues.pairs("--env", launch.where.variables).entrySet()) {
            engine = engine.env(variable.getKey(), variable.getValue());
        }

        String kind = platform == null
                ? GpuPlatforms.installed()
                : SettingValues.oneOf("--platform", platform, GpuPlatforms.names());
        GpuPlatform gpus = GpuPlatforms.named(kind, launch.where.devices).orElse(null);
        return Specs.wrap(Specs.of(engine).withPlatform(gpus).withSettings(SettingFlags.givenTo(spec)), Vllm.class);
    }

    private static String vllmJson(List<Summary> fork) {
        Map<Metric, Double> scores = Summaries.figures(fork.get(0).scores());
        double seconds = scores.getOrDefault(Metric.DURATION, Double.NaN);
        double tokensPerSecond = scores.getOrDefault(Metric.TOTAL_THROUGHPUT, Double.NaN);
        Json.Fields fields = Json.object()
                .with("elapsed_time", seconds)
                .with("num_requests", Math.round(scores.getOrDefault(Metric.SUCCESSFUL_REQUESTS, 0.0)))
                .with("total_num_tokens", Math.round(tokensPerSecond * seconds))
                .with("requests_per_second", scores.getOrDefault(Metric.REQUEST_THROUGHPUT, Double.NaN))
                .with("tokens_per_second", tokensPerSecond);
        return Json.toText(fields) + "\n";
    }
}

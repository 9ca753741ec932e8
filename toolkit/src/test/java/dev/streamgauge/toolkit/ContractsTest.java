package dev.streamgauge.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.cuda.TensorRtLlm;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.Command;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.ContainerLocation;
import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.UvLocation;
import dev.streamgauge.internal.engine.AiterSwitches;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.engine.EngineDriver;
import dev.streamgauge.internal.engine.EngineTraits;
import dev.streamgauge.internal.engine.Engines;
import dev.streamgauge.internal.engine.FailureCause;
import dev.streamgauge.internal.fleet.KvTransfer;
import dev.streamgauge.internal.fleet.RouterEngine;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.internal.servermetrics.ServerMetric;
import dev.streamgauge.rocm.Aiter;
import dev.streamgauge.rocm.Rocm;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.Fleet;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RealEngines;
import dev.streamgauge.server.Router;
import dev.streamgauge.server.ServerCommand;
import dev.streamgauge.server.Sglang;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.toolkit.format.internal.RecipeFile;
import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import dev.streamgauge.toolkit.recipe.internal.RecipePlan;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds what we write to the engines, and read from them, against the source of their published releases. */
@Tag("contracts")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class ContractsTest {
    private static final String EVERYTHING = "";

    /** We set it for every release, and those that lack it also lack the timeout that it lifts. */
    private static final String HARMLESS = "VLLM_ENGINE_READY_TIMEOUT_S";

    /** What the older releases are known not to have. Everything else must be there, and the newest lack nothing. */
    private static final Map<String, String> LACKING_SETTINGS = Map.of(
            "vllm 0.8.3",
            "VLLM_TORCH_PROFILER_WITH_STACK --async-scheduling --no-async-scheduling --decode-context-parallel-size --prefill-context-parallel-size VLLM_NIXL_SIDE_CHANNEL_HOST VLLM_NIXL_SIDE_CHANNEL_PORT",
            "sglang 0.4.4.post1",
            "--pp-size --disaggregation-mode --disaggregation-bootstrap-port");

    private static final Map<String, String> LACKING_METRICS = Map.of(
            "vllm 0.8.3", "vllm:spec_decode_num_drafts_total",
            "sglang 0.4.4.post1",
                    "sglang:num_retracted_requests_total sglang:spec_verify_calls_total sglang:spec_accept_rate sglang:queue_time_seconds",
            "sglang 0.5.9", "sglang:spec_verify_calls_total");

    private static final Map<String, String> LACKING_LINES = Map.of(
            "vllm 0.8.3", "BUSY_GPU MASKS_DISAGREE WRONG_ATTENTION OWN_TIMEOUT UNKNOWN_VARIABLE IGNORED_VARIABLE",
            "vllm 0.17.0", "IGNORED_VARIABLE",
            "sglang 0.4.4.post1", "UNKNOWN_FLAG",
            "sglang 0.5.9", "UNKNOWN_FLAG");

    private static final Map<String, String> TEXTS = Map.of(
            "attentionBackend",
            "TRITON_ATTN",
            "compilationConfig",
            "{}",
            "compilationOption",
            "pass_config.enable_fusion");

    @TempDir
    Path folder;

    static Stream<EngineSource> releases() {
        return Stream.of("vllm", "sglang").flatMap(engine -> EngineSource.of(engine).stream());
    }

    private static EngineDriver engineOf(EngineSource release) {
        return Engines.ALL.stream()
                .filter(engine -> engine.traits().key().equals(release.engine()))
                .findFirst()
                .orElseThrow();
    }

    private static List<String> lackedBy(EngineSource release, Map<String, String> lacking) {
        return Stream.ofNullable(lacking.get(release.toString()))
                .flatMap(names -> Stream.of(names.split(" ")))
                .toList();
    }

    /** The flags, keys, backends and variables of a launch that the release does not know. */
    private static List<String> unknownIn(EngineSource release, LaunchSpec launch) {
        Command command = new CommandPlanner(launch.withLocation(InstallLocation.Installed.ON_PATH))
                .commandOn(release.version(), "");
        Arguments arguments = new Arguments(command.words()
                .subList(
                        launch.engine().traits().program().size(),
                        command.words().size()));
        Set<String> flags = release.flags();
        List<String> unknown = new ArrayList<>();
        for (int i = 0; i < arguments.words().size(); i++) {
            String[] parts = Arguments.flagOf(arguments.words().get(i)).split("\\.", -1);
            String value = arguments.valueAt(i).orElse("");
            if (!parts[0].isEmpty() && !flags.contains(parts[0])) {
                unknown.add(parts[0]);
            } else if (parts[0].equals("--attention-backend")
                    && !release.text("attention/backends/registry|server_args").contains(value + " = ")) {
                unknown.add(value);
            } else if (!parts[0].isEmpty()) {
                Stream.concat(Stream.of(parts).skip(1), Text.found(Pattern.compile("\"(\\w+)\":"), value).stream())
                        .filter(key -> !release.text("vllm/config").contains("    " + key + ": "))
                        .forEach(unknown::add);
            }
        }
        command.environment().keySet().stream()
                .filter(name -> name.matches("(VLLM|SGLANG)_.*") && !name.equals(HARMLESS))
                .filter(name -> command.dropped().stream().noneMatch(reported -> reported.startsWith(name + "=")))
                .filter(name -> !Pattern.compile("\\b" + name + "\\b")
                        .matcher(release.text(name.startsWith("VLLM") ? "vllm/envs" : EVERYTHING))
                        .find())
                .forEach(unknown::add);
        return unknown;
    }

    /** Every public setting of a launcher, each with a value that it takes. */
    private static List<EngineLauncher<?>> everySettingOf(EngineLauncher<?> plain) throws ReflectiveOperationException {
        List<EngineLauncher<?>> launchers = new ArrayList<>(List.of(plain));
        for (Method setting : plain.getClass().getDeclaredMethods()) {
            if (Modifier.isPublic(setting.getModifiers())
                    && !Modifier.isStatic(setting.getModifiers())
                    && !setting.getName().matches("version|withoutTranslation")) {
                for (boolean on : List.of(true, false)) {
                    Map<Class<?>, Object> values = Map.of(
                            int.class,
                            2,
                            double.class,
                            0.5,
                            boolean.class,
                            on,
                            Path.class,
                            Path.of("/t"),
                            Object.class,
                            true,
                            String.class,
                            TEXTS.getOrDefault(setting.getName(), "auto"));
                    launchers.add((EngineLauncher<?>) setting.invoke(
                            plain,
                            Stream.of(setting.getParameterTypes())
                                    .map(values::get)
                                    .toArray()));
                }
            }
        }
        return launchers;
    }

    @ParameterizedTest
    @MethodSource("releases")
    void itKnowsEveryFlagAndVariableThatWeWrite(EngineSource release) throws ReflectiveOperationException, IOException {
        boolean isVllm = release.engine().equals("vllm");
        EngineLauncher<?> plain = isVllm ? Vllm.serve("m") : Sglang.serve("m");
        List<LaunchSpec> launches =
                new ArrayList<>(everySettingOf(plain).stream().map(Specs::of).toList());
        for (Method kernel : Aiter.class.getMethods()) {
            if (Arrays.equals(kernel.getParameterTypes(), new Class<?>[] {boolean.class})) {
                Rocm rocm = Rocm.allDevices().aiter((Aiter) kernel.invoke(Aiter.enabled(), true));
                launches.add(Specs.of(plain.on(isVllm ? rocm.quickReduce("INT4") : rocm)));
            }
        }
        Stream.of(Role.PREFILL, Role.DECODE)
                .forEach(role -> launches.add(KvTransfer.enabled(Specs.of(plain), role, "127.0.0.1", () -> 1)));
        Stream.of(Profiler.torch(), Rocm.profiler())
                .forEach(profiler -> launches.add(
                        Specs.of(profiler).enable(Specs.of(plain), folder).withWrapper(List.of())));
        launches.addAll(launchesOf(Files.writeString(folder.resolve("master.yaml"), """
                entry:
                  {image: i, model: m, framework: %s, runner: b200, precision: fp8, seq-len-configs: [{isl: 8, osl: 8, search-space:
                    [{tp: 2, ep: 2, dp-attn: true, pp: 2, spec-decoding: mtp, conc-list: [1]}, {tp: 2, dcp-size: 2, pcp-size: 2, conc-list: [1]}]}]}
                """.formatted(release.engine()))));

        assertThat(launches.stream()
                        .flatMap(launch -> unknownIn(release, launch).stream())
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(lackedBy(release, LACKING_SETTINGS));
    }

    private static String sourceOfPackage(String environment, String name) throws IOException {
        try (Stream<Path> files = Files.walk(RealEngines.installed(environment + "/lib"))) {
            return files.filter(file -> file.toString().matches(".*/site-packages/" + name + "/.*\\.py"))
                    .map(file -> Uncheck.get(() -> Files.readString(file)))
                    .collect(Collectors.joining());
        }
    }

    private static Stream<String> flagsOf(LaunchPlan plan) {
        return plan.command().stream().filter(word -> word.startsWith("--"));
    }

    @Test
    void theRoutersKnowEveryFlagThatWeWrite() throws IOException {
        Map<Router, String> sources = Map.of(
                Router.vllm(),
                sourceOfPackage("router", "vllm_router"),
                Router.sglang(),
                sourceOfPackage("sglang_router", "sglang_router"));
        Launcher worker = ServerCommand.of("worker", "{port}");

        sources.forEach((router, source) -> {
            Fleet fleet = Fleet.behind(router.policy("random"));
            assertThat(Stream.of(
                                    fleet.workers(1, worker),
                                    fleet.prefill(1, worker).decode(1, worker))
                            .map(Fleet::plan)
                            .flatMap(ContractsTest::flagsOf))
                    .isNotEmpty()
                    .allMatch(flag -> source.replace("{prefix}", "").contains('"' + flag + '"'));
        });
    }

    @Test
    void dynamoKnowsTheFlagsOfItsFrontendAndOfItsTensorRtLlmWorker() throws IOException {
        Launcher worker = TensorRtLlm.serve("m").tensorParallelSize(2);
        LaunchPlan plan = Fleet.behind(Router.dynamo().policy("kv"))
                .prefill(1, worker)
                .decode(1, worker)
                .plan();
        String ofFrontend = sourceOfPackage("dynamo", "dynamo/(frontend|common)");
        String ofWorker = sourceOfPackage("dynamo", "dynamo/trtllm");

        assertThat(flagsOf(plan)).isNotEmpty().allMatch(flag -> ofFrontend.contains('"' + flag + '"'));
        assertThat(plan.workers().values().stream().flatMap(ContractsTest::flagsOf))
                .isNotEmpty()
                .allMatch(flag -> ofWorker.contains('"' + flag + '"'));
    }

    @Test
    void weKnowEveryAiterSwitchThatTheyHave() {
        assertThat(EngineSource.of("vllm").stream()
                        .flatMap(release ->
                                Text.found(Pattern.compile("\"(VLLM_\\w*USE_AITER\\w*)\":"), release.text("vllm/envs"))
                                        .stream()))
                .isNotEmpty()
                .isSubsetOf(AiterSwitches.NAMES);
    }

    @ParameterizedTest
    @MethodSource("releases")
    void itHasEveryMetricAndRouteThatWeRead(EngineSource release) {
        EngineTraits engine = engineOf(release).traits();
        // Prometheus's client adds _total to a counter's name if it is not there.
        Predicate<String> isDeclared = name -> Stream.of(name, name.replaceFirst("_total$", ""))
                .anyMatch(declared -> release.text("metrics").contains('"' + declared + '"'));

        assertThat(Stream.of(ServerMetric.values())
                        .map(metric -> metric.names().stream()
                                .filter(name -> name.startsWith(engine.key() + ":"))
                                .toList())
                        .filter(names -> !names.isEmpty() && names.stream().noneMatch(isDeclared))
                        .map(names -> names.get(0)))
                .containsExactlyInAnyOrderElementsOf(lackedBy(release, LACKING_METRICS));
        assertThat(Stream.of(
                                engine.healthRoute(),
                                engine.metricsRoute(),
                                "/v1/models",
                                "/v1/completions",
                                "/v1/chat/completions",
                                "/start_profile",
                                "/stop_profile")
                        .filter(route -> !release.text(EVERYTHING).contains('"' + route + '"')))
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("releases")
    void itLogsTheLinesThatWeLookFor(EngineSource release) {
        EngineDriver engine = engineOf(release);
        List<String> messages = release.messages(EVERYTHING);
        List<String> missing = new ArrayList<>();
        engine.traits().failurePatterns().forEach((cause, sign) -> {
            // Python itself says that a module is missing, and puts the name of an exception before its message.
            Predicate<String> shows =
                    Pattern.compile(sign.replace("(Error|error).*", "")).asPredicate();
            if (cause != FailureCause.NOT_INSTALLED && messages.stream().noneMatch(shows)) {
                missing.add(cause.name());
            }
        });
        if (release.engine().equals("vllm")) {
            EngineDriver.LogFacts facts = new EngineDriver.LogFacts();
            release.messages("platforms/rocm")
                    .forEach(line -> engine.readLog("[rocm.py:1] " + line.replaceFirst(".*?\"", ""), facts));
            Stream.of("ATTENTION_BACKEND")
                    .filter(name -> facts.metadata.isEmpty())
                    .forEach(missing::add);
            release.messages("vllm/v1/(engine|executor)|vllm/envs|platforms/interface|_aiter_ops")
                    .forEach(line -> engine.readLog(line, facts));
            Stream.of("ENGINE_DIED").filter(name -> !facts.fatal).forEach(missing::add);
            Stream.of("UNKNOWN_VARIABLE")
                    .filter(name -> !facts.ignored.contains("X"))
                    .forEach(missing::add);
            Stream.of("IGNORED_VARIABLE")
                    .filter(name -> facts.ignored.stream().noneMatch(AiterSwitches.NAMES::contains))
                    .forEach(missing::add);
        }

        assertThat(missing).containsExactlyInAnyOrderElementsOf(lackedBy(release, LACKING_LINES));
    }

    static Stream<Path> examples() throws IOException {
        // TensorRT-LLM's source is not on PyPI.
        return Files.list(Path.of("../examples/recipes"))
                .filter(file -> !file.endsWith("tune-trtllm.yaml"))
                .sorted();
    }

    private static List<LaunchSpec> launchesOf(Path recipe) throws IOException {
        return RecipePlan.of(RecipeFile.load(recipe), RecipeOptions.NONE, false).launches();
    }

    /** Each server is held to the release that it pins, or else to all but the oldest, and always to the newest. */
    private static List<String> unknownIn(Path recipe) throws IOException {
        List<String> unknown = new ArrayList<>();
        for (LaunchSpec launch : launchesOf(recipe)) {
            if (launch.engine() instanceof RouterEngine) {
                continue;
            }
            List<EngineSource> all = EngineSource.of(launch.engine().traits().key());
            Optional<String> pinned = launch.location() instanceof ContainerLocation container
                    ? Optional.of(container.image().replaceFirst(".*:v", ""))
                    : new CommandPlanner(launch).statedVersion();
            EngineSource oldest = pinned.map(
                            version -> new EngineSource(all.get(0).engine(), version))
                    .orElse(all.get(1));
            assertThat(all).as("the releases that .ci/real unpacks").contains(oldest);
            all.subList(all.indexOf(oldest), all.size())
                    .forEach(release ->
                            unknownIn(release, launch).forEach(name -> unknown.add(release + " lacks " + name)));
        }
        return unknown;
    }

    @ParameterizedTest
    @MethodSource("examples")
    void anExamplesCommandsAreTakenByTheirEngines(Path recipe) throws IOException {
        assertThat(unknownIn(recipe)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "--block-size, --blok-size",
        "fuse_rope_kvcache, fuse_rope_kv",
        "ROCM_AITER_UNIFIED_ATTN, ROCM_UNIFIED",
        "QUICK_REDUCE_QUANTIZATION, QUICK_REDUCE_CODEC"
    })
    void aMisspellingInAnExampleIsFound(String right, String wrong) throws IOException {
        String text =
                Files.readString(Path.of("../examples/recipes/frontier.yaml")).replace(right, wrong);

        assertThat(unknownIn(Files.writeString(folder.resolve("wrong.yaml"), text)))
                .anyMatch(fault -> fault.endsWith(wrong));
    }

    @Test
    void theExamplesEnvironmentsResolveToPackagesOfTheirTime() throws IOException {
        List<String> resolved = new ArrayList<>();
        for (Path recipe : examples().toList()) {
            for (LaunchSpec launch : launchesOf(recipe)) {
                if (launch.location() instanceof UvLocation uv) {

                    String python =
                            new Arguments(uv.venvArguments()).value("--python").orElse("3.12");
                    List<String> command = Copies.joined(
                            List.of(
                                    RealEngines.installed("uv/bin/uv").toString(),
                                    "pip",
                                    "compile",
                                    "--python-version",
                                    python),
                            List.of("--python-platform", "x86_64-manylinux_2_35"),
                            uv.installArguments(),
                            List.of(Files.write(folder.resolve("requirements.in"), uv.requirements())
                                    .toString()));
                    resolved.add(
                            Programs.output(System.getenv(), Duration.ofMinutes(10), command.toArray(String[]::new)));
                }
            }
        }

        // Neither of these releases starts with transformers 5.
        assertThat(resolved).hasSize(2).allMatch(packages -> packages.contains("transformers==4."));
    }

    @Test
    void sglangLogsTheCapThatWeWarnOf() {
        List<EngineSource> releases = EngineSource.of("sglang");
        EngineDriver.LogFacts facts = new EngineDriver.LogFacts();

        releases.get(releases.size() - 1)
                .messages(EVERYTHING)
                .forEach(message -> engineOf(releases.get(0)).readLog(message, facts));

        assertThat(facts.findings).anyMatch(finding -> finding.message().contains("at most 48 requests"));
    }
}

package dev.streamgauge.toolkit.vllm.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Fronts;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.RequestBodies;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.toolkit.internal.CommandLines;
import dev.streamgauge.toolkit.internal.FailureRateFlag;
import dev.streamgauge.toolkit.internal.TimeoutFlags;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags of {@code vllm bench serve} and our additions to them, as the command and recipes both read them. */
public final class ServeFlags {
    private static final String OTHER_WORKLOAD_FLAGS =
            "--backend --header --goodput --deadline --metadata --save-detailed --event-loops --skip-checks --mix --reset-prefix-cache --stop-if-overloaded";

    /** Besides those for the load, the data and the body. */
    private static final List<String> FLAGS_OF_A_PART = List.of("--backend", "--header", "--goodput");

    private static final int USUAL_REQUESTS = 1000;

    @Spec
    private @Nullable CommandSpec spec;

    private @Nullable Map<String, ServeFlags> parts;
    private boolean isSimulatedRecipe;

    /** False for another client's command, which sends neither ignore_eos nor a repetition penalty unasked. */
    boolean addsVllmDefaults = true;

    @Option(names = "--simulate", description = "Start the simulator in this process, and measure that.")
    public boolean simulate;

    @Mixin
    public TargetFlags target = new TargetFlags();

    @Mixin
    LoadFlags load = new LoadFlags();

    @Mixin
    DataFlags data = new DataFlags();

    @Mixin
    BodyFlags body = new BodyFlags();

    @Mixin
    MixFlags mix = new MixFlags();

    @Mixin
    TimeoutFlags timeouts = new TimeoutFlags();

    @Mixin
    public ReportFlags report = new ReportFlags();

    @Option(
            names = "--deadline",
            paramLabel = "TIME",
            description = "Stop the run after this long, and report it as incomplete.")
    private @Nullable String deadline;

    @Option(
            names = "--stop-if-overloaded",
            description = "Stop the run once the server's queue has only grown for 20 s or more.")
    private boolean stopsIfOverloaded;

    @Mixin
    public FailureRateFlag maxFailureRate = new FailureRateFlag();

    @Option(
            names = "--ready-check-timeout-sec",
            paramLabel = "SECONDS",
            description = "Wait this long for a test request to succeed. Default 0: send none.")
    String readyTimeout = "0";

    @Option(names = "--skip-checks", description = "Do not check the key, model and context length against /v1/models.")
    boolean skipChecks;

    @Option(
            names = "--event-loops",
            paramLabel = "N",
            description = "Client threads. Default: half the cores, from 1 to 8.")
    private @Nullable Integer eventLoops;

    @Option(
            names = "--profile",
            description = "Start the server's torch profiler before the measured requests, and stop it after.")
    public boolean profile;

    @Option(
            names = "--reset-prefix-cache",
            description =
                    "Empty vLLM's prefix cache before each measured run. The server needs VLLM_SERVER_DEV_MODE=1.")
    boolean resetsCache;

    @Option(
            names = "--rerun",
            paramLabel = "FORK/ITERATION",
            description =
                    "Send what that run of the library sent: its prompts, and none of vLLM's default body fields.")
    private @Nullable String rerun;

    @Mixin
    public ShardFlags shards = new ShardFlags();

    /** For a recipe, which starts the server and keeps the results itself. A simulated run needs no tokenizer. */
    public static ServeFlags parse(List<String> flags, boolean simulated) {
        ServeFlags parsed = new ServeFlags();
        try {
            CommandLine line = CommandLines.lenient(new CommandLine(parsed));
            line.parseArgs(Abbreviations.ofVllm(
                            flags, line.getCommandSpec().optionsMap().keySet())
                    .toArray(String[]::new));
        } catch (ParameterException e) {
            throw new IllegalArgumentException(CommandLines.explain(e, "streamgauge bench serve"), e);
        }
        parsed.data.tokenizer = simulated ? null : parsed.data.tokenizer;
        parsed.profile &= !simulated;
        parsed.isSimulatedRecipe = simulated;
        parsed.configure(LoadTest.of(parsed.endpoint(), parsed.workload()));
        // The parser's model of the flags is large, and a recipe keeps thousands of these.
        parsed.spec = null;
        return parsed;
    }

    /** The flags that say what to send, without their dashes, and whether each takes a value. */
    public static Map<String, Boolean> workloadFlags() {
        CommandSpec all = new CommandLine(new ServeFlags()).getCommandSpec();
        List<OptionSpec> options = new ArrayList<>();
        Stream.of("load", "data", "body").map(all.mixins()::get).forEach(group -> options.addAll(group.options()));
        Stream.of(OTHER_WORKLOAD_FLAGS.split(" ")).map(all::findOption).forEach(options::add);
        Map<String, Boolean> flags = new LinkedHashMap<>();
        options.forEach(
                flag -> flags.put(flag.names()[0].substring(2), flag.arity().max() > 0));
        return flags;
    }

    public Endpoint endpoint() {
        return target.configure(target.address(), System.getenv());
    }

    public int port() {
        return Fronts.specOf(target.address()).address().port();
    }

    public String host() {
        return Fronts.specOf(target.address()).address().host();
    }

    /** The name that its requests would carry. */
    public Optional<String> modelName() {
        return target.sentName();
    }

    public boolean isMix() {
        return !mix.parts.isEmpty();
    }

    /** For a server that someone else starts, and whose endpoint so lacks our headers. */
    public Workload workloadWithHeaders() {
        Workload workload = workload();
        for (Map.Entry<String, String> header :
                SettingValues.pairs("--header", target.headers).entrySet()) {
            workload = workload.header(header.getKey(), header.getValue());
        }
        return workload;
    }

    /** The flags of each part of a mix, over those that were given outside any. */
    private Map<String, ServeFlags> parts() {
        Map<String, ServeFlags> parsed = parts == null ? new LinkedHashMap<>() : parts;
        if (parts == null && !mix.parts.isEmpty()) {
            CommandSpec own = requireNonNull(spec);
            List<OptionSpec> shared = new ArrayList<>();
            Stream.of("load", "data", "body").map(own.mixins()::get).forEach(group -> shared.addAll(group.options()));
            Set<String> allowed =
                    new HashSet<>(Copies.joined(FLAGS_OF_A_PART, Copies.mapped(shared, option -> option.names()[0])));
            Stream.of("--backend", "--endpoint", "--goodput", "--rerun")
                    .map(own::findOption)
                    .forEach(shared::add);
            List<String> defaults = shared.stream().flatMap(ServeFlags::asTyped).toList();
            mix.words(allowed)
                    .forEach((name, words) -> parsed.put(
                            name,
                            SettingValues.named(
                                    MixFlags.FLAG + " " + name,
                                    () -> parse(Copies.joined(defaults, words), isSimulatedRecipe))));
        }
        parts = parsed;
        return parsed;
    }

    private static Stream<String> asTyped(OptionSpec option) {
        String flag = option.names()[0];
        return option.arity().max() == 0
                ? Stream.of(flag).filter(given -> Boolean.TRUE.equals(option.getValue()))
                : option.originalStringValues().stream().map(value -> flag + "=" + value);
    }

    public Workload workload() {
        if (parts().isEmpty()) {
            return single();
        }
        Workload.Mix all = Workload.mix();
        for (Map.Entry<String, ServeFlags> part : parts().entrySet()) {
            all = SettingValues.set(
                    all,
                    MixFlags.FLAG,
                    part,
                    (before, it) -> before.add(it.getKey(), it.getValue().workloadWithHeaders()));
        }
        return all.build();
    }

    private Workload single() {
        Optional<Json.Fields> firstBody = data.firstBody();
        boolean needsChat = data.turns.multiTurn
                || data.hasImages()
                || firstBody.filter(fields -> fields.containsKey("messages")).isPresent();
        if (data.name.equals("random-rerank")) {
            target.usual = Protocols.RERANK;
        } else if (firstBody.filter(RequestBodies::isForResponses).isPresent()) {
            target.usual = Protocols.RESPONSES;
        } else {
            target.usual = needsChat ? Protocols.CHAT : Protocols.COMPLETIONS;
        }
        Protocol api = target.protocol();
        if ((data.turns.multiTurn || data.hasImages()) && !api.takesMessages()) {
            throw SettingValues.bad(
                    "--backend",
                    target.backendName(),
                    (data.turns.multiTurn ? "--multi-turn needs" : "images need")
                            + " the chat route, so use openai-chat");
        }
        load.maxConcurrency = data.turns.concurrency == null
                ? load.maxConcurrency
                : Integer.valueOf(Checks.atLeast("--multi-turn-concurrency", data.turns.concurrency, 1));
        load.numPrompts = data.isTimedTrace() && load.numPrompts == null && !load.isTimed()
                ? Integer.valueOf(USUAL_REQUESTS)
                : load.numPrompts;
        if (data.name.equals("custom") && load.numPrompts != null && load.numPrompts <= 0) {
            load.numPrompts = data.countRecords();
            // Warm-ups take the first records, which must then come round again to be measured.
            data.noOversample = load.numWarmups == 0;
        }
        Workload workload = load.applyTo(data.workload(api.equals(Protocols.RERANK)), data.keepsTimes(load.hasRate()));
        if (data.batchSize > 1 && (load.numPrompts != null || !load.isTimed())) {
            workload = workload.requests(
                    (Objects.requireNonNullElse(load.numPrompts, USUAL_REQUESTS) - 1) / data.batchSize + 1);
        }
        // vLLM forces this on for random prompts, whose replies would otherwise end anywhere.
        boolean asVllm = rerun == null && addsVllmDefaults;
        workload = asVllm && data.isRandom() && api.generates() ? workload.ignoreEos() : workload;
        workload =
                body.applyTo(workload, api, asVllm && firstBody.isEmpty() && (!data.isTrace() || data.isTimedTrace()));
        try {
            Protocols.requireSuited(Fronts.specOf(workload));
        } catch (WorkloadException e) {
            throw SettingValues.bad("--backend", target.backendName(), Text.reason(e));
        }
        return workload;
    }

    public LoadTest configure(LoadTest base) {

        LoadTest test = timeouts.settings()
                .apply(base)
                .waitUntilReady(SettingValues.timeOrZero("--ready-check-timeout-sec", readyTimeout));

        test = rerun == null ? test : asRerun(test, rerun);
        test = profile ? test.observe(Profiler.torch().observer()) : test;
        test = resetsCache && !simulate && !isSimulatedRecipe ? test.observe(ServeFlags::resetPrefixCache) : test;
        test = judgingGoodput(test);
        test = deadline == null ? test : test.deadline(SettingValues.time("--deadline", deadline));
        test = stopsIfOverloaded ? test.stopIfOverloaded() : test;
        test = eventLoops == null ? test : test.eventLoops(Checks.between("--event-loops", eventLoops, 1, 1024));
        test = skipChecks && !simulate ? test.skipChecks() : test;
        test = report.saveDetailed ? test.keepDetails() : test;
        test = report.label == null ? test : test.metadata("label", report.label);
        for (Map.Entry<String, String> pair : report.metadata().entrySet()) {
            test = test.metadata("user." + pair.getKey(), pair.getValue());
        }
        return test;
    }

    private static Consumer<RunResult> resetPrefixCache(Observer.Observation run) {
        try {
            run.postToAll("/reset_prefix_cache", Map.of(), Duration.ofMinutes(1));
        } catch (IOException e) {
            run.finding(Finding.warning(
                    Finding.Kind.PREFIX_CACHE,
                    "The prefix cache was not reset: " + Text.reason(e) + ". Start vLLM with VLLM_SERVER_DEV_MODE=1."));
        }
        return result -> {};
    }

    private LoadTest judgingGoodput(LoadTest base) {
        LoadTest test = base;
        Map<String, ServeFlags> judges = Copies.joined(Map.of("", this), parts());
        for (Map.Entry<String, ServeFlags> judge : judges.entrySet()) {
            String part = judge.getKey();
            ReportFlags own = judge.getValue().report;
            Goodput limits = own.table().goodput();
            Metric metric = part.isEmpty() ? Metric.GOODPUT : Metric.GOODPUT.ofPart(part);
            test = limits == null
                    ? test
                    : test.metadata(metric.name(), String.join(" ", own.goodput))
                            .observe(run -> result -> {
                                if (part.isEmpty() || result.parts().contains(part)) {
                                    RunResult judged = part.isEmpty() ? result : result.part(part);
                                    run.score(metric, judged.goodput(limits));
                                    own.unjudgedGoodput(judged).ifPresent(run::finding);
                                }
                            });
        }
        return test;
    }

    private static LoadTest asRerun(LoadTest test, String run) {
        String[] parts = Checks.matching("--rerun", run, "\\d{1,9}/\\d{1,9}", "a fork and an iteration, such as 1/1")
                .split("/", -1);
        return Fronts.around(Fronts.specOf(test).withFork(Integer.parseInt(parts[0])), LoadTest.class)
                .iteration(Integer.parseInt(parts[1]));
    }

    /** Refuses what a shard cannot do, and returns the folder that the shards share. */
    public Path requireShardable() {
        if (report.out == null) {
            throw new IllegalArgumentException("shards need a folder that they all share; add --out DIR");
        }
        if (load.seed.equals("random") || parts().values().stream().anyMatch(part -> part.load.seed.equals("random"))) {
            throw SettingValues.bad(
                    "--seed", "random", "shards must draw the same prompts, so give them all one number");
        }
        if (report.savesVllmJson()) {
            throw new IllegalArgumentException(
                    "a shard's figures are only a part, so leave out --save-result; merge writes the whole result");
        }
        return report.out;
    }

    /** Whether measuring would give a command to a shell. */
    public boolean runsCommand() {
        return target.gateway.keyCommand != null;
    }
}

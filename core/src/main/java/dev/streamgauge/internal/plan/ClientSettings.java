package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.setting.ValueTypes.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.ValueType;
import dev.streamgauge.result.Metric;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Declares the settings of the client that sends a workload, and the objectives that its result must meet. */
public final class ClientSettings {
    /** How long a request may wait. */
    public static final SettingGroup TIMEOUTS = new SettingGroup("Timeouts", Setting.Effect.POINT);

    /** What a result is judged by. */
    public static final SettingGroup OBJECTIVES = new SettingGroup("Objectives", Setting.Effect.NONE);

    /** How much more may be measured while a verdict is undecided. */
    public static final SettingGroup BUDGET = new SettingGroup("Budget of a verdict", Setting.Effect.NONE);

    public static final SettingGroup CLIENT = new SettingGroup("The client", Setting.Effect.POINT);

    /** These settings tell the runs of one plan apart. Runs at different positions get different prompts. */
    public static final SettingGroup POSITION = new SettingGroup("Shards and reruns", Setting.Effect.NONE);

    public static final Setting<Duration> FIRST_TOKEN_TIMEOUT = TIMEOUTS.declare("first-token-timeout", TIME)
            .inJava("LoadTest.firstTokenTimeout")
            .byDefault(Duration.ofHours(6))
            .help("Fail a request that has no token this long after it was sent.");

    public static final Setting<Duration> IDLE_TIMEOUT = TIMEOUTS.declare("idle-timeout", TIME)
            .inJava("LoadTest.idleTimeout")
            .byDefault(Duration.ofMinutes(10))
            .help("Fail a request whose stream is silent for this long.");

    public static final Setting<Map<Metric, Double>> SLO = OBJECTIVES
            .declare("slo", MetricLimits.TYPE)
            .inJava("LoadTest.slo")
            .byDefault(Map.of())
            .help("The worst that a metric may be, such as ttft.p99=500 or tpot.p50=30ms.");

    public static final Setting<Double> MAX_FAILURE_RATE = OBJECTIVES
            .declare("max-failure-rate", SHARE)
            .inJava("LoadTest.maxFailureRate")
            .byDefault(0.0)
            .help("The share of a run's requests that may fail, such as 0.05 or 5%.");

    public static final Setting<Boolean> ALLOW_UNDECIDED = OBJECTIVES
            .declareSwitch("allow-undecided")
            .inJava("LoadTest.allowUndecided")
            .help("Let a verdict pass that the evidence does not decide. Otherwise it is exit status 3.");

    public static final Setting<Integer> BUDGET_FORKS = BUDGET.declare("budget-forks", between(1, 1000))
            .inJava("Runner.budgetForks")
            .byDefault(12)
            .help("The most forks that an undecided point gets, or repeats on a running server.");

    public static final Setting<Integer> BUDGET_REQUESTS = BUDGET.declare("budget-requests", atLeast(1))
            .inJava("Runner.budgetRequests")
            .byDefault(100_000)
            .help("The most requests in all that an undecided point or search gets.");

    public static final Setting<Duration> BUDGET_TIME = BUDGET.declare("budget-time", TIME)
            .inJava("Runner.budgetTime")
            .byDefault(Duration.ofHours(2))
            .help("The most time in measured runs that an undecided point or search gets.");

    public static final Setting<Duration> DEADLINE = CLIENT.declare("deadline", TIME)
            .inJava("LoadTest.deadline")
            .help("Stop the run after this long, and report it as incomplete.");

    public static final Setting<Boolean> STOP_IF_OVERLOADED = CLIENT.declareSwitch("stop-if-overloaded")
            .inJava("LoadTest.stopIfOverloaded")
            .help("Stop the run once the server's queue has only grown for 20 seconds or more.");

    public static final Setting<Duration> READY_TIMEOUT = CLIENT.declare("ready-check-timeout-sec", TIME_OR_ZERO)
            .inJava("LoadTest.waitUntilReady")
            .byDefault(Duration.ZERO)
            .effect(Setting.Effect.NONE)
            .help("Wait this long for a test request to succeed. With 0, none is sent.");

    public static final Setting<Boolean> SKIP_CHECKS = CLIENT.declareSwitch("skip-checks")
            .inJava("LoadTest.skipChecks")
            .help("Do not check the key, the model and the context length against /v1/models.");

    public static final Setting<Boolean> KEEP_DETAILS = CLIENT.declareSwitch("save-detailed")
            .inJava("LoadTest.keepDetails")
            .help("Keep each reply's text and gaps in the result files.");

    public static final Setting<Integer> EVENT_LOOPS = CLIENT.declare("event-loops", between(1, 1024))
            .inJava("LoadTest.eventLoops")
            .help("How many threads drive the connections. The default is half the cores, from 1 to 8.");

    public static final Setting<Boolean> RESET_PREFIX_CACHE = CLIENT.declareSwitch("reset-prefix-cache")
            .inJava("LoadTest.resetPrefixCache")
            .help("Empty vLLM's prefix cache before each measured run. The server needs VLLM_SERVER_DEV_MODE=1.");

    public static final String NO_SERVER_METRICS = "none";

    public static final Setting<List<String>> SERVER_METRICS = CLIENT.declare(
                    "server-metrics",
                    listOf(TEXT.labelled("URL").checkedBy(ClientSettings::metricsPage))
                            .checkedBy(ClientSettings::pagesOrNone))
            .inJava("ServerMetrics.at")
            .byDefault(List.of())
            .help(
                    "A Prometheus page to read in place of the server's own, as a URL or a route. It can be repeated; none reads no page.");

    public static final Setting<List<String>> WORKER_HOSTS = CLIENT.declare(
                    "worker-hosts",
                    new ValueType<List<String>>(
                            ValueType.Shape.LIST,
                            "HOST,...",
                            listOf(TEXT).schema(),
                            (name, written) -> listOf(TEXT).read(name, written).stream()
                                    .flatMap(hosts -> Stream.of(hosts.split(",", -1)))
                                    .map(host -> Checks.matching(
                                            name,
                                            host.strip(),
                                            "[\\w.-]+|[\\p{XDigit}:]*:[\\p{XDigit}]*:[\\p{XDigit}:]*",
                                            "a host's name or address, with no scheme or port"))
                                    .toList(),
                            hosts -> hosts))
            .inJava("LoadTest.workerHosts")
            .byDefault(List.of())
            .effect(Setting.Effect.NONE)
            .help("The hosts, besides the server's own, on which the metrics of a router's workers may be read.");

    public static final Setting<Boolean> PROFILE = CLIENT.declareSwitch("profile")
            .inJava("Profiler.observer")
            .help("Start the server's torch profiler before the measured requests, and stop it after them.");

    public static final Setting<Map<String, String>> METADATA = CLIENT.declare("metadata", PAIRS)
            .inJava("LoadTest.metadata")
            .byDefault(Map.of())
            .severalWords()
            .help("Entries for the result's metadata, where their keys get the prefix user.");

    /** The parts of the run that the user wrote, such as an observer. A stored plan cannot bring them back. */
    public static final Setting<List<String>> OWN_CODE =
            CLIENT.declare("own-code", listOf(ANY_TEXT)).byDefault(List.of()).recordedOnly();

    public static final Setting<Integer> FORK =
            POSITION.declare("fork", atLeast(-1)).byDefault(0).recordedOnly();

    public static final Setting<Integer> ITERATION =
            POSITION.declare("iteration", atLeast(-1)).byDefault(0).recordedOnly();

    /** How many earlier points of the sweep sent the same workload to the same server. */
    public static final Setting<Integer> REPETITION =
            POSITION.declare("repetition", atLeast(0)).byDefault(0).recordedOnly();

    public static final Setting<Boolean> IS_WARMUP_ITERATION =
            POSITION.declareSwitch("warmup-iteration").recordedOnly();

    /** The share of the load that this client sent. All shards draw from the same prompts, so this setting is not in {@link #POSITION}. */
    public static final Setting<Shard> SHARD = CLIENT.declare("shard", single("I/N", Shard::parse, Shard::toString))
            .byDefault(Shard.WHOLE)
            .recordedOnly();

    private ClientSettings() {}

    private static String metricsPage(String setting, String page) {
        if (page.equalsIgnoreCase(NO_SERVER_METRICS)) {
            return NO_SERVER_METRICS;
        }
        if (!page.matches("(?i)(https?://([^/]*@)?(\\[[0-9a-f:.]+]|[\\w.-]+)(:\\d{1,5})?|(?=/))(/[!-~&&[^?#]]*)?")) {
            throw SettingValues.bad(
                    setting,
                    page.replaceFirst("(?s)^(\\w+://)?.*@", "$1").replaceFirst("\\?.*", "?..."),
                    "use a URL with no query, such as http://worker:8000/metrics; a route of the server, such as /metrics; or none");
        }
        return page;
    }

    private static List<String> pagesOrNone(String setting, List<String> pages) {
        if (pages.contains(NO_SERVER_METRICS) && pages.stream().distinct().count() > 1) {
            throw SettingValues.bad(setting, NO_SERVER_METRICS, "a page is named too; give either pages or none");
        }
        return pages;
    }
}

package dev.streamgauge.cli;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Serves the simulator until it is interrupted. */
@Command(name = "simulate", description = "Serves the simulated engine, and prints its URL.")
final class SimulateCommand implements Subcommand {
    @Option(names = "--host", description = "Default 127.0.0.1.")
    String host = "127.0.0.1";

    @Option(names = "--port", description = "Default 8000; 0 takes a free one.")
    int port = 8000;

    @Option(names = "--model", description = "Serve only this name. Default: any.")
    @Nullable
    String model;

    @Option(names = "--api-key", paramLabel = "KEY", description = "Answer 401 without this key.")
    private @Nullable String apiKey;

    @Option(names = "--max-model-len", paramLabel = "N", description = "The context length. Default: no limit.")
    private @Nullable Integer maxModelLen;

    @Option(names = "--max-num-seqs", paramLabel = "N", description = "Requests that run at once. Default 256.")
    int maxNumSeqs = 256;

    @Option(
            names = "--max-num-batched-tokens",
            paramLabel = "N",
            description = "One step's token budget. Default 8192.")
    int maxNumBatchedTokens = 8192;

    @Option(names = "--step-ms", paramLabel = "MS", description = "The base time of a step. Default 4.")
    double stepMillis = 4;

    @Option(
            names = "--step-ms-per-seq",
            paramLabel = "MS",
            description = "Added for each generating sequence. Default 0.03.")
    double perSequenceMillis = 0.03;

    @Option(
            names = "--prefill-ms-per-token",
            paramLabel = "MS",
            description = "Added for each prompt token. Default 0.005.")
    double prefillMillis = 0.005;

    @Option(names = "--ttft-ms", paramLabel = "MS", description = "With --itl-ms: fixed timing, whatever the load.")
    private @Nullable Double ttftMillis;

    @Option(names = "--itl-ms", paramLabel = "MS", description = "The fixed time between tokens; 0 floods.")
    private @Nullable Double itlMillis;

    @Option(
            names = "--stream-interval",
            paramLabel = "N",
            description = "Tokens in each event after the first. Default 1.")
    int streamInterval = 1;

    @Option(names = "--enable-prefix-caching", description = "Skip the prefill of prompt starts seen before.")
    boolean prefixCaching;

    @Option(
            names = "--kv-cache-tokens",
            paramLabel = "N",
            description = "What running requests and the prefix cache can hold.")
    private @Nullable Integer kvCacheTokens;

    @Option(names = "--no-usage", description = "Never report token counts.")
    boolean noUsage;

    @Option(
            names = "--fault",
            paramLabel = "KIND[:N]",
            description =
                    "Fail every Nth request with a status such as 429, or with error-event, disconnect, truncated, stall, empty or malformed.")
    List<String> faults = new ArrayList<>();

    @Override
    public int run(Terminal terminal) {
        try (RunningServer server = simulator().start()) {
            terminal.tell("Serving a simulated engine; Ctrl-C stops it.");
            terminal.out().println(server.endpoint().url());
            terminal.out().flush();
            terminal.interrupt().join();
        }
        return Terminal.SUCCEEDED;
    }

    private Simulator simulator() {
        Simulator simulator = Simulator.create()
                .host(Checks.notBlank("--host", host))
                .port(Checks.between("--port", port, 0, 65_535))
                .maxNumSeqs(Checks.atLeast("--max-num-seqs", maxNumSeqs, 1))
                .maxNumBatchedTokens(Checks.atLeast("--max-num-batched-tokens", maxNumBatchedTokens, 1))
                .streamInterval(Checks.between("--stream-interval", streamInterval, 1, 100_000))
                .stepTime(
                        SettingValues.millis("--step-ms", stepMillis),
                        SettingValues.millis("--step-ms-per-seq", perSequenceMillis))
                .prefillTime(SettingValues.millis("--prefill-ms-per-token", prefillMillis));
        if (ttftMillis != null && itlMillis != null) {
            simulator = simulator.fixedTiming(
                    SettingValues.millis("--ttft-ms", ttftMillis), SettingValues.millis("--itl-ms", itlMillis));
        } else if (ttftMillis != null || itlMillis != null) {
            throw new IllegalArgumentException("fixed timing needs both --ttft-ms and --itl-ms");
        }
        simulator = model == null ? simulator : simulator.model(model);
        simulator = apiKey == null ? simulator : simulator.apiKey(apiKey);
        simulator = maxModelLen == null
                ? simulator
                : simulator.maxModelLen(Checks.atLeast("--max-model-len", maxModelLen, 2));
        for (String fault : faults) {
            simulator = simulator.fault(fault(fault));
        }
        simulator = simulator.prefixCaching(prefixCaching);
        simulator = SettingValues.set(simulator, "--kv-cache-tokens", kvCacheTokens, Simulator::kvCacheTokens);
        return noUsage ? simulator.withoutUsage() : simulator;
    }

    private static Fault fault(String text) {
        Matcher parts =
                Pattern.compile("([45]\\d\\d|[a-z-]+)(?::([1-9]\\d{0,8}))?").matcher(text);
        String kind = parts.matches() ? parts.group(1) : "";
        Fault fault = switch (kind) {
            case "error-event" -> Fault.errorEvent();
            case "disconnect" -> Fault.disconnect();
            case "truncated" -> Fault.truncated();
            case "stall" -> Fault.stall();
            case "empty" -> Fault.empty();
            case "malformed" -> Fault.malformed();
            default -> {
                if (!kind.matches("\\d+")) {
                    String kinds =
                            "a status from 400 to 599, error-event, disconnect, truncated, stall, empty or malformed";
                    throw SettingValues.bad("--fault", text, "use " + kinds + ", and :N for every Nth request");
                }
                yield Fault.httpStatus(Integer.parseInt(kind));
            }
        };
        return parts.group(2) == null ? fault : fault.every(Integer.parseInt(parts.group(2)));
    }
}

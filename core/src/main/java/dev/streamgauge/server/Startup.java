package dev.streamgauge.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.server.internal.Launch;
import dev.streamgauge.server.internal.LaunchSettings;
import dev.streamgauge.server.internal.Waits;
import io.netty.util.NetUtil;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One start: checks, installs, asks the version, runs the command and waits until the server is ready. */
final class Startup {
    private static final Duration POLL_PAUSE = Duration.ofMillis(200);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(15);
    private static final Duration VERSION_TIMEOUT = Duration.ofMinutes(5);
    private static final Pattern VERSION_LINE = Pattern.compile("(?m)^(?:\\w+ )?(\\d+\\.\\d+\\S*)\\s*$");

    private final LaunchSettings settings;
    private final Planner planner;
    private final String name;
    private final String uniqueName =
            "streamgauge-" + UUID.randomUUID().toString().substring(0, 13);
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private Secrets secrets = new Secrets(List.of());

    Startup(LaunchSettings settings, Map<String, String> inherited) {
        this.settings = settings;
        this.planner = new Planner(settings, inherited);
        this.name = settings.engine.name();
    }

    RunningServer start() {
        int port = 0;
        try {
            Launch preview = planner.preview();
            secrets = new ShellScript(LaunchPlan.of(preview))
                    .secrets(preview.setup)
                    .plus(preview.processEnvironment())
                    .plus(Map.of("api_key", Objects.toString(settings.apiKey, "")));
            port = Ports.claim(planner.host(), planner.givenPort());
            RunningServer server = startOn(port, preview);
            port = 0;
            return server;
        } catch (ProcessTree.MissingProgram e) {
            throw LaunchException.missing("Cannot start " + name + ": " + e.getMessage()
                    + ". Install it, or say where it is with in(Place...)");
        } catch (IOException e) {
            throw new LaunchException(secrets.scrub("Cannot start " + name + ": " + Text.reason(e)));
        } finally {
            Ports.release(port);
        }
    }

    private RunningServer startOn(int port, Launch preview) throws IOException {
        Launch launch = planner.asTyped(port);
        ServerGpus gpus = ServerGpus.claim(launch);
        Path logFile = newLog();
        for (Map.Entry<String, String> file : launch.files.entrySet()) {
            AtomicFile.write(
                    Path.of(file.getKey()), out -> out.write(file.getValue().getBytes(UTF_8)));
        }
        metadata.put("server.engine", name);
        metadata.putAll(settings.place.prepare(
                preview, command -> step(command, preview, List.of(), logFile, settings.startTimeout)));
        String version = version(logFile);
        planner.respell(launch, version);
        settings.place.wrap(launch, uniqueName);
        LaunchPlan plan = LaunchPlan.of(launch);
        describe(launch, plan, version, logFile);

        plan.findings().forEach(finding -> tell(finding.toString()));
        tell("Starting " + name + " on port " + port + "; its log is " + logFile);
        ServerLog log = new ServerLog(logFile, secrets);
        ProcessTree tree = new ProcessTree(launch.command(), launch.processEnvironment(), launch.container, logFile);
        ServerProcess server = new ServerProcess(settings, port, tree, log, gpus);
        try {
            return ready(launch, plan, server, logFile);
        } catch (RuntimeException | Error e) {
            server.stop();
            throw e;
        }
    }

    private RunningServer ready(Launch launch, LaunchPlan plan, ServerProcess server, Path logFile) {
        String apiKey = apiKey(launch);
        Endpoint address =
                Endpoint.of("http://" + NetUtil.toSocketAddressString(Ports.reachable(launch.host), launch.port));
        long start = System.nanoTime();
        String model = awaitReady(address.url(), apiKey, server);
        long took = System.nanoTime() - start;
        metadata.put("server.startSeconds", Text.decimals(took / 1e9, 1));
        tell(name + " is ready after " + Text.time(took));
        Endpoint endpoint = (apiKey == null ? address : address.apiKey(apiKey)).model(model);
        // A GGUF file is no place to look for tokenizer.json, and llama.cpp's own tokenizer is the right one.
        endpoint = settings.model.isEmpty() || name.equals(LlamaCpp.NAME)
                ? endpoint
                : endpoint.modelSource(settings.model);
        metadata.replaceAll((key, value) -> secrets.scrub(value));
        return server.running(endpoint, plan, logFile, metadata);
    }

    private @Nullable String apiKey(Launch launch) {
        String variable = name.equals(Vllm.NAME) ? "VLLM_API_KEY" : name.equals(LlamaCpp.NAME) ? "LLAMA_API_KEY" : "";
        return Optional.ofNullable(settings.apiKey)
                .or(() -> launch.arguments.value("--api-key"))
                .or(() -> launch.variable(variable))
                .filter(key -> !key.isBlank())
                .orElse(null);
    }

    /** Returns the name that the server gives its model. */
    private String awaitReady(String url, @Nullable String apiKey, ServerProcess server) {
        Optional<String> health = Optional.ofNullable(settings.healthRoute).or(settings.engine::healthRoute);
        long start = System.nanoTime();
        for (long nextReport = PROGRESS_INTERVAL.toNanos(); ; Waits.sleep(POLL_PAUSE)) {
            String waitingFor = health.orElse("/v1/models");
            try {
                if (health.isPresent()) {
                    Ports.get(url + health.get(), apiKey);
                }
                waitingFor = "/v1/models";
                if (Json.at(Json.parse(Ports.get(url + waitingFor, apiKey)), "data", 0, "id") instanceof String model
                        && !model.isBlank()
                        && server.isAlive()) {
                    return model;
                }
                waitingFor += ", which lists no model";
            } catch (AccessDeniedException e) {
                throw server.failedStart("answers 401 to " + waitingFor + "; give its key as an --api-key argument");
            } catch (IOException e) {
                waitingFor += " (" + Text.oneLine(Text.reason(e), 80) + ")";
            }
            long elapsed = System.nanoTime() - start;
            if (!server.isAlive()) {
                throw server.failedStart(
                        server.howItEnded() + " after " + Text.time(elapsed) + ", before it was ready");
            }
            if (elapsed > settings.startTimeout.toNanos()) {
                throw server.failedStart("was not ready within its start timeout of "
                        + Text.time(settings.startTimeout.toNanos()) + ", still waiting for " + waitingFor);
            }
            if (Thread.currentThread().isInterrupted()) {
                throw server.failedStart("was interrupted while starting");
            }
            if (elapsed > nextReport) {
                nextReport += PROGRESS_INTERVAL.toNanos();
                tell("Waiting for " + name + ", " + elapsed / 1_000_000_000 + " s: " + server.lastLogLine());
            }
        }
    }

    private @Nullable String version(Path logFile) throws IOException {
        if (planner.statedVersion().isPresent() || !settings.engine.needsVersion()) {
            return planner.statedVersion().orElse(null);
        }
        Launch probe = planner.versionProbe(uniqueName + "-version");
        try {
            String output = step(
                    probe.command(),
                    probe,
                    probe.container,
                    logFile,
                    Collections.min(List.of(VERSION_TIMEOUT, settings.startTimeout)));
            return VERSION_LINE
                    .matcher(output)
                    .results()
                    .map(match -> match.group(1))
                    .reduce((earlier, later) -> later)
                    .orElse(null);
        } catch (IOException e) {
            if (e instanceof ProcessTree.MissingProgram
                    || Thread.currentThread().isInterrupted()) {
                throw e;
            }
            return null;
        }
    }

    /** Runs a command to its end, supervised as the server is, and returns its output, which is also in the log. */
    private String step(List<String> command, Launch launch, List<String> container, Path logFile, Duration timeout)
            throws IOException {
        String shown = Text.oneLine(secrets.scrub(String.join(" ", command)), 200);
        tell("Running " + shown);
        long from = Files.size(logFile);
        ServerLog log = new ServerLog(logFile, secrets);
        ProcessTree tree = new ProcessTree(command, launch.processEnvironment(), container, logFile);
        boolean ended = awaitExit(tree.root(), timeout);
        tree.stop(Duration.ofSeconds(2));
        if (!ended || tree.root().exitValue() != 0) {
            String how = ended
                    ? "exited with status " + tree.root().exitValue()
                    : Thread.currentThread().isInterrupted()
                            ? "was interrupted"
                            : "did not end in " + Text.time(timeout.toNanos());
            throw new IOException("`" + shown + "` " + how + "." + log.cause() + "\n" + log.ending());
        }
        try (InputStream in = new FileInputStream(logFile.toFile())) {
            in.skipNBytes(from);
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static boolean awaitExit(Process process, Duration timeout) {
        try {
            return process.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Readable by its owner alone, since engines log their own arguments. */
    private Path newLog() throws IOException {
        Path folder = settings.logFolder != null ? settings.logFolder : Path.of(System.getProperty("java.io.tmpdir"));
        try {
            String stamp = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT)
                    .format(ZonedDateTime.now(ZoneId.systemDefault()));
            return Files.createTempFile(
                    Files.isDirectory(folder) ? folder : Files.createDirectories(folder),
                    name.toLowerCase(Locale.ROOT).replaceAll("[^\\w.-]", "_") + "-" + stamp + "-",
                    ".log");
        } catch (IOException e) {
            throw new IOException(
                    "no log can be written in " + folder + " (" + Text.reason(e) + "); choose another logFolder", e);
        }
    }

    private void describe(Launch launch, LaunchPlan plan, @Nullable String version, Path logFile) {
        ShellScript shell = new ShellScript(plan);
        if (version != null) {
            metadata.put("server.version", version);
        }
        metadata.put("server.command", shell.line(plan.command()));
        plan.environment()
                .forEach((variable, value) -> metadata.put(
                        "server.env." + variable, Secrets.isSecretName(variable) ? Secrets.REDACTED : value));
        plan.files()
                .forEach((path, text) ->
                        metadata.put("server.file." + Path.of(path).getFileName(), text));
        if (launch.gpus > 0 && (settings.platform != null || settings.gpus > 0 || launch.gpus > 1)) {
            metadata.put("server.gpus", Integer.toString(launch.gpus));
        }
        metadata.put("server.log", logFile.toString());
    }

    private void tell(String line) {
        settings.progress.accept(secrets.scrub(line));
    }
}

package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.SERVER_API_KEY;
import static dev.streamgauge.internal.plan.ServerSettings.START_TIMEOUT;
import static dev.streamgauge.internal.plan.ServerSettings.VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.process.ProcessTree;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.server.LaunchException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What comes before a server is started, or stands in for starting one: installing it and asking its version. */
public final class Preparation {
    private static final Duration VERSION_TIMEOUT = Duration.ofMinutes(5);
    private static final Pattern VERSION_LINE = Pattern.compile("(?m)^(?:\\w+ )?(\\d+\\.\\d+\\S*)\\s*$");

    final CommandPlanner planner;
    final Secrets secrets;
    final String uniqueName = "streamgauge-" + UUID.randomUUID().toString().substring(0, 13);

    private final LaunchSpec settings;
    private final String name;
    private final LaunchBuilder preview;

    public Preparation(LaunchSpec settings) {
        this.settings = settings;
        this.name = settings.engineName();
        this.planner = new CommandPlanner(settings);
        this.preview = planner.preview();
        this.secrets = new ShellScript(new Command(preview, settings.engine()))
                .secrets()
                .plus(preview.processEnvironment())
                .plus(Map.of("api_key", settings.find(SERVER_API_KEY).orElse("")));
    }

    /** A command that is ready to run, on cards that have been checked. */
    record Ready(LaunchBuilder launch, Deployment deployment) {}

    Ready prepare(int port) throws IOException {
        LaunchBuilder launch = planner.asTyped(port);
        ServerGpus gpus = ServerGpus.claim(settings, launch);
        Path logFile = newLog();
        for (Map.Entry<String, String> file : launch.files.entrySet()) {
            AtomicFile.writeText(Path.of(file.getKey()), file.getValue());
        }
        Map<String, String> place = install(logFile);
        String version = version(logFile, place);
        launch.place = place;
        planner.respell(launch, version);
        settings.engine().review(launch);
        settings.location().wrap(launch, settings.platform(), uniqueName);
        for (String program : List.of(launch.command().get(0), launch.program.get(0))) {
            if (Programs.find(program, launch.processEnvironment()).isEmpty()) {
                throw new ProcessTree.MissingProgram(program);
            }
        }

        launch.findings.forEach(finding -> tell(finding.toString()));
        Command command = new Command(launch, settings.engine());
        return new Ready(launch, new Deployment(settings, command, List.of(), version, place, gpus, logFile, secrets));
    }

    /** Returns what to record about the place. */
    private Map<String, String> install(Path logFile) throws IOException {
        return settings.location()
                .prepare(preview, command -> step(command, preview, List.of(), logFile, settings.get(START_TIMEOUT)));
    }

    public Map<String, String> identify() {
        try {
            Path logFile = newLog();
            Map<String, String> identity = new TreeMap<>(install(logFile));
            String version = version(logFile, Map.copyOf(identity));
            if (version != null) {
                identity.put("server.version", version);
            }
            if ((version == null || settings.find(VERSION).isPresent()) && preview.container.isEmpty()) {

                File program = Programs.find(preview.program.get(0), preview.processEnvironment())
                        .orElseThrow(() -> new ProcessTree.MissingProgram(preview.program.get(0)))
                        .toFile();
                identity.put("server.program", Programs.stamp(program));
            }
            planner.visibleGpus().ifPresent(cards -> identity.put("gpu.model", ServerGpus.modelsOf(cards)));
            identity.replaceAll((key, value) -> secrets.scrub(value));
            Files.delete(logFile);
            return identity;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    LaunchException failure(IOException cause) {
        String message = secrets.scrub("Cannot start " + name + ": " + Text.reason(cause));
        return cause instanceof ProcessTree.MissingProgram
                ? LaunchException.missing(message)
                : new LaunchException(message);
    }

    void tell(String line) {
        Objects.requireNonNullElse(settings.progress(), Preparation::log).accept(secrets.scrub(line));
    }

    private static void log(String line) {
        System.getLogger("dev.streamgauge.server").log(System.Logger.Level.INFO, line);
    }

    @Nullable
    String version(Path logFile, Map<String, String> place) throws IOException {
        if (planner.statedVersion().isPresent()
                || settings.engine().traits().versionArguments().isEmpty()) {
            return planner.statedVersion().orElse(null);
        }
        VersionCache known = Objects.requireNonNullElseGet(settings.versions(), VersionCache::new);
        return known.get(preview, settings.location(), place, () -> askVersion(logFile, place));
    }

    private @Nullable String askVersion(Path logFile, Map<String, String> place) throws IOException {
        LaunchBuilder probe = planner.versionProbe(uniqueName + "-version", place);
        try {
            Duration timeout = Collections.min(List.of(VERSION_TIMEOUT, settings.get(START_TIMEOUT)));
            String output = step(probe.command(), probe, probe.container, logFile, timeout);
            List<String> versions = Text.found(VERSION_LINE, output);
            return versions.isEmpty() ? null : versions.get(versions.size() - 1);
        } catch (IOException e) {
            if (e instanceof ProcessTree.MissingProgram
                    || Thread.currentThread().isInterrupted()) {
                throw e;
            }
            return null;
        }
    }

    /** Runs a command to its end, supervised as the server is, and returns its output, which is also in the log. */
    private String step(
            List<String> command, LaunchBuilder launch, List<String> container, Path logFile, Duration timeout)
            throws IOException {
        String shown = Text.oneLine(secrets.scrub(String.join(" ", command)), 200);
        tell("Running " + shown);
        long from = Files.size(logFile);
        ServerLog log = new ServerLog(logFile, secrets);
        ProcessTree tree = new ProcessTree(command, launch.processEnvironment(), container, logFile);
        Optional<String> fault = tree.awaitExit(timeout);
        tree.stop(Duration.ofSeconds(2), false);
        log.maskSecrets();
        if (fault.isPresent()) {
            throw new IOException("`" + shown + "` " + fault.get() + "." + log.cause() + "\n" + log.ending());
        }
        try (InputStream in = new FileInputStream(logFile.toFile())) {
            in.skipNBytes(from);
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    /** Readable by its owner alone, since secrets are masked only once the engine has stopped. */
    Path newLog() throws IOException {
        Path folder = settings.logFolderOrTemporary();
        try {
            String stamp = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT)
                    .format(ZonedDateTime.now(ZoneId.systemDefault()));
            String stem = name.toLowerCase(Locale.ROOT).replaceAll("[^\\w.-]", "_");
            return Files.createTempFile(Folders.create(folder), stem + "-" + stamp + "-", ".log");
        } catch (IOException e) {
            throw new IOException(
                    "no log can be written in " + folder + " (" + Text.reason(e) + "); choose another logFolder", e);
        }
    }
}

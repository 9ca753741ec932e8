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

/**
 * Does the work that precedes a launch: it checks the GPUs, creates the log, writes the launch's files, installs the
 * engine and detects the engine's version. It then finishes the command for that version, and collects the secrets that
 * messages must not show. {@link #identify} describes the installation without starting a server.
 */
public final class LaunchPreparer {
    private static final Duration VERSION_TIMEOUT = Duration.ofMinutes(5);
    private static final Pattern VERSION_LINE = Pattern.compile("(?m)^(?:\\w+ )?(\\d+\\.\\d+\\S*)\\s*$");

    final CommandPlanner planner;
    final Secrets secrets;
    final String uniqueName = "streamgauge-" + UUID.randomUUID().toString().substring(0, 13);

    private final LaunchSpec spec;
    private final String name;
    private final LaunchBuilder preview;

    public LaunchPreparer(LaunchSpec spec) {
        this.spec = spec;
        this.name = spec.engineName();
        this.planner = new CommandPlanner(spec);
        this.preview = planner.preview();
        this.secrets = new ShellScript(new Command(preview, spec.engine()))
                .secrets()
                .plus(preview.processEnvironment())
                .plus(Map.of("api_key", spec.find(SERVER_API_KEY).orElse("")));
    }

    /** Holds a command that is ready to run, on GPUs that have been checked. */
    record Ready(LaunchBuilder launch, Deployment deployment) {}

    Ready prepare(int port) throws IOException {
        LaunchBuilder launch = planner.untranslated(port);
        ServerGpus gpus = ServerGpus.claim(spec, launch);
        Path logFile = newLog();
        for (Map.Entry<String, String> file : launch.files.entrySet()) {
            AtomicFile.writeText(Path.of(file.getKey()), file.getValue());
        }
        Map<String, String> installMetadata = install(logFile);
        String version = version(logFile, installMetadata);
        launch.installMetadata = installMetadata;
        planner.translate(launch, version);
        spec.engine().review(launch);
        spec.location().wrap(launch, spec.platform(), uniqueName);
        for (String program : List.of(launch.command().get(0), launch.program.get(0))) {
            if (Programs.find(program, launch.processEnvironment()).isEmpty()) {
                throw new ProcessTree.MissingProgram(program);
            }
        }

        launch.findings.forEach(finding -> reportProgress(finding.toString()));
        Command command = new Command(launch, spec.engine());
        return new Ready(
                launch, new Deployment(spec, command, List.of(), version, installMetadata, gpus, logFile, secrets));
    }

    /** Installs the engine if necessary, and returns metadata about the installation. */
    private Map<String, String> install(Path logFile) throws IOException {
        return spec.location()
                .prepare(preview, command -> runLogged(command, preview, List.of(), logFile, spec.get(START_TIMEOUT)));
    }

    public Map<String, String> identify() {
        try {
            Path logFile = newLog();
            Map<String, String> identity = new TreeMap<>(install(logFile));
            String version = version(logFile, Map.copyOf(identity));
            if (version != null) {
                identity.put("server.version", version);
            }
            if ((version == null || spec.find(VERSION).isPresent()) && preview.container.isEmpty()) {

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

    void reportProgress(String line) {
        spec.reportProgress(secrets.scrub(line));
    }

    @Nullable
    String version(Path logFile, Map<String, String> installMetadata) throws IOException {
        if (planner.statedVersion().isPresent()
                || spec.engine().traits().versionArguments().isEmpty()) {
            return planner.statedVersion().orElse(null);
        }
        VersionCache cache = Objects.requireNonNullElseGet(spec.versions(), VersionCache::new);
        return cache.get(preview, spec.location(), installMetadata, () -> askVersion(logFile, installMetadata));
    }

    /** Returns the last version number that has a line of its own in a program's output, or null if there is none. */
    public static @Nullable String versionIn(String output) {
        List<String> versions = Text.found(VERSION_LINE, output);
        return versions.isEmpty() ? null : versions.get(versions.size() - 1);
    }

    private @Nullable String askVersion(Path logFile, Map<String, String> installMetadata) throws IOException {
        LaunchBuilder probe = planner.versionProbe(uniqueName + "-version", installMetadata);
        try {
            Duration timeout = Collections.min(List.of(VERSION_TIMEOUT, spec.get(START_TIMEOUT)));
            String output = runLogged(probe.command(), probe, probe.container, logFile, timeout);
            return versionIn(output);
        } catch (IOException e) {
            if (e instanceof ProcessTree.MissingProgram
                    || Thread.currentThread().isInterrupted()) {
                throw e;
            }
            return null;
        }
    }

    /** Runs a command to completion under the same supervision as a server. Its output is logged and returned. */
    private String runLogged(
            List<String> command, LaunchBuilder launch, List<String> container, Path logFile, Duration timeout)
            throws IOException {
        String shown = Text.oneLine(secrets.scrub(String.join(" ", command)), 200);
        reportProgress("Running " + shown);
        long from = Files.size(logFile);
        ServerLog log = new ServerLog(logFile, secrets);
        ProcessTree tree = new ProcessTree(command, launch.processEnvironment(), container, logFile);
        Optional<String> failure = tree.awaitExit(timeout);
        tree.stop(Duration.ofSeconds(2), false);
        log.maskSecrets();
        if (failure.isPresent()) {
            throw new IOException(
                    "`" + shown + "` " + failure.get() + "." + log.describeCause() + "\n" + log.describeTail());
        }
        try (InputStream in = new FileInputStream(logFile.toFile())) {
            in.skipNBytes(from);
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    /** Creates a log that only its owner can read, because secrets are masked only after the engine has stopped. */
    Path newLog() throws IOException {
        Path folder = spec.logFolderOrTemporary();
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

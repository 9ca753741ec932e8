package dev.streamgauge.toolkit.doctor.internal;

import static dev.streamgauge.internal.plan.ServerSettings.VERSION;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Version;
import dev.streamgauge.internal.dataset.HubCache;
import dev.streamgauge.internal.deploy.Command;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.GpuPlatforms;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.ServerGpus;
import dev.streamgauge.internal.engine.Engines;
import dev.streamgauge.internal.engine.VllmEngine;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.result.Finding;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.spi.GpuPlatform;
import dev.streamgauge.toolkit.format.internal.RecipeFile;
import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import dev.streamgauge.toolkit.recipe.internal.RecipePlan;
import dev.streamgauge.workload.WorkloadException;
import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Implements the {@code doctor} command. It runs the checks for this machine, or for a recipe on this machine, and
 * writes them as text or JSON with secrets redacted.
 */
public final class Doctor {
    private final Map<String, String> environment = System.getenv();
    private final Set<Check> checks = new LinkedHashSet<>();
    private final Map<Object, EngineChecks> engineChecks = new HashMap<>();
    private final Map<Object, GpuChecks> gpuChecks = new HashMap<>();
    private final Set<Object> models = new HashSet<>();
    private Secrets secrets = new Secrets(List.of()).plus(environment);

    private Doctor() {}

    /** Checks the machine without a recipe. No engine is known to be needed, so a missing engine is not an error. */
    public static Doctor ofMachine() {
        Doctor doctor = new Doctor();
        doctor.examineEngines();
        doctor.examineMachine(0, 0);
        return doctor;
    }

    /** Checks what a recipe needs. A recipe that cannot be planned is reported as one more failed check. */
    public static Doctor of(RecipeFile file, RecipeOptions options) {
        Doctor doctor = new Doctor();
        int gpus = 0;
        int connections = 0;
        try {
            RecipePlan plan = RecipePlan.of(file, options, false);
            gpus = plan.gpusOf(Shard.WHOLE);
            connections = plan.maxConnections();
            plan.describeSkipped()
                    .ifPresent(why ->
                            doctor.checks.add(Check.error("recipe", why, "allow more GPUs, or make the servers smaller")
                                    .asWarningIf(!plan.isWhollySkipped())));
            plan.launches().forEach(doctor::examine);
            doctor.addWarnings(plan.findings());
            plan.requireDifferentSides(doctor::onThisMachine);
        } catch (IllegalArgumentException | LaunchException | WorkloadException e) {
            doctor.checks.add(Check.error("recipe", Text.reason(e), "change the recipe, or the flags"));
        }
        doctor.examineMachine(gpus, connections);
        return doctor;
    }

    private void examineEngines() {
        List<Check> found = Engines.ALL.stream()
                .flatMap(engine -> new EngineChecks(LaunchSpec.of(engine, "model"), environment).checks.stream())
                .filter(check -> check.status() != Check.Status.ERROR)
                .toList();
        checks.addAll(found);
        if (found.isEmpty()) {
            checks.add(Check.warning(
                    "engine", "none is on the PATH", "install one, or give recipes an image or a uv environment"));
        }
        for (String runtime : List.of("docker", "podman")) {
            if (Programs.find(runtime, environment).isPresent()) {
                checks.add(EngineChecks.runtime(runtime, environment).asWarningIf(true));
            }
        }
        GpuPlatform platform =
                GpuPlatforms.named(GpuPlatforms.installed(), List.of()).orElse(null);
        checks.addAll(new GpuChecks(LaunchSpec.of(new VllmEngine(), "").withPlatform(platform), 0).checks);
    }

    private void examine(LaunchSpec launch) {
        secrets = secrets.plus(launch.environment());
        checks.addAll(engineChecksOf(launch).checks);
        checks.addAll(gpuChecksOf(launch).checks);
        if (!launch.model().isEmpty() && models.add(launch.model())) {
            checks.add(new ModelCheck(launch, new HubCache(environmentOf(launch))).run());
        }
        addWarnings(onThisMachine(launch).findings());
    }

    private Map<String, String> environmentOf(LaunchSpec launch) {
        return Copies.joined(environment, launch.environment());
    }

    private EngineChecks engineChecksOf(LaunchSpec launch) {
        Map<String, String> variables = environmentOf(launch);
        Object key =
                Arrays.asList(launch.engine().traits(), launch.location(), launch.find(VERSION), variables.get("PATH"));
        return engineChecks.computeIfAbsent(key, unknown -> new EngineChecks(launch, variables));
    }

    private GpuChecks gpuChecksOf(LaunchSpec launch) {
        Command command = new CommandPlanner(launch).command();
        Object masks = ServerGpus.MASKS.stream()
                .map(name -> String.valueOf(command.environment().get(name)))
                .toList();
        Object key = List.of(
                String.valueOf(launch.platform()),
                masks,
                command.gpus(),
                launch.engine().traits().needsGpu());
        return gpuChecks.computeIfAbsent(key, unknown -> new GpuChecks(launch, command.gpus()));
    }

    private Command onThisMachine(LaunchSpec launch) {
        return new CommandPlanner(launch).commandOn(engineChecksOf(launch).version, gpuChecksOf(launch).model);
    }

    private void addWarnings(List<Finding> findings) {
        findings.stream()
                .filter(Finding::isWarning)
                .forEach(finding -> checks.add(
                        Check.warning("settings", finding.message(), "change that setting, unless it is meant")));
    }

    private void examineMachine(int gpus, int connections) {
        checks.add(GpuChecks.masks(environment));
        checks.add(MachineChecks.disk("models", new HubCache(environment).models()));
        checks.add(MachineChecks.disk("results", Path.of("").toAbsolutePath()));
        Path sharedMemory = Path.of("/dev/shm");
        if (Files.isDirectory(sharedMemory)) {
            checks.add(MachineChecks.sharedMemory(MachineChecks.freeBytes(sharedMemory)));
        }
        OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();
        if (system instanceof UnixOperatingSystemMXBean unix) {
            checks.add(MachineChecks.openFiles(unix.getMaxFileDescriptorCount(), connections));
        }
        checks.add(MachineChecks.cpus(system.getAvailableProcessors(), system.getSystemLoadAverage(), gpus));
    }

    public boolean canRun() {
        return count(Check.Status.ERROR) == 0;
    }

    private long count(Check.Status status) {
        return checks.stream().filter(check -> check.status() == status).count();
    }

    private String redact(String text) {
        return Text.oneLine(Secrets.redactInline(secrets.scrub(text)), 1000);
    }

    private String lineOf(Check check) {
        String line =
                String.format(Locale.ROOT, "%-8s %-14s %s", check.status().word(), check.name(), redact(check.found()));
        if (check.fix().isEmpty()) {
            return line + "\n";
        }
        String fullStop = check.found().matches(".*[.?]") ? "" : ".";
        return line + fullStop + " Fix: " + redact(check.fix()) + "\n";
    }

    public String text() {
        String lines = Text.join("", checks, this::lineOf);
        return lines + "\n" + (canRun() ? "Nothing found would stop a run: " : "A run could not start: ")
                + Text.count(count(Check.Status.ERROR), "error") + ", "
                + Text.count(count(Check.Status.WARNING), "warning") + ".\n";
    }

    public String json() {
        return Json.toIndentedText(Json.object()
                .with("streamgauge", Version.current())
                .with("java", Runtime.version().toString())
                .with("system", Text.join(" ", List.of("os.name", "os.version", "os.arch"), System::getProperty))
                .with("canRun", canRun())
                .with(
                        "checks",
                        checks.stream()
                                .map(check -> Json.object()
                                        .with("name", check.name())
                                        .with("status", check.status().word())
                                        .with("found", redact(check.found()))
                                        .with("fix", check.fix().isEmpty() ? null : redact(check.fix())))
                                .toList()));
    }
}

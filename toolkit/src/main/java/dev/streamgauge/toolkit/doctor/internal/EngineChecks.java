package dev.streamgauge.toolkit.doctor.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.ContainerLocation;
import dev.streamgauge.internal.deploy.LaunchPreparer;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.UvLocation;
import dev.streamgauge.internal.engine.EngineTraits;
import dev.streamgauge.internal.fleet.RouterEngine;
import dev.streamgauge.internal.process.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks for {@link Doctor} that a launch's engine is installed, and detects its version. For a container it checks
 * that the runtime answers and that the image is here, and for a uv environment that uv is on the PATH. Nothing is
 * installed or pulled.
 */
final class EngineChecks {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final Pattern INTERPRETER = Pattern.compile("^#!(?:/usr/bin/env )?(\\S*python\\S*)");

    final List<Check> checks = new ArrayList<>();

    @Nullable
    String version;

    private final LaunchSpec launch;
    private final Map<String, String> environment;

    EngineChecks(LaunchSpec launch, Map<String, String> environment) {
        this.launch = launch;
        this.environment = environment;
        this.version = new CommandPlanner(launch).statedVersion().orElse(null);
        if (launch.location() instanceof ContainerLocation container) {
            inContainer(container);
        } else if (launch.location() instanceof UvLocation uv) {
            String found = launch.engineName() + " from " + String.join(" ", uv.requirements());
            checks.add(
                    Programs.find("uv", environment).isPresent()
                            ? Check.ok("engine", found + ", which uv installs on first use")
                            : Check.error("engine", found + " needs uv, which is not on the PATH", "pip install uv"));
        } else {
            checks.add(installed(new CommandPlanner(launch.withWrapper(List.of()))
                    .command()
                    .words()
                    .get(0)));
        }
    }

    /** The flags of {@code run} do not apply to a fleet's router. */
    private String howToLocate() {
        return launch.engine() instanceof RouterEngine
                ? ", or say where it is with the router's program, uv or image"
                : ", or say where it is with --place or --image";
    }

    private Check installed(String name) {
        Optional<Path> program = Programs.find(name, environment);
        if (program.isEmpty()) {
            String problem = name.contains("/") ? " is not an executable file" : " is not on the PATH";
            return Check.error("engine", name + problem, "install " + launch.engineName() + howToLocate());
        }
        try {
            List<String> command = versionCommand(program.get());
            if (!command.isEmpty()) {
                String output = Programs.output(environment, TIMEOUT, command.toArray(String[]::new));
                if (version == null) {
                    version = LaunchPreparer.versionIn(output);
                }
            }
            return Check.ok(
                    "engine", launch.engineName() + (version == null ? "" : " " + version) + " at " + program.get());
        } catch (IOException e) {
            boolean isOnlyPython = name.matches("(.*/)?python[\\d.]*");
            return isOnlyPython
                    ? Check.error(
                            "engine",
                            launch.engineName() + " is not installed for " + program.get(),
                            "install it there" + howToLocate())
                    : Check.warning(
                            "engine",
                            program.get() + " gave no version: " + Text.reason(e),
                            "run it by hand to see why");
        }
    }

    /**
     * Returns the command that prints the engine's version, or an empty list. Python reads a package's version at once,
     * while the engine would first load its libraries for half a minute.
     */
    private List<String> versionCommand(Path program) throws IOException {
        EngineTraits engine = launch.engine().traits();
        try (InputStream in = Files.newInputStream(program)) {
            List<String> python = Text.found(INTERPRETER, new String(in.readNBytes(512), UTF_8));
            if (!python.isEmpty() && !engine.pythonPackage().isEmpty()) {
                return List.of(
                        python.get(0),
                        "-c",
                        "import importlib.metadata as m; print(m.version('" + engine.pythonPackage() + "'))");
            }
        }
        return engine.versionArguments().isEmpty()
                ? List.of()
                : Copies.joined(List.of(program.toString()), engine.versionArguments());
    }

    static Check runtime(String runtime, Map<String, String> environment) {
        try {
            Programs.output(environment, TIMEOUT, runtime, "info");
            return Check.ok("runtime", runtime + " answers");
        } catch (IOException e) {
            if (Programs.find(runtime, environment).isEmpty()) {
                return Check.error("runtime", Text.reason(e), "install it, or choose another --place");
            }
            String fix = runtime.equals("podman")
                    ? "run podman info to see why"
                    : "start its daemon, or join the group docker";
            return Check.error("runtime", Text.reason(e), fix);
        }
    }

    private void inContainer(ContainerLocation container) {
        String runtime = container.runtime();
        checks.add(runtime(runtime, environment));
        if (checks.get(0).status() == Check.Status.ERROR) {
            return;
        }
        checks.add(container
                .findImage(command -> Programs.output(environment, TIMEOUT, command.toArray(String[]::new)))
                .map(facts -> Check.ok("image", container.image() + " is here"))
                .orElseGet(() -> Check.warning(
                        "image",
                        container.image() + " is not here, so the first start pulls it",
                        runtime + " pull " + container.nameToPull())));
    }
}

package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.UV;

import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.spi.GpuPlatform;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Installs an engine in a Python environment with uv on first use, and rewrites a launch to run there. The environment
 * is cached in a folder that is named by a digest of this record's components, and is locked while it is installed. It
 * also reports the installed packages and any pinned version.
 */
public record UvLocation(List<String> requirements, List<String> venvArguments, List<String> installArguments)
        implements InstallLocation {
    private static final Map<Path, Object> INSTALLING = new ConcurrentHashMap<>();

    public UvLocation {
        Checks.atLeast("the number of requirements", requirements.size(), 1);
    }

    @Override
    public void wrap(LaunchBuilder launch, @Nullable GpuPlatform platform, String uniqueName) {
        Path folder = folder(launch);
        launch.setup.add(Copies.joined(List.of("uv", "venv", "--allow-existing", folder.toString()), venvArguments));
        List<String> install = List.of("uv", "pip", "install", "--python", folder + "/bin/python");
        launch.setup.add(Copies.joined(install, installArguments, requirements));
        launch.program.set(
                0, folder.resolve("bin").resolve(launch.program.get(0)).toString());
        // Engines run helpers, such as ninja, that are installed beside them.
        String rest = launch.variable("PATH").map(File.pathSeparator::concat).orElse("");
        launch.environment.put("PATH", folder.resolve("bin") + rest);
        launch.environment.put("VIRTUAL_ENV", folder.toString());
    }

    @Override
    public Settings planned() {
        Json.Fields uv = Json.object().with("requirements", requirements);
        new Arguments(venvArguments).value("--python").ifPresent(python -> uv.put("python", python));
        return Settings.of(UV, installArguments.isEmpty() ? uv : uv.with("install-args", installArguments));
    }

    private Path folder(LaunchBuilder launch) {
        String key = Digests.of(Json.toText(List.of(requirements, venvArguments, installArguments)));
        return Folders.cache(launch.processEnvironment()).resolve("uv").resolve(key);
    }

    @Override
    public Map<String, String> prepare(LaunchBuilder launch, CommandRunner runner) throws IOException {
        Path folder = folder(launch);
        // This file is written last, so that an interrupted install is done again.
        Path installed = folder.resolve("installed.txt");
        Folders.create(folder);
        // A file lock excludes other processes, but throws if this JVM already holds it, so threads take turns first.
        synchronized (INSTALLING.computeIfAbsent(folder, key -> new Object())) {
            try (FileChannel lock =
                    FileChannel.open(Path.of(folder + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock.lock();
                if (!Files.exists(installed)) {
                    for (List<String> command : launch.setup) {
                        runner.run(command);
                    }
                    String packages =
                            runner.run(List.of("uv", "--quiet", "pip", "freeze", "--python", folder + "/bin/python"));
                    AtomicFile.writeText(installed, packages);
                }
            }
        }
        return Map.of("server.packages", String.join(", ", Files.readAllLines(installed)));
    }

    @Override
    public Optional<String> pinnedVersion(String packageName) {
        Pattern pin = Pattern.compile("^" + Pattern.quote(packageName) + "(?:\\[.*])?\\s*==\\s*([\\w.+]+)$");
        return requirements.stream()
                .flatMap(each -> Text.found(pin, each).stream())
                .findFirst();
    }
}

package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.IMAGE;
import static dev.streamgauge.internal.plan.ServerSettings.RUNTIME;
import static dev.streamgauge.internal.plan.ServerSettings.RUN_ARGUMENTS;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.HubCache;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.process.ProcessTree;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.spi.GpuPlatform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a launch to run inside a container that uses the host's network, with the GPUs, mounts and variables that
 * the engine needs. It also pulls the image if it is missing, and reads the image's id for the result. The
 * {@code runtime} is docker or podman.
 */
public record ContainerLocation(String runtime, String image, List<String> runArguments) implements InstallLocation {
    private static final List<String> HUB_VARIABLES = List.of(
            "HF_TOKEN",
            "HF_TOKEN_PATH",
            "HUGGING_FACE_HUB_TOKEN",
            "HF_ENDPOINT",
            "HF_HUB_OFFLINE",
            "HTTPS_PROXY",
            "https_proxy",
            "NO_PROXY",
            "no_proxy");

    /** These variables hold paths of the host, so they are not passed into the container. */
    private static final List<String> HOST_VARIABLES =
            List.of("PATH", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE");

    private static final String IMAGE_KEY = "server.image";
    private static final String STARTUP_KEY = "server.imageStartupFile";

    /**
     * This template prints the image's BASH_ENV, if it has one, and then the image's id. The other variables are left
     * out because they may be secrets.
     */
    private static final String INSPECT_FORMAT =
            "{{range .Config.Env}}{{if eq (printf \"%.9s\" .) \"BASH_ENV=\"}}{{println .}}{{end}}{{end}}{{.Id}}";

    public ContainerLocation {
        Checks.matching("the image", image, "\\w\\S*", "a name such as vllm/vllm-openai:v0.17.0");
    }

    @Override
    public Settings planned() {
        return Settings.of(IMAGE, image).with(RUNTIME, runtime).with(RUN_ARGUMENTS, runArguments);
    }

    public boolean isPodman() {
        return runtime.equals("podman");
    }

    /**
     * Returns the names that the image may have on this machine, the more likely name first. Podman cannot pull an
     * image whose name has no registry.
     */
    private List<String> localNames() {
        return image.contains("/") ? Stream.of(nameToPull(), image).distinct().toList() : List.of(image);
    }

    public String nameToPull() {
        return isPodman() && !image.matches("([^/]*[.:][^/]*|localhost)/.*") ? "docker.io/" + image : image;
    }

    @Override
    public void wrap(LaunchBuilder launch, @Nullable GpuPlatform platform, String uniqueName) {
        HubCache hub = new HubCache(launch.processEnvironment());
        if (launch.variable("HF_TOKEN_PATH").isPresent() && Files.isRegularFile(hub.tokenFile())) {
            launch.mounts.add(hub.tokenFile());
            // A tilde in the path would expand to a different home folder inside the container.
            if (!launch.variable("HF_TOKEN_PATH").get().equals(hub.tokenFile().toString())) {
                launch.environment.put("HF_TOKEN_PATH", hub.tokenFile().toString());
            }
        }
        // Without --init the engine is process 1, which ignores TERM until it has set a handler.
        List<String> run = new ArrayList<>(
                List.of(runtime, "run", "--rm", "--init", "--name", uniqueName, "--network", "host", "--ipc=host"));
        if (platform != null) {
            run.addAll(platform.containerFlags(launch.pinnedCards, isPodman()));
        }
        run.addAll(List.of("-v", volume(hub.home(), "/root/.cache/huggingface")));
        hub.movedModels().ifPresent(cache -> run.addAll(List.of("-v", volume(cache, "/root/.cache/huggingface/hub"))));
        Mounts.of(launch, runArguments).forEach(path -> run.addAll(List.of("-v", volume(path, path.toString()))));
        // Variables are passed by name, so that their values do not show in a process listing.
        Stream.concat(
                        launch.environment.keySet().stream(),
                        HUB_VARIABLES.stream()
                                .filter(name -> launch.variable(name).isPresent()))
                .filter(name -> !HOST_VARIABLES.contains(name))
                .distinct()
                .forEach(name -> run.addAll(List.of("-e", name)));
        if (!launch.flushTime.isZero()) {
            // This variable marks the processes inside the container that must each be sent TERM.
            run.addAll(List.of("-e", ProcessTree.MARKER_NAME));
        }
        run.addAll(runArguments);
        launch.program.addAll(0, launch.wrapper);
        launch.wrapper.clear();
        if (needsShell(launch)) {
            launch.program.addAll(0, List.of("bash", "-c", "exec \"$@\"", "bash"));
        }
        String name =
                launch.installMetadata.getOrDefault(IMAGE_KEY, localNames().get(0));
        run.addAll(List.of("--entrypoint", launch.program.remove(0), name));
        launch.program.addAll(0, run);
        launch.container = List.of(runtime, uniqueName);
    }

    /** NVIDIA's images set their library path in a file that only bash reads. */
    private boolean needsShell(LaunchBuilder launch) {
        return launch.engine.needsShellStartup()
                || image.startsWith("nvcr.io/")
                || launch.installMetadata.containsKey(STARTUP_KEY)
                || launch.environment.containsKey("BASH_ENV");
    }

    @Override
    public Map<String, String> prepare(LaunchBuilder launch, CommandRunner runner) throws IOException {
        // Create the cache folders first. Docker would create a missing mount as root, and Podman would refuse it.
        HubCache hub = new HubCache(launch.processEnvironment());
        Folders.create(hub.home());
        Folders.create(hub.movedModels().orElse(hub.home()));
        Optional<Map<String, String>> found = findImage(runner);
        if (found.isPresent()) {
            return found.get();
        }
        runner.run(List.of(runtime, "pull", nameToPull()));
        return inspect(localNames().get(0), runner);
    }

    /** Returns the image's metadata for the result, if the image is already on this machine. */
    public Optional<Map<String, String>> findImage(CommandRunner runner) {
        for (String name : localNames()) {
            try {
                return Optional.of(inspect(name, runner));
            } catch (IOException notPulledYet) {
                // The image may be stored under its other name.
            }
        }
        return Optional.empty();
    }

    private Map<String, String> inspect(String name, CommandRunner runner) throws IOException {
        String output = runner.run(List.of(runtime, "image", "inspect", "--format", INSPECT_FORMAT, name));
        List<String> lines = output.strip().lines().toList();
        Map<String, String> metadata = new LinkedHashMap<>(Map.of(IMAGE_KEY, name));
        // A tag can move, so the id is what says whether two runs had the same image.
        metadata.put("server.imageId", lines.isEmpty() ? "" : lines.get(lines.size() - 1));
        Text.found(Pattern.compile("(?m)^BASH_ENV=(.+)"), output).forEach(file -> metadata.put(STARTUP_KEY, file));
        return metadata;
    }

    public static String volume(Path path, String pathInside) {
        if ((path + pathInside).contains(":")) {
            throw new IllegalArgumentException("the mount " + path
                    + " has a colon, which containers read as a separator; link it under another name");
        }
        return path.toAbsolutePath() + ":" + pathInside;
    }
}

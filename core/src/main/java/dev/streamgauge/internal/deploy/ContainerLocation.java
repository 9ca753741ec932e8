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

/** Inside a container of {@code runtime}, which is docker or podman, on the host's network. */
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

    /** These describe this machine, and not the image. */
    private static final List<String> HOST_VARIABLES =
            List.of("PATH", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE");

    private static final String IMAGE_KEY = "server.image";
    private static final String STARTUP_KEY = "server.imageStartupFile";

    /** Prints the image's BASH_ENV, if it has one, and then its id. Its other variables may be secrets. */
    private static final String FACTS =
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

    /** The names that it may have here, the likelier first. Podman cannot pull one that names no registry. */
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
            // In the container a tilde would stand for another home.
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
        // By name, so that no value shows in a process listing.
        Stream.concat(
                        launch.environment.keySet().stream(),
                        HUB_VARIABLES.stream()
                                .filter(name -> launch.variable(name).isPresent()))
                .filter(name -> !HOST_VARIABLES.contains(name))
                .distinct()
                .forEach(name -> run.addAll(List.of("-e", name)));
        if (!launch.flushTime.isZero()) {
            // By this variable the processes that must each get TERM are found inside the container.
            run.addAll(List.of("-e", ProcessTree.MARKER_NAME));
        }
        run.addAll(runArguments);
        launch.program.addAll(0, launch.wrapper);
        launch.wrapper.clear();
        if (needsShell(launch)) {
            launch.program.addAll(0, List.of("bash", "-c", "exec \"$@\"", "bash"));
        }
        String name = launch.place.getOrDefault(IMAGE_KEY, localNames().get(0));
        run.addAll(List.of("--entrypoint", launch.program.remove(0), name));
        launch.program.addAll(0, run);
        launch.container = List.of(runtime, uniqueName);
    }

    /** NVIDIA's images set their library path in a file that only bash reads. */
    private boolean needsShell(LaunchBuilder launch) {
        return launch.engine.needsShellStartup()
                || image.startsWith("nvcr.io/")
                || launch.place.containsKey(STARTUP_KEY)
                || launch.environment.containsKey("BASH_ENV");
    }

    @Override
    public Map<String, String> prepare(LaunchBuilder launch, Steps steps) throws IOException {
        // Docker would make it as root, and Podman would refuse.
        HubCache hub = new HubCache(launch.processEnvironment());
        Folders.create(hub.home());
        Folders.create(hub.movedModels().orElse(hub.home()));
        Optional<Map<String, String>> found = findImage(steps);
        if (found.isPresent()) {
            return found.get();
        }
        steps.run(List.of(runtime, "pull", nameToPull()));
        return inspect(localNames().get(0), steps);
    }

    /** What to record of the image, if it is on this machine. */
    public Optional<Map<String, String>> findImage(Steps steps) {
        for (String name : localNames()) {
            try {
                return Optional.of(inspect(name, steps));
            } catch (IOException notPulledYet) {
                // It may be here under its other name.
            }
        }
        return Optional.empty();
    }

    private Map<String, String> inspect(String name, Steps steps) throws IOException {
        String output = steps.run(List.of(runtime, "image", "inspect", "--format", FACTS, name));
        Map<String, String> facts = new LinkedHashMap<>(Map.of(IMAGE_KEY, name));
        // A tag can move, so the id is what says whether two runs had the same image.
        facts.put("server.imageId", output.strip().lines().reduce("", (earlier, later) -> later));
        Text.found(Pattern.compile("(?m)^BASH_ENV=(.+)"), output).forEach(file -> facts.put(STARTUP_KEY, file));
        return facts;
    }

    public static String volume(Path path, String pathInside) {
        if ((path + pathInside).contains(":")) {
            throw new IllegalArgumentException("the mount " + path
                    + " has a colon, which containers read as a separator; link it under another name");
        }
        return path.toAbsolutePath() + ":" + pathInside;
    }
}

package dev.streamgauge.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.spec.RequestLimit;
import dev.streamgauge.result.Finding;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.spi.Launch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Holds a server's command while it is being built, and implements the public {@link Launch}. The engine writes the
 * command, the GPU platform amends it, and the install location wraps it. It also works out which variables the engine
 * will see, and collects findings about settings that were dropped or have no effect. The finished result is a
 * {@code Command}.
 */
public final class LaunchBuilder implements Launch {
    private final EngineDriver driver;
    public final EngineTraits engine;

    /** The model as the user gave it, or an empty string for a custom command. */
    public final String givenModel;

    public final String host;
    public final int port;
    /** The variables of this JVM. */
    public final Map<String, String> inherited;

    /** A profiler's command, which goes in front of the engine's command. */
    public final List<String> wrapper = new ArrayList<>();

    public final List<String> program;
    public final Arguments arguments = new Arguments(List.of());
    /** The variables that the launch sets on top of the inherited ones. */
    public final Map<String, String> environment = new LinkedHashMap<>();
    /** Inherited variables that the server must not see. */
    public final Set<String> removed = new TreeSet<>();

    public final Map<String, String> files = new LinkedHashMap<>();
    /** Paths of this machine that the server reads. */
    public final Set<Path> mounts = new LinkedHashSet<>();

    public final List<Finding> findings = new ArrayList<>();
    /** The metadata that follows from the settings alone. Values from the server's log override it. */
    public final Map<String, String> metadata = new LinkedHashMap<>();

    /** The commands that the install location runs first, unless it has already run them. */
    public final List<List<String>> setup = new ArrayList<>();

    /** The settings that have no effect on this version or card, as they were typed. */
    public final Set<String> dropped = new TreeSet<>();

    public Map<String, @Nullable Object> options = Map.of();
    public Duration startTimeout = Duration.ZERO;
    /** How long workers need to write their files as they exit; zero if they write none. */
    public Duration flushTime = Duration.ZERO;

    /** The engine version that was detected or stated, or null if it is not known yet. */
    public @Nullable String version;

    /** The GPU model as the management tool names it, or an empty string until the tool has been asked. */
    public String gpuModel = "";

    /** The only GPUs that a container may use. The list is empty if the container may use them all. */
    public List<Gpu> pinnedCards = List.of();

    @Nullable
    RequestLimit promptLimit;

    /** What the install location found when it was prepared. The map is empty until then. */
    public Map<String, String> installMetadata = Map.of();

    public boolean portIsSet;
    public boolean inContainer;
    public int gpus;
    /** The container runtime and the container's name, or empty. */
    public List<String> container = List.of();

    public LaunchBuilder(EngineDriver driver, String model, String host, int port, Map<String, String> inherited) {
        this.driver = driver;
        this.engine = driver.traits();
        this.givenModel = model;
        this.host = host;
        this.port = port;
        this.inherited = inherited;
        this.program = new ArrayList<>(engine.program());
    }

    @Override
    public String engineName() {
        return engine.name();
    }

    @Override
    public String host() {
        return host;
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public List<String> arguments() {
        return arguments.words();
    }

    @Override
    public boolean hasFlag(String... spellings) {
        return arguments.has(spellings);
    }

    @Override
    public Optional<String> flagValue(String... spellings) {
        return arguments.value(spellings);
    }

    @Override
    public OptionalInt flagNumber(String... spellings) {
        return arguments.tokens(spellings);
    }

    @Override
    public void setFlag(String flag, Object... values) {
        arguments.set(flag, values);
    }

    @Override
    public Map<String, @Nullable Object> options() {
        return options;
    }

    @Override
    public Map<String, String> environment() {
        return environment;
    }

    @Override
    public int gpus() {
        return gpus;
    }

    @Override
    public void limitPrompts(int tokens, String reason) {
        promptLimit = new RequestLimit(tokens, false, true, reason);
    }

    @Override
    public void useAiter(Map<String, String> switches) {
        driver.useAiter(this, switches);
    }

    /** A local model is made absolute, so that it means the same in a container. */
    @Override
    public String model() {
        Path local = Path.of(givenModel);
        if (!Files.exists(local) || !inContainer) {
            return givenModel;
        }
        Path absolute = local.toAbsolutePath().normalize();
        // The first shard of a split GGUF refers to the other shards beside it, so the whole folder is mounted.
        mounts.add(givenModel.matches(".*-of-\\d+\\.gguf") ? requireNonNull(absolute.getParent()) : absolute);
        return absolute.toString();
    }

    public void addAddress() {
        arguments.set("--host", host);
        arguments.set("--port", port);
    }

    /** Adds a file at a path that follows from its text, so that equal launches have equal commands. */
    @Override
    public String addFile(String name, String text) {
        Path file = Folders.cache(inherited).resolve(Path.of("files", Digests.of(text), name));
        files.put(file.toString(), text);
        mounts.add(file);
        return file.toString();
    }

    /** Returns a variable as the process that is started will see it. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(
                environment.containsKey(name) || removed.contains(name) ? environment.get(name) : inherited.get(name));
    }

    /** Returns a variable as the engine will see it. An engine in a container inherits no variables. */
    public Optional<String> engineVariable(String name) {
        return inContainer ? Optional.ofNullable(environment.get(name)) : variable(name);
    }

    /** Warns that the engine's parallel sizes may be in a file that is not read, and returns 0 for an unknown count. */
    public int unknownGpuCount(String file) {
        warn(
                Finding.Kind.SETUP,
                "The parallel sizes in " + file
                        + " are not read, so every chosen GPU counts as the server's. State gpus(n) if it uses fewer.");
        return 0;
    }

    @Override
    public void unsetEverywhere(String name) {
        environment.remove(name);
        removed.add(name);
    }

    @Override
    public void unset(String name) {
        environment.remove(name);
        if (inherited.containsKey(name)) {
            removed.add(name);
        }
    }

    public List<String> command() {
        return Copies.joined(wrapper, program, arguments.words());
    }

    @Override
    public Map<String, String> processEnvironment() {
        Map<String, String> whole = new HashMap<>(inherited);
        whole.keySet().removeAll(removed);
        whole.putAll(environment);
        return whole;
    }

    @Override
    public void warn(String message) {
        warn(Finding.Kind.SETUP, message);
    }

    public void warn(Finding.Kind kind, String message) {
        findings.add(Finding.warning(kind, message));
    }

    public void note(String message) {
        findings.add(Finding.note(Finding.Kind.TRANSLATED, message));
    }

    Optional<Release> release() {
        return Release.parse(version);
    }

    /** Returns whether the engine's version is known and is at least the given release. */
    boolean isAtLeast(String release) {
        return release().filter(known -> known.isAtLeast(release)).isPresent();
    }

    /** Whether the engine will read the variable as true. */
    boolean isOn(String name) {
        return engineVariable(name).orElse("").matches("(?i)1|true");
    }

    /** Reports a variable that stays as it was typed, and that the engine will not act on. */
    @Override
    public void ignore(String name, boolean matters, String why) {
        if (!ignores(name)) {
            String setting = name + "=" + engineVariable(name).orElse("");
            report(setting, matters, setting + " has no effect, because " + why + ".");
        }
    }

    boolean ignores(String name) {
        return dropped.stream().anyMatch(setting -> setting.startsWith(name + "="));
    }

    /** Reports a setting that was taken out. It is a warning if its loss may change the result. */
    void drop(String setting, boolean matters, String why) {
        report(setting, matters, "Dropped " + setting + ", " + why + ".");
    }

    private void report(String setting, boolean matters, String message) {
        dropped.add(setting);
        Finding.Kind kind = Finding.Kind.TRANSLATED;
        findings.add(matters ? Finding.warning(kind, message) : Finding.note(kind, message));
    }
}

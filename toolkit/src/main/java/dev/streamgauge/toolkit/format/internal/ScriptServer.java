package dev.streamgauge.toolkit.format.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.shell.internal.DockerRun;
import dev.streamgauge.toolkit.shell.internal.Invocation;
import dev.streamgauge.toolkit.shell.internal.Unknowns;
import dev.streamgauge.toolkit.yaml.internal.Value;
import dev.streamgauge.toolkit.yaml.internal.Yaml;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a server command in a script, with its variables, container and options file, into a {@link DraftServer}. It
 * also tells {@link ShellFormat} the server's port and model, and whether two servers have the same settings. Its
 * errors are raised only if a client calls the server, since a guide often shows many servers that it does not use.
 */
final class ScriptServer {
    /**
     * These variables say where output goes or who the user is. If the script's value for one is unknown, the server
     * inherits this machine's.
     */
    private static final Pattern HARMLESS_VARIABLES = Pattern.compile(
            "(?i)(.*_)?(TOKEN|API_KEY|PROXY|(CACHE|LOG|PROFILER)_(DIR|ROOT)|HOST_IP)|PATH|(HF|CUDA|ROCM)_(HOME|PATH)"
                    + "|(?!(VLLM|SGL\\w*|TRTLLM|TLLM|AITER|[NR]CCL|HIP|HSA|ROC\\w*|CUDA|(PY)?TORCH\\w*|LLAMA|GGML|TRITON|OMP|LD|LMCACHE)_|.*CONFIG)"
                    + "(.*_)?(PATH|DIR|ROOT|HOME|CACHE|FILE|FOLDER|KEY|LOGS?|OUT|OUTPUT|RESULTS?|DATE|(TIME)?STAMP|START|END|NAME|HOST|PORT|IP|ADDR|PID|ID|USER|TAG)");

    private static final List<String> INCIDENTAL_FLAGS =
            List.of("--host", "--port", "--api-key", "--log-file", "--download-dir");
    private static final List<String> OPTIONS_FLAGS = List.of("--extra-llm-api-options", "--config");

    /**
     * These container options are dropped, because we set them ourselves or they would stop us from supervising the
     * container.
     */
    private static final String OWN_OPTIONS =
            "-[ditPqpe]+|--(rm|detach|interactive|tty|init|name|net|network|ipc|shm-size|publish|env|entrypoint|gpus|runtime|restart|replace|pull)";

    final Invocation call;
    private final Unknowns unknowns;
    private final Arguments arguments;
    private final ScriptArguments words;
    private @Nullable DraftServer drafted;

    /** These findings are added to every point that the server serves. */
    final List<Finding> findings = new ArrayList<>();

    ScriptServer(Invocation call, Unknowns unknowns) {
        this.call = call;
        this.unknowns = unknowns;
        this.words = new ScriptArguments(call, unknowns);
        this.arguments = new Arguments(ShellCommands.plain(call.words()));
    }

    /** Returns whether the other server is this line's server again, as when a loop restarts it for each client. */
    boolean isSameAs(ScriptServer other) {
        return call.line() == other.call.line()
                && hasSettingsOf(other)
                && call.machineChanges().equals(other.call.machineChanges());
    }

    boolean hasSettingsOf(ScriptServer other) {
        return settings().equals(other.settings());
    }

    /** Returns whether two servers have the same engine. {@link #server} must have been called on both. */
    boolean isOfEngineOf(ScriptServer other) {
        return requireNonNull(drafted)
                .spec
                .engine()
                .traits()
                .equals(requireNonNull(other.drafted).spec.engine().traits());
    }

    /**
     * Returns a key that is equal for servers with the same settings. Unknown values are left out, since they are
     * refused wherever they matter.
     */
    List<?> settings() {
        return List.of(
                call.words().stream().map(Unknowns::knownPartOf).toList(),
                Unknowns.knownPartOf(call.environment() + " " + call.container() + " " + call.folder()),
                Stream.concat(call.words().stream(), call.environment().values().stream())
                        .map(Unknowns::isKnown)
                        .toList(),
                call.removed(),
                call.wrapper(),
                words.writtenFiles(arguments, INCIDENTAL_FLAGS));
    }

    /** Returns the port as a client outside the server's container sees it, or empty if that cannot be known. */
    OptionalInt port() {
        String own = ownPort();
        List<String> published =
                call.container() == null ? List.of() : call.container().values("-p|--publish");
        String outer = published.stream()
                .filter(pair -> pair.endsWith(":" + own))
                .map(pair -> pair.replaceFirst(":[^:]*$", "").replaceFirst(".*:", ""))
                .findFirst()
                .orElse(own);
        return outer.matches("\\d{1,5}") ? OptionalInt.of(Integer.parseInt(outer)) : OptionalInt.empty();
    }

    boolean listensOn(int port) {
        return port().orElse(port) == port || ownPort().equals(Integer.toString(port));
    }

    private String ownPort() {
        return arguments.value("--port").orElse(Integer.toString(ServerCommands.defaultPort(arguments.words())));
    }

    String host() {
        return arguments.value("--host").orElse("0.0.0.0");
    }

    /** Returns whether the server's command has this name as its model or as a served model name. */
    boolean serves(String model) {
        String bare = model.replaceFirst("/+$", "");
        return arguments.words().stream()
                .map(word -> word.replaceFirst("^--[\\w-]+=", "").replaceFirst("/+$", ""))
                .anyMatch(bare::equals);
    }

    DraftServer server(RecipeDraft draft) {
        if (drafted == null) {
            Arguments flags = new Arguments(arguments.words());
            Map<String, String> files = words.writtenFiles(flags, INCIDENTAL_FLAGS);
            files.keySet().forEach(flags::remove);
            LaunchSpec launch = ServerCommands.parse(words.known(flags, INCIDENTAL_FLAGS), environment(draft), draft)
                    .withRemovedVariables(call.removed());
            for (Map.Entry<String, String> file : files.entrySet()) {
                launch = withOptions(launch, file.getKey(), file.getValue());
            }
            // Planning checks the flags now, while an error can still name this line.
            new CommandPlanner(launch).command();
            drafted = new DraftServer(launch);
            if (call.container() != null) {
                applyContainer(drafted, call.container());
            }
            if (!call.wrapper().isEmpty()) {
                findings.add(Finding.warning(
                        Finding.Kind.SETUP,
                        "The script starts the server at line " + call.line() + " under " + call.wrapper()
                                + ", which is left out; --place, --image and --devices say where it runs."));
            }
        }
        return drafted;
    }

    /**
     * Adds the options of a file that the script writes. A launch writes its own options file, so this works only for
     * an engine that takes one.
     */
    private LaunchSpec withOptions(LaunchSpec launch, String flag, String yaml) {
        if (!launch.engine().traits().takesOptions()
                || !OPTIONS_FLAGS.contains(flag)
                || !launch.options().isEmpty()) {
            throw words.writtenByScript(flag);
        } else if (!Unknowns.isKnown(yaml)) {
            throw unknowns.error(call.line(), "the file that " + flag + " names", yaml);
        }
        LaunchSpec configured = launch;
        Map<String, Value> options = yaml.isBlank()
                ? Map.of()
                : Yaml.parse(Path.of("the file that " + flag + " names"), yaml).map();
        for (Map.Entry<String, Value> option : options.entrySet()) {
            if (option.getKey().contains(".")) {
                throw option.getValue()
                        .error("has a dot, which the engine does not read as nesting; indent it instead");
            }
            configured =
                    configured.withOption(option.getKey(), option.getValue().plain());
        }
        return configured;
    }

    private Map<String, String> environment(RecipeDraft draft) {
        Map<String, String> known = new LinkedHashMap<>();
        call.environment().forEach((name, value) -> {
            if (name.contains("CONFIG") && call.textOf(value).isPresent()) {
                throw words.writtenByScript(name);
            } else if (Unknowns.isKnown(name + value)) {
                known.put(name, value);
            } else if (!Unknowns.isKnown(name)
                    || !HARMLESS_VARIABLES.matcher(name).matches()) {
                throw unknowns.error(
                        call.line(),
                        Unknowns.isKnown(name) ? "the value of " + name : "a variable's name",
                        name + value);
            } else {
                draft.note("The script's " + name + " cannot be known, so the server gets this machine's.");
            }
        });
        return known;
    }

    private void applyContainer(DraftServer server, DockerRun docker) {
        if (!Unknowns.isKnown(docker.target())) {
            throw unknowns.error(call.line(), "the image", docker.target());
        }
        server.image = docker.target();
        server.runtime = docker.runtime();
        String gpus = String.join("", docker.values("--gpus"));
        if (!Unknowns.isKnown(gpus)) {
            throw unknowns.error(call.line(), "the word after --gpus", gpus);
        }
        boolean isRocm = docker.values("--device").stream().anyMatch(device -> device.contains("/dev/kfd"));
        if (isRocm) {
            server.platform = "rocm";
        } else if (!gpus.isEmpty() || docker.values("--runtime").contains("nvidia")) {
            server.platform = "cuda";
        }
        server.devices = gpus.matches("\"?device=[\\d,]+\"?")
                ? Text.found(Pattern.compile("(\\d{1,4})"), gpus).stream()
                        .map(Integer::valueOf)
                        .toList()
                : List.of();
        List<String> kept = new ArrayList<>();
        for (Map.Entry<String, String> option : docker.options()) {
            // The platform adds its devices, and the Hub's cache is always mounted.
            boolean isOurs = option.getKey().matches(OWN_OPTIONS)
                    || option.getValue().matches("/dev/(kfd|dri)/?|.*:/root/\\.cache/huggingface(/hub)?/?(:\\w+)?");
            if (!isOurs && !Unknowns.isKnown(option.getKey() + option.getValue())) {
                throw unknowns.error(call.line(), "an option of the container", option.getKey() + option.getValue());
            } else if (option.getKey().equals("--env-file")
                    && call.textOf(option.getValue()).isPresent()) {
                throw words.writtenByScript(option.getKey());
            } else if (!isOurs) {
                kept.add(option.getKey());
                if (!option.getValue().isEmpty()) {
                    kept.add(option.getValue());
                }
            }
        }
        server.runArguments = kept;
    }
}

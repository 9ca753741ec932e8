package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.setting.ValueTypes.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.ValueType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Declares the settings of a server that Streamgauge starts, which launchers and recipes share. */
public final class ServerSettings {
    /** What the server is and where it runs. */
    public static final SettingGroup LAUNCH =
            new SettingGroup("A server that Streamgauge starts", Setting.Effect.POINT);

    /** How a server is watched. {@code streamgauge run} has these as flags, for every server of a recipe. */
    public static final SettingGroup SUPERVISION =
            new SettingGroup("Starting and stopping a server", Setting.Effect.NONE);

    /** The value of {@link #ENGINE} for any program that the user names. */
    public static final String COMMAND = "command";

    /** The value of {@link #ENGINE} for a launcher that the user wrote. */
    public static final String OWN_LAUNCHER = "own";

    /** A recipe gives a list of words, or one text that is split as a shell would split it. */
    public static final ValueType<List<String>> WORDS = listOf(ANY_TEXT);

    public static final Setting<String> ENGINE = LAUNCH.declare("engine", TEXT)
            .help("vllm, sglang, trtllm, llama.cpp, simulator, or command with a program and {port} in its args.");

    public static final Setting<String> ENGINE_MODEL =
            LAUNCH.declare("model", TEXT).inJava("Vllm.serve").help("A path, or a name on the Hugging Face Hub.");

    public static final Setting<List<String>> ARGUMENTS = LAUNCH.declare("args", WORDS)
            .inJava("Vllm.args")
            .byDefault(List.of())
            .help("The engine's arguments: a list of words, or text that is split as a shell would split it.");

    public static final Setting<Map<String, String>> VARIABLES =
            LAUNCH.declare("env", PAIRS).inJava("Vllm.env").byDefault(Map.of()).help("Variables for the server.");

    public static final Setting<List<String>> UNSET_VARIABLES = LAUNCH.declare("unset", listOf(TEXT))
            .inJava("Vllm.unset")
            .byDefault(List.of())
            .help("Inherited variables that the server must not get.");

    public static final Setting<Map<String, @Nullable Object>> OPTIONS = LAUNCH.declare("options", JSON_OBJECT)
            .inJava("TensorRtLlm.option")
            .byDefault(Map.of())
            .help("The contents of TensorRT-LLM's options file.");

    public static final Setting<String> VERSION = LAUNCH.declare("version", TEXT)
            .inJava("Vllm.version")
            .help("The release to spell settings for, so that the engine is not asked.");

    public static final Setting<Boolean> WITHOUT_TRANSLATION = LAUNCH.declareSwitch("without-translation")
            .inJava("Vllm.withoutTranslation")
            .help("Leave every setting as typed, whatever the engine's version.");

    public static final Setting<String> PLATFORM = LAUNCH.declare("platform", TEXT)
            .inJava("Vllm.on")
            .help(
                    "rocm, cuda or none. By default it follows from the variables, and then from the installed GPU tool.");

    public static final Setting<List<Integer>> DEVICES = LAUNCH.declare("devices", listOf(atLeast(0)))
            .inJava("Rocm.devices")
            .byDefault(List.of())
            .help("The numbers of the GPUs to use.");

    public static final Setting<Integer> GPU_COUNT = LAUNCH.declare("gpus", atLeast(1))
            .inJava("Vllm.gpus")
            .help("How many GPUs the server uses, where that does not follow from its parallel sizes.");

    public static final Setting<String> IMAGE =
            LAUNCH.declare("image", TEXT).inJava("Place.docker").help("Run the engine in this container image.");

    public static final Setting<String> RUNTIME = LAUNCH.declare("runtime", oneOf("docker", "podman"))
            .inJava("Place.podman")
            .byDefault("docker")
            .help("What runs the image.");

    public static final Setting<List<String>> RUN_ARGUMENTS = LAUNCH.declare("run-args", WORDS)
            .inJava("Container.runArgs")
            .byDefault(List.of())
            .help("More arguments for docker run or podman run.");

    public static final Setting<String> PROGRAM = LAUNCH.declare("program", TEXT)
            .inJava("Place.program")
            .help("The engine's program if it is not on the PATH, or the program of a command.");

    public static final Setting<Map<String, @Nullable Object>> UV = LAUNCH.declare("uv", JSON_OBJECT)
            .inJava("Place.uv")
            .help(
                    "A Python environment: its requirements, and any python, find-links, exclude-newer and install-args.");

    public static final Setting<String> LISTEN_HOST = LAUNCH.declare("host", TEXT)
            .inJava("Vllm.host")
            .help("The address that the server listens on. The default, 127.0.0.1, keeps it off the network.");

    public static final Setting<Integer> LISTEN_PORT = LAUNCH.declare("port", between(1, 65_535))
            .inJava("Vllm.port")
            .help("The port that the server listens on. The default is a free one.");

    public static final Setting<String> HEALTH_ROUTE = LAUNCH.declare(
                    "health-route", matching("/[\\w./?=&-]*", "a path such as /health"))
            .inJava("ServerCommand.healthRoute")
            .effect(Setting.Effect.NONE)
            .help("A route that must answer 200 before the server counts as ready.");

    public static final Setting<String> SERVER_API_KEY = LAUNCH.declare(
                    "api-key", ANY_TEXT.checkedBy((name, key) -> Checks.apiKey(key)))
            .inJava("ServerCommand.apiKey")
            .effect(Setting.Effect.NONE)
            .secret()
            .help("The key to call the server with, if it is not among its arguments.");

    /** The command that goes in front of the engine's, such as a profiler's. */
    public static final Setting<List<String>> WRAPPER =
            LAUNCH.declare("wrapper", WORDS).byDefault(List.of()).recordedOnly();

    public static final Setting<Path> LOG_FOLDER = LAUNCH.declare("log-folder", PATH)
            .inJava("Vllm.logFolder")
            .effect(Setting.Effect.NONE)
            .help("Where each start writes a new log. The default is logs in the output folder.");

    public static final Setting<Duration> START_TIMEOUT = SUPERVISION
            .declare("start-timeout", TIME)
            .inJava("Vllm.startTimeout")
            .byDefault(Duration.ofMinutes(60))
            .help("How long a server has to install, and again to become ready.");

    public static final Setting<Duration> STOP_GRACE = SUPERVISION
            .declare("stop-grace", TIME_OR_ZERO)
            .inJava("Vllm.stopGrace")
            .byDefault(Duration.ofSeconds(30))
            .help("How long a server has between TERM and KILL.");

    public static final Setting<Duration> MEMORY_WAIT = SUPERVISION
            .declare("memory-wait", TIME_OR_ZERO)
            .inJava("Vllm.memoryWait")
            .byDefault(Duration.ofMinutes(15))
            .help("How long to wait for the GPUs' memory to be free after a stop.");

    public static final Setting<Boolean> ALLOW_BUSY_GPUS = SUPERVISION
            .declareSwitch("allow-busy-gpus")
            .inJava("Vllm.allowBusyGpus")
            .help("Start even on GPUs that are in use.");

    private ServerSettings() {}
}

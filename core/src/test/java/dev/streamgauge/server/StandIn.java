package dev.streamgauge.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.process.ProcessTable;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A real process that stands in for an engine. The variable HABITS lists how it behaves, and it leaves its arguments,
 * variables, calls and pids in the folder named by NOTES.
 */
public final class StandIn {
    private static final List<String> HABITS =
            List.of(System.getenv().getOrDefault("HABITS", "").split(","));
    private static final AtomicInteger COMPLETIONS = new AtomicInteger();
    private static final AtomicInteger GENERATED = new AtomicInteger();

    private StandIn() {}

    public static List<String> javaCommand(Class<?> main) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName());
    }

    /** A shell command that becomes the stand-in. */
    public static String shellCommand() {
        return "exec '" + String.join("' '", javaCommand(StandIn.class)) + "' \"$@\"";
    }

    public static Path script(Path folder, String name, String body) throws IOException {
        Path file = Files.writeString(
                Files.createDirectories(folder.resolve("bin")).resolve(name), "#!/bin/sh\n" + body + "\n");
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** Puts the stand-in on the launcher's PATH under an engine's name, with nothing of this machine's but the basics. */
    public static <S extends EngineLauncher<S>> S as(String program, S launcher, Path folder, String habits)
            throws IOException {
        script(folder, program, shellCommand());
        for (String tool : List.of("sh", "env", "setsid", "sleep", "cat", "sed")) {
            if (!Files.exists(folder.resolve("bin/" + tool))) {
                Files.createSymbolicLink(
                        folder.resolve("bin/" + tool),
                        Programs.find(tool, System.getenv()).orElseThrow());
            }
        }
        return launcher.env("PATH", folder + "/bin")
                .env("NOTES", folder.toString())
                .env("HABITS", habits)
                .logFolder(folder)
                .stopGrace(ofSeconds(1))
                .onProgress(line -> {});
    }

    public static List<String> notes(Path folder, String name) {
        try {
            return Files.exists(folder.resolve(name)) ? Files.readAllLines(folder.resolve(name)) : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The pids that it noted and that still run. */
    public static List<Long> survivors(Path folder) {
        return notes(folder, "pids").stream()
                .map(Long::valueOf)
                .filter(pid ->
                        ProcessTable.entry(pid).filter(entry -> !entry.zombie()).isPresent())
                .toList();
    }

    public static void main(String[] args) throws Exception {
        if (List.of(args).contains("--version")) {
            System.out.println(
                    "INFO 12.25 detected platform\n" + System.getenv().getOrDefault("VERSION", ""));
            return;
        }
        note("pids", "" + ProcessHandle.current().pid());
        note("args", String.join("\n", args));
        note("env", System.getenv().entrySet().stream().map(Object::toString).collect(Collectors.joining("\n")));
        System.out.println(System.getenv().getOrDefault("SAY", "loading"));
        if (HABITS.contains("workers")) {
            spawn("trap '' TERM; echo $$ >> \"$NOTES/pids\"; exec sleep 200");
            // One is known only by its variable, and one only by its parent.
            spawn("(setsid sleep 200 & echo $! >> \"$NOTES/pids\")");
            spawn("echo $$ >> \"$NOTES/pids\"; exec env -i "
                    + Programs.find("setsid", System.getenv()).orElseThrow() + " sleep 200");
            Thread.sleep(1500);
        }
        if (HABITS.contains("die-starting")
                || (HABITS.contains("trt")
                        && System.getenv().keySet().stream()
                                .anyMatch(name -> name.matches("SLURM_PROCID|(PMI|PMIX|OMPI)_.*")))) {
            System.exit(3);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            note("calls", "TERM");
            LockSupport.parkNanos(HABITS.contains("ignore-term") ? 200_000_000_000L : 0);
        }));
        HttpServer server = HttpServer.create(
                new InetSocketAddress(
                        "127.0.0.1", Integer.parseInt(args[List.of(args).indexOf("--port") + 1])),
                0);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/", exchange -> answer(exchange, List.of(args)));
        server.start();
        Thread.sleep(200_000);
        System.exit(0);
    }

    private static void spawn(String script) throws IOException {
        new ProcessBuilder("/bin/sh", "-c", script).start();
    }

    private static void answer(HttpExchange exchange, List<String> args) throws IOException {
        String path = exchange.getRequestURI().getPath();
        note("calls", path);
        long times = notes(Path.of(System.getenv("NOTES")), "calls").stream()
                .filter(path::equals)
                .count();
        String key = args.contains("--api-key") ? "Bearer " + args.get(args.indexOf("--api-key") + 1) : null;
        if (key != null
                && !path.equals("/health")
                && !key.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            reply(exchange, 401, "{}");
        } else if (path.equals("/health")) {
            reply(exchange, HABITS.contains("never-ready") || (HABITS.contains("slow") && times < 4) ? 503 : 200, "{}");
        } else if (path.equals("/v1/models") && HABITS.contains("no-models")) {
            reply(exchange, 404, "{}");
        } else if (path.equals("/v1/models")) {
            reply(
                    exchange,
                    200,
                    HABITS.contains("slow") && times < 3 ? "{\"data\":[]}" : "{\"data\":[{\"id\":\"its-own-name\"}]}");
        } else if (path.equals(HABITS.contains("trt") ? "/prometheus/metrics" : "/metrics")) {
            reply(
                    exchange,
                    200,
                    HABITS.contains("trt") ? System.getenv().getOrDefault("METRICS", metrics()) : metrics());
        } else if (path.matches("/(start|stop)_profile")
                && args.contains("--profiler-config")
                && !HABITS.contains("no-profile-routes")) {
            if (path.equals("/stop_profile")) {
                writeTrace(args.get(args.indexOf("--profiler-config") + 1));
            }
            reply(exchange, 200, "{}");
        } else if (path.equals("/v1/completions") && HABITS.contains("tell-token")) {
            reply(exchange, 500, "{\"error\":\"bad " + System.getenv("HF_TOKEN") + "\"}");
        } else if (path.equals("/v1/completions")) {
            complete(exchange, (Map<?, ?>) Json.parse(exchange.getRequestBody().readAllBytes()));
        } else {
            reply(exchange, 404, "{}");
        }
    }

    /** Two ranks, each with one kernel whose time is in the variable KERNEL_MICROS. */
    private static void writeTrace(String config) throws IOException {
        for (int rank = 0; rank < 2; rank++) {
            Files.writeString(
                    Path.of(
                            (String) Json.at(Json.parse(config), "torch_profiler_dir"),
                            "rank" + rank + ".pt.trace.json"),
                    "{\"traceEvents\":[{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"gemm\",\"dur\":"
                            + System.getenv().getOrDefault("KERNEL_MICROS", "5") + "}]}");
        }
    }

    private static String metrics() {
        int served = COMPLETIONS.get();
        return """
                # HELP vllm:num_requests_waiting 99
                vllm:num_requests_waiting{engine="0",model_name="a } 5"} 2.0
                vllm:num_requests_waiting{engine="1"} 1.0 1700000000000
                vllm:num_requests_waiting_by_reason{reason="capacity"} 50.0
                vllm:kv_cache_usage_perc{engine="0"} 7.5e-01
                vllm:kv_cache_usage_perc{engine="1"} NaN
                vllm:generation_tokens_total %d
                vllm:prefix_cache_queries_total %d
                vllm:prefix_cache_hits_total %d
                vllm:num_preemptions_total %d
                vllm:spec_decode_num_drafts_total %d
                vllm:spec_decode_num_draft_tokens_total %d
                vllm:spec_decode_num_accepted_tokens_total %d
                """.formatted(
                500 + GENERATED.get(), 900 + 10 * served, 900 + 4 * served, 7 + served, served, 4 * served, 3 * served);
    }

    private static void complete(HttpExchange exchange, Map<?, ?> body) throws IOException {
        if (!body.get("model").equals("its-own-name")
                || !Set.of(
                                "model",
                                "prompt",
                                "max_tokens",
                                "stream",
                                "stream_options",
                                "ignore_eos",
                                "temperature",
                                "repetition_penalty")
                        .containsAll(body.keySet())) {
            reply(exchange, 400, "{\"message\":\"unknown model or field\"}");
            return;
        }
        if (COMPLETIONS.incrementAndGet() == 3 && (HABITS.contains("die-serving") || HABITS.contains("engine-dies"))) {
            System.out.println("torch.OutOfMemoryError: HIP out of memory\nEngineCore encountered a fatal error.");
            if (HABITS.contains("die-serving")) {
                Runtime.getRuntime().halt(7);
            }
            LockSupport.parkNanos(200_000_000_000L);
        }
        LockSupport.parkNanos(HABITS.contains("leisurely") ? 2_500_000_000L : 0);
        int tokens = (Integer) body.get("max_tokens");
        GENERATED.addAndGet(tokens);
        String event = "data: {\"choices\":[{\"text\":\"" + " w".repeat(HABITS.contains("trt") ? 20 : 1) + "\"}]}\n\n";
        reply(
                exchange,
                200,
                event.repeat(HABITS.contains("trt") ? (tokens + 19) / 20 : tokens)
                        + "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":1,\"completion_tokens\":" + tokens
                        + "}}\n\ndata: [DONE]\n\n");
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        exchange.sendResponseHeaders(status, body.length());
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.close();
    }

    private static void note(String name, String line) {
        try {
            Files.writeString(
                    Path.of(System.getenv("NOTES"), name),
                    line + "\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Workload hello(int requests) {
        return Workload.of(Dataset.of(IntStream.range(0, requests)
                        .mapToObj(i -> Request.ofText("hello " + i, 4))
                        .toList()))
                .maxConcurrency(1);
    }
}

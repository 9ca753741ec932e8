package dev.streamgauge.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A real engine that .ci/run or .ci/real has installed, serving on a free loopback port. */
final class RealEngine implements AutoCloseable {
    static final String MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";

    private final Process process;
    private final Endpoint endpoint;

    RealEngine(Path log, String... command) throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0)) {
            port = free.getLocalPort();
        }
        ProcessBuilder builder = new ProcessBuilder(
                Stream.concat(Arrays.stream(command), Stream.of("--host", "127.0.0.1", "--port", "" + port))
                        .toList());
        builder.environment().remove("HF_HUB_OFFLINE");
        process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        endpoint = Endpoint.of("http://127.0.0.1:" + port);
        RunResult first = LoadTest.of(endpoint, ScriptedServer.hello(1))
                .waitUntilReady(Duration.ofMinutes(8))
                .stopOn(process.onExit())
                .run();
        assertThat(first.successful()).as(Files.readString(log)).isEqualTo(1);
    }

    static String installed(String path) {
        return Path.of(
                        requireNonNull(System.getenv("STREAMGAUGE_CI_TOOLS"), "run this through .ci/run or .ci/real"),
                        path)
                .toString();
    }

    static Dataset shareGpt(Path folder) throws IOException {
        return Dataset.shareGpt(Files.writeString(folder.resolve("sharegpt.json"), """
                [{"conversations": [{"from": "human", "value": "Name three rivers in Europe."}, {"from": "gpt", "value": "The Rhine, Danube and Loire."}]},
                 {"conversations": [{"from": "human", "value": "¿Qué es un café? 你好"}, {"from": "gpt", "value": "A place that serves coffee."}]},
                 {"conversations": [{"from": "system", "value": "Be brief."}, {"from": "human", "value": "Why is ice slippery?"}, {"from": "gpt", "value": "A thin film of water."}]}]
                """));
    }

    Endpoint endpoint() {
        return endpoint;
    }

    /** Checks a run's token totals against the growth of the server's own counters. */
    RunResult runAndCompare(Endpoint target, Workload workload, String inputCounter, String outputCounter)
            throws Exception {
        long inputBefore = counter(inputCounter);
        long outputBefore = counter(outputCounter);
        RunResult result = LoadTest.of(target, workload).run();

        assertThat(result.failed()).as("%s", result).isZero();
        assertThat(result.has(Finding.Kind.ESTIMATED_TOKENS)).isFalse();
        assertThat(result.outputTokens()).isPositive().isEqualTo(counter(outputCounter) - outputBefore);
        assertThat(result.inputTokens()).isEqualTo(counter(inputCounter) - inputBefore);
        return result;
    }

    private long counter(String name) throws IOException {
        try (InputStream in = URI.create(endpoint.url() + "/metrics")
                .toURL()
                .openConnection(java.net.Proxy.NO_PROXY)
                .getInputStream()) {
            return (long) new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                    .sum();
        }
    }

    @Override
    public void close() throws InterruptedException {
        List<ProcessHandle> workers = process.descendants().toList();
        process.destroy();
        process.waitFor(20, TimeUnit.SECONDS);
        process.destroyForcibly();
        workers.forEach(ProcessHandle::destroyForcibly);
    }
}

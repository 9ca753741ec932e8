package dev.streamgauge.bench;

import dev.streamgauge.Pinned;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.load.ScriptedServer;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.LlamaCpp;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.ServerCommand;
import dev.streamgauge.server.Sglang;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stated seed must go on sending the same bytes, and resuming needs the same point ids. */
class PinnedIdentityTest {
    private static final Workload RANDOM =
            Workload.of(Dataset.random(6, 3)).requests(2).maxConcurrency(1);

    @TempDir
    Path folder;

    private Path jsonl() throws IOException {
        return Files.writeString(
                folder.resolve("data.jsonl"),
                IntStream.range(0, 9)
                        .mapToObj(i -> "{\"prompt\": \"line é " + i + "\", \"output_tokens\": " + (i + 1) + "}\n")
                        .collect(Collectors.joining()));
    }

    private static String sent(ScriptedServer server) {
        return server.completionCalls().stream()
                .map(call -> call.line() + " " + call.headers() + "\n" + call.body() + "\n")
                .collect(Collectors.joining())
                .replace(":" + server.port(), ":PORT")
                .replaceAll("streamgauge/[^,]+", "streamgauge/VERSION");
    }

    private static ScriptedServer server() throws IOException {
        return ScriptedServer.completions(call -> call.write(ScriptedServer.GOOD_STREAM));
    }

    @Test
    void everyKindOfWorkloadSendsTheSameBytes() throws IOException {
        List<Workload> workloads = List.of(
                RANDOM,
                RANDOM.seed(7)
                        .warmups(1)
                        .ignoreEos()
                        .temperature(0)
                        .topP(0.9)
                        .topK(5)
                        .header("X-Team", "a"),
                RANDOM.chat().extraBody("stop", List.of("\n", "é")),
                RANDOM.chat().streaming(false).extraBody("max_completion_tokens", 2),
                Workload.of(Dataset.random(6, 3)
                                .inputTokens(2, 9)
                                .outputTokens(1, 5)
                                .sharedPrefix(2))
                        .requests(3),
                Workload.of(Dataset.prefixRepetition(2, 3, 2, 1)).requests(4).chat(),
                Workload.of(Dataset.jsonl(jsonl())).requests(3),
                Workload.of(Dataset.jsonl(jsonl()).inFileOrder().outputTokens(4))
                        .requests(2)
                        .chat(),
                Workload.of(Dataset.of(List.of(
                        Request.ofText("a \"b\"", 1).extraBody("n", 1), Request.ofTokenIds(new int[] {1, 2}, 2)))),
                Workload.of(Dataset.of(
                                List.of(Request.ofMessages(List.of(Message.of("system", "s"), Message.user("u")), 3))))
                        .chat());
        try (ScriptedServer server = server()) {
            workloads.forEach(workload ->
                    server.run(workload.seed(Specs.of(workload).plan().seed()).maxConcurrency(1)));
            LoadTest.of(Endpoint.of(server.url() + "/gateway/v1").model("m").apiKey("key"), RANDOM.seed(0))
                    .iteration(3)
                    .run();

            Pinned.assertUnchanged("requests.txt", sent(server));
        }
    }

    @Test
    void requestsFallDueAtTheSameTimes() throws IOException {
        try (ScriptedServer server = server()) {
            Pinned.assertUnchanged(
                    "due-times.txt",
                    Stream.of(Rate.poisson(400), Rate.poisson(400).burstiness(0.5), Rate.linearRamp(200, 800))
                            .map(rate -> rate + ": "
                                    + server.run(RANDOM.requests(4).rate(rate)).requests().stream()
                                            .map(request -> request.sentAt()
                                                    .minus(request.sendDelay().orElseThrow())
                                                    .toNanos())
                                            .toList()
                                    + "\n")
                            .collect(Collectors.joining()));
        }
    }

    @Test
    void forksWarmupsTwinsAndProbesGetTheSamePromptsInTheSameOrder() throws IOException {
        try (ScriptedServer server = server()) {
            Launcher launcher = () -> RunningServer.of(server.endpoint(), () -> {});
            Workload one = RANDOM.requests(1).seed(0);
            Runner.of(List.of(
                            Scenario.of(launcher, one).named("a"),
                            Scenario.of(launcher, one).named("twin")))
                    .forks(2)
                    .warmupIterations(1)
                    .iterations(2)
                    .onProgress(line -> {})
                    .run();
            Search.concurrency(1, 4, load -> one).slo(Metric.FAILURE_RATE, 0).run(launcher.start());

            Pinned.assertUnchanged(
                    "sweep-requests.txt",
                    server.completionCalls().stream()
                            .map(call -> call.body() + "\n")
                            .collect(Collectors.joining()));
        }
    }

    @Test
    void everyKindOfPointKeepsItsFolder() throws IOException {
        Vllm vllm = Vllm.serve("org/model").tensorParallelSize(2).env("HF_TOKEN", "a-secret-value");
        Launcher own = () -> Simulator.create().start();
        List<Scenario> scenarios = List.of(
                Scenario.of(vllm, RANDOM).named("vllm"),
                Scenario.of(vllm, RANDOM).named("copy"),
                Scenario.of(vllm.version("0.20.0").args("--swap-space", "4"), RANDOM)
                        .named("dropped"),
                Scenario.of(vllm, RANDOM.header("X-Team", "a").header("X-Key", "b"))
                        .named("headers"),
                Scenario.of(vllm, RANDOM.tokenizer("org/other")).named("tokenizer"),
                Scenario.of(vllm, RANDOM).named("configured").configure(LoadTest::keepDetails),
                Scenario.of(vllm, RANDOM).named("set up").setUp(server -> {}),
                Scenario.of(vllm, Workload.of(Dataset.jsonl(jsonl()))).named("file"),
                Scenario.of(vllm, ScriptedServer.hello(2)).named("list"),
                Scenario.of(vllm, Workload.of(context -> List.<Request>of().iterator()))
                        .named("lambda"),
                Scenario.of(Sglang.serve("org/model").metrics(), RANDOM).named("sglang"),
                Scenario.of(LlamaCpp.serve(Path.of("m.gguf")).slots(2), RANDOM).named("llama"),
                Scenario.of(ServerCommand.of("serve", "{port}"), RANDOM).named("command"),
                Scenario.of(Simulator.create().fault(Fault.stall().every(9)), RANDOM)
                        .named("simulator"),
                Scenario.of(own, RANDOM).named("own").param("size", 1),
                Scenario.of(Endpoint.of("http://127.0.0.1:1").model("m"), RANDOM)
                        .named("existing"));

        Runner.of(scenarios.stream()
                        .map(scenario -> scenario.skip("only its id matters"))
                        .toList())
                .out(folder.resolve("out"))
                .onProgress(line -> {})
                .run();

        Pinned.assertUnchanged(
                "point-ids.json",
                Files.readString(folder.resolve("out/sweep.json")).replace("},{", "},\n{"));
    }
}

package dev.streamgauge.load;

import static dev.streamgauge.load.ScriptedServer.GOOD_STREAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.RandomDataset;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RequestBodyTest {
    private static List<String> bodies(Workload... workloads) throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(GOOD_STREAM));
                RunningServer running = RunningServer.of(server.endpoint(), () -> {})) {
            Arrays.stream(workloads).forEach(running::run);
            return server.completionCalls().stream()
                    .map(ScriptedServer.Call::body)
                    .toList();
        }
    }

    @Test
    void laterSettingsWinAndTextStaysText() throws IOException {
        Request request = Request.ofText("say \"é\"\r\n", 5).extraBody("top_k", 3);
        Workload load = Workload.of(Dataset.of(List.of(request)))
                .ignoreEos()
                .temperature(0.5)
                .topK(9)
                .extraBody("stop", List.of("x"));
        String tail =
                "\"stream\":true,\"stream_options\":{\"include_usage\":true},\"ignore_eos\":true,\"temperature\":0.5,\"top_k\":3,\"stop\":[\"x\"]}";

        assertThat(bodies(load, load.chat()))
                .containsExactly(
                        "{\"model\":\"m\",\"prompt\":\"say \\\"é\\\"\\r\\n\",\"max_tokens\":5," + tail,
                        "{\"model\":\"m\",\"messages\":[{\"content\":\"say \\\"é\\\"\\r\\n\",\"role\":\"user\"}],\"max_completion_tokens\":5,"
                                + tail);
    }

    @Test
    void warmUpsIterationsAndSweepPointsNeverShareAPrompt() throws IOException {
        Workload load = Workload.of(Dataset.random(32, 2))
                .requests(8)
                .warmups(4)
                .maxConcurrency(4)
                .seed(0);
        List<String> bodies = bodies(load, load, load.maxConcurrency(8));

        assertThat(bodies).hasSize(36).doesNotHaveDuplicates();
        assertThat(bodies(load)).containsExactlyInAnyOrderElementsOf(bodies.subList(0, 12));
        assertThat(bodies(load.maxConcurrency(8))).doesNotContainAnyElementsOf(bodies);
        assertThat(bodies(load.randomSeed())).doesNotContainAnyElementsOf(bodies);
    }

    @Test
    void withNoTokenizerRandomPromptsGoAsLowTokenIds() throws IOException {
        Object prompt = Json.at(
                Json.parse(
                        bodies(Workload.of(Dataset.random(100, 2)).requests(1)).get(0)),
                "prompt");

        assertThat((List<?>) prompt).hasSize(100).allMatch(id -> (Integer) id < 10_000);
    }

    @Test
    void aNamedTokenizerThatFailsToLoadIsAnError() {
        assertThatThrownBy(() -> bodies(ScriptedServer.hello(1).tokenizer("/no/such/folder")))
                .isInstanceOf(WorkloadException.class)
                .hasMessageContaining("/no/such/folder");
    }

    @Test
    void promptsThatTheRouteCannotTakeAreRefused() {
        assertThatThrownBy(() -> bodies(Workload.of(Dataset.of(List.of(Request.ofTokenIds(new int[] {1}, 1))))
                        .chat()))
                .hasMessageContaining("token ids");
    }

    @Test
    void messagesGoToTheChatRouteOfAServerThatCannotApplyItsTemplateForUs() throws IOException {
        assertThat(bodies(Workload.of(Dataset.of(List.of(Request.ofMessages(List.of(Message.user("hi")), 1))))))
                .singleElement()
                .asString()
                .contains("\"messages\":[{\"content\":\"hi\"");
    }

    @Test
    void aServerThatCountsDifferentlyOrStopsEarlyIsReported() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(GOOD_STREAM))) {
            RunResult result = server.run(
                    Workload.of(Dataset.of(List.of(Request.ofText("hi", 8).inputTokens(10)))));

            assertThat(result.inputTokens()).isEqualTo(3);
            assertThat(result.toString())
                    .contains("warning [input-mismatch]", "by -7", "warning [short-outputs]", "25%");
        }
    }

    @Test
    void withNoSeedEachRunHasFreshTextOfTheSameLengths() throws IOException {
        RandomDataset varied =
                Dataset.random(32, 2).inputTokens(20, 60).outputTokens(1, 9).sharedPrefix(8);
        for (Dataset dataset : List.of(varied, Dataset.conversations(varied, 2))) {
            Workload load = Workload.of(dataset).requests(6).maxConcurrency(1);
            List<List<String>> bodies = new ArrayList<>();
            List<List<?>> lengths = new ArrayList<>();
            for (int run = 0; run < 2; run++) {
                try (ScriptedServer server =
                        ScriptedServer.completions(call -> call.write(ScriptedServer.GOOD_STREAM))) {
                    lengths.add(server.run(load).requests().stream()
                            .map(RequestRow.class::cast)
                            .map(row -> List.of(row.plannedInputTokens, row.maxOutputTokens))
                            .toList());
                    bodies.add(server.completionCalls().stream()
                            .map(ScriptedServer.Call::body)
                            .toList());
                }
            }

            assertThat(bodies.get(0)).isNotEmpty().doesNotContainAnyElementsOf(bodies.get(1));
            assertThat(lengths.get(0)).isEqualTo(lengths.get(1));
        }
    }

    @Test
    void aSystemMessageThatAFilesPromptsShareIsAnExpectedHitAndASecondRunOfThemIsNot() {
        List<Request> prompts = IntStream.range(0, 20)
                .mapToObj(i -> Request.ofText("common words ".repeat(100) + ("own" + i + " ").repeat(200), 2))
                .toList();
        Workload load = Workload.of(Dataset.of(prompts)).maxConcurrency(1);
        try (RunningServer server = Simulator.create().prefixCaching(true).start()) {
            assertThat(Stream.of(server.run(load), server.run(load))
                            .map(run -> PointData.warns(Point.of(run), Finding.Kind.PREFIX_CACHE)))
                    .containsExactly(false, true);
        }
    }
}

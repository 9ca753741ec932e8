package dev.streamgauge.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Headers for each session, the headers of replies, and checks on their text. */
class HeadersAndChecksTest {
    @Test
    void eachConversationKeepsItsOwnTokenAndEachTurnGetsItsOwnHeader() throws IOException {
        AtomicInteger minted = new AtomicInteger();
        Workload chats = Workload.of(Dataset.conversations(Dataset.random(4, 2), 2))
                .requests(3)
                .headersPerSession(session ->
                        Map.of("Authorization", "Bearer user-" + session.index() + "-" + minted.incrementAndGet()))
                .headersPerRequest((session, turn) -> Map.of("X-Turn", session.index() + "/" + turn));
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(ScriptedServer.GOOD_STREAM))) {
            LoadTest.of(server.endpoint().apiKey("the-common-key"), chats).run();

            assertThat(server.completionCalls())
                    .map(call -> call.headers().get("authorization") + " "
                            + call.headers().get("x-turn"))
                    .containsExactlyInAnyOrder(
                            "Bearer user-0-1 0/1",
                            "Bearer user-0-1 0/2",
                            "Bearer user-1-2 1/1",
                            "Bearer user-1-2 1/2",
                            "Bearer user-2-3 2/1",
                            "Bearer user-2-3 2/2");
        }
    }

    @Test
    void aUsersTokenReachesNoResultEvenIfTheServerEchoesIt(@TempDir Path folder) throws IOException {
        Path tokens = Files.writeString(
                folder.resolve("tokens.txt"), "\ufeffBearer first-s3cret\r\n\r\nBearer second-s3cret\r\n");
        Workload load = ScriptedServer.hello(3)
                .maxConcurrency(1)
                .api(CustomApiTest.OURS)
                .headerFile("Authorization", tokens)
                .keepResponseHeader("X-User")
                .keepResponseHeader("x-cache")
                .keepResponseHeader("set-cookie")
                .keepResponseHeader("x-absent");
        try (ScriptedServer service = ScriptedServer.all(call -> {
            String token = call.headers().get("authorization");
            String body = "data:" + token + "\n\n";
            call.write("HTTP/1.1 " + (token.contains("first") ? 200 : 403) + " Status\r\nx-user: " + token
                    + "\r\nX-Cache: HIT\r\nset-cookie: id=s3cret\r\ncontent-length: " + body.length() + "\r\n\r\n"
                    + body);
        })) {
            CustomApiTest.run(service, load).save(folder.resolve("result.json"));
            RunResult result = RunResult.load(folder.resolve("result.json"));

            assertThat(service.calls())
                    .map(call -> call.headers().get("authorization"))
                    .containsExactly("Bearer first-s3cret", "Bearer second-s3cret", "Bearer first-s3cret");
            assertThat(result.requests())
                    .map(request -> request.status().orElseThrow())
                    .containsExactly(200, 403, 200);
            assertThat(result.requests().get(1).responseHeaders())
                    .containsEntry("x-cache", "HIT")
                    .containsOnlyKeys("x-user", "x-cache", "set-cookie");
            assertThat(Files.readString(folder.resolve("result.json")))
                    .doesNotContain("s3cret")
                    .contains("tokens.txt");
        }
    }

    @Test
    void aReplyThatFailsACheckIsAFailureWithItsNameAndGivesNoSamples() {
        Set<String> threads = ConcurrentHashMap.newKeySet();
        Workload load = ScriptedServer.hello(4)
                .chat()
                .extraBody("max_completion_tokens", 9)
                .checkDoesNotMatch("no apology", "(?i)sorry")
                .check("ends well", reply -> {
                    threads.add(Thread.currentThread().getName());
                    assertThat(reply.request().index()).isNotEqualTo(2);
                    return reply.text().endsWith(".");
                });
        try (RunningServer model = Simulator.create()
                .replyTo("0", "I am sorry.")
                .replyTo("1", "It is")
                .replyTo(".", "It is \"fine\".")
                .start()) {
            RunResult result = model.run(load);

            assertThat(result.failures()).containsExactly(entry(FailureKind.CHECK, 3));
            assertThat(result.requests().subList(0, 3))
                    .map(request -> request.failure().orElseThrow().message())
                    .satisfiesExactly(
                            message -> assertThat(message).contains("no apology"),
                            message -> assertThat(message).contains("ends well"),
                            message -> assertThat(message).contains("ends well", "AssertionError"));
            assertThat(List.of(result.ttft().count(), result.itl().count(), result.outputTokens()))
                    .containsExactly(1L, 2L, 3L);
            assertThat(threads).containsExactly("streamgauge-checks");
        }
    }

    @Test
    void noRequestWaitsForACheck() throws IOException {
        CountDownLatch allSent = new CountDownLatch(5);
        Workload load = ScriptedServer.hello(5)
                .maxConcurrency(1)
                .api(CustomApiTest.OURS)
                .check("slow", reply -> isReleased(allSent));
        try (ScriptedServer service = ScriptedServer.all(call -> {
            allSent.countDown();
            call.write(CustomApiTest.STREAM);
        })) {
            assertThat(service.run(load).successful()).isEqualTo(5);
        }
    }

    @Test
    void aBadRegularExpressionIsRefusedWithItsCheck() {
        assertThatThrownBy(() -> ScriptedServer.hello(1).checkMatches("cites", "[a"))
                .hasMessageContainingAll("cites", "[a");
    }

    private static boolean isReleased(CountDownLatch latch) {
        try {
            return latch.await(30, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            return false;
        }
    }
}

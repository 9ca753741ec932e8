package dev.streamgauge.load;

import static dev.streamgauge.internal.plan.ClientSettings.FIRST_TOKEN_TIMEOUT;
import static dev.streamgauge.load.ScriptedServer.GOOD_STREAM;
import static dev.streamgauge.load.ScriptedServer.hello;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.reading.Replay;
import dev.streamgauge.result.Failure;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Rate;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class ConnectionFaultsTest {
    @Test
    void aClosedLoopKeepsItsConnections() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(GOOD_STREAM))) {
            RunResult result = server.run(hello(40).maxConcurrency(4));

            assertThat(result.successful()).isEqualTo(40);
            assertThat(server.completionCalls().stream()
                            .map(ScriptedServer.Call::socket)
                            .distinct())
                    .hasSize(4);
        }
    }

    @Test
    void aRequestThatCrossesAnIdleCloseIsSentAgainOnItsOriginalClockAndCounted() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> {
            if (call.onConnection() == 2) {
                Thread.sleep(100);
                call.socket().close();
            }
            call.write(GOOD_STREAM);
        })) {
            RunResult result = server.run(hello(2).maxConcurrency(1));

            assertThat(result.successful()).isEqualTo(2);
            assertThat(result.requests().get(1).ttft().orElseThrow()).isGreaterThanOrEqualTo(ofMillis(100));
            assertThat(result.toString()).contains("[resent] 1 request");
        }
    }

    @Test
    void aRequestIsSentAgainOnlyOnce() throws IOException {
        try (ScriptedServer server =
                ScriptedServer.completions(call -> call.socket().close())) {
            assertThat(server.run(hello(1)).failures()).containsExactly(entry(FailureKind.NO_REPLY, 1));
            assertThat(server.completionCalls()).hasSize(2);
        }
    }

    @Test
    void aGatewayThatCutsAWaitingRequestGivesAFailureAndNoResend() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> {
            Thread.sleep(1300);
            call.socket().close();
        })) {
            assertThat(server.run(hello(1)).failures()).containsExactly(entry(FailureKind.NO_REPLY, 1));
            assertThat(server.completionCalls()).hasSize(1);
        }
    }

    @Test
    void connectionsThatTheServerClosesWhileIdleAreReplaced() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> {
            call.write(GOOD_STREAM);
            call.socket().setSoTimeout(20);
        })) {
            assertThat(server.run(hello(30).rate(Rate.constant(50)).maxConcurrency(1))
                            .successful())
                    .isEqualTo(30);
        }
    }

    @Test
    void theWaitForAFirstTokenIsApartFromTheIdleLimit() throws IOException {
        assertThat(Specs.of(LoadTest.of(Endpoint.of("http://localhost"), hello(1)))
                        .get(FIRST_TOKEN_TIMEOUT))
                .isEqualTo(Duration.ofHours(6));
        try (ScriptedServer server = ScriptedServer.completions(call -> {
            Thread.sleep(600);
            call.write(GOOD_STREAM);
        })) {
            assertThat(LoadTest.of(server.endpoint(), hello(1))
                            .idleTimeout(ofMillis(100))
                            .run()
                            .successful())
                    .isEqualTo(1);
        }
    }

    @Test
    void eachTimeoutNamesItself() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(Replay.HEAD
                + (call.body().contains("hello 0")
                        ? Replay.chunk(": keep-alive\n\n")
                        : Replay.events(Replay.text("a")))))) {
            RunResult result = LoadTest.of(server.endpoint(), hello(2))
                    .firstTokenTimeout(ofSeconds(2))
                    .idleTimeout(ofMillis(200))
                    .run();

            assertThat(result.requests())
                    .extracting(request -> request.failure().orElseThrow().toString())
                    .containsExactly(
                            "timeout: no token came within the first-token timeout of 2.0 s",
                            "timeout: the stream was silent for the idle timeout of 200.0 ms");
        }
    }

    @Test
    void aReplyLeftOpenAfterDoneSucceeds() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(
                call -> call.write(Replay.HEAD + Replay.events(Replay.text("a"), "[DONE]")))) {
            RunResult result = server.run(hello(1));

            assertThat(result.successful()).isEqualTo(1);
            assertThat(result.toString()).contains("kept replies open");
        }
    }

    @Test
    void eventsSplitAcrossWritesOnManyStreamsAllSucceed() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> {
            call.write(GOOD_STREAM.substring(0, 175));
            Thread.sleep(20);
            call.write(GOOD_STREAM.substring(175));
        })) {
            assertThat(server.run(hello(1024).maxConcurrency(256)).outputTokens())
                    .isEqualTo(2048);
        }
    }

    @Test
    void aServerThatGoesAwayFailsTheRestWithoutFloodingTheResult() throws IOException {
        AtomicReference<ScriptedServer> self = new AtomicReference<>();
        try (ScriptedServer server =
                ScriptedServer.completions(call -> self.get().close())) {
            self.set(server);
            RunResult result = server.run(hello(1).maxConcurrency(2).duration(ofSeconds(1)));

            assertThat(result.failures()).containsKey(FailureKind.CONNECT);
            assertThat(result.failed()).isLessThan(100);
            assertThat(result.toString()).contains("Connection refused");
        }
    }

    @Test
    void aGatewayThatRefusesEverythingDoesNotFloodTheResultEither() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.reply(502, ""))) {
            assertThat(server.run(hello(1).maxConcurrency(2).duration(ofSeconds(1)))
                            .failed())
                    .isBetween(2, 100);
        }
    }

    @Test
    void manyLoopsUseOnlyTheConnectionsOpenedBeforeTheClockAndShareItsOrigin() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(GOOD_STREAM))) {
            for (int round = 0; round < 10; round++) {
                RunResult result = LoadTest.of(server.endpoint(), hello(64).maxConcurrency(round % 2 == 0 ? 8 : 1000))
                        .eventLoops(8)
                        .run();

                assertThat(result.successful()).isEqualTo(64);
                assertThat(result.requests())
                        .allMatch(request -> request.sentAt().compareTo(request.endedAt()) < 0);
            }
            assertThat(server.completionCalls().stream()
                            .map(ScriptedServer.Call::socket)
                            .distinct()
                            .count())
                    .isLessThanOrEqualTo(5 * (8 + 64));
        }
    }

    @Test
    void anErrorWhoseBodyNeverEndsIsReportedByItsStatus() throws IOException {
        try (ScriptedServer server =
                ScriptedServer.completions(call -> call.write("HTTP/1.1 500 Oops\r\ncontent-length: 99\r\n\r\nhalf"))) {
            Failure failure = server.run(hello(1)).requests().get(0).failure().orElseThrow();

            assertThat(failure.kind()).isEqualTo(FailureKind.HTTP_STATUS);
            assertThat(failure.message()).contains("500", "half");
        }
    }
}

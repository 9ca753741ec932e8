package dev.streamgauge.sim;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.net.URI;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SimulatorTest {
    private static final Workload LOAD =
            Workload.of(Dataset.random(8, 6)).requests(12).maxConcurrency(3);
    private static final Simulator QUICK = Simulator.create().fixedTiming(ofMillis(1), Duration.ZERO);

    static Stream<Arguments> faults() {
        return Stream.of(
                Arguments.of(Fault.httpStatus(500), FailureKind.HTTP_STATUS),
                Arguments.of(Fault.httpStatus(429), FailureKind.RATE_LIMITED),
                Arguments.of(Fault.errorEvent(), FailureKind.SERVER_ERROR),
                Arguments.of(Fault.disconnect(), FailureKind.TRUNCATED),
                Arguments.of(Fault.truncated(), FailureKind.TRUNCATED),
                Arguments.of(Fault.stall(), FailureKind.TIMEOUT),
                Arguments.of(Fault.empty(), FailureKind.EMPTY),
                Arguments.of(Fault.malformed(), FailureKind.MALFORMED));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void eachFaultStrikesEveryNthRequestAsItsOwnKind(Fault fault, FailureKind kind) {
        try (RunningServer server = QUICK.fault(fault.every(4)).start()) {
            RunResult result = LoadTest.of(server.endpoint(), LOAD)
                    .idleTimeout(ofMillis(500))
                    .run();

            assertThat(result.failures()).containsExactly(entry(kind, 3));
            assertThat(result.outputTokens()).isEqualTo(54);
            assertThat(result.failureRate()).isEqualTo(0.25);
            RunResult oneToken = LoadTest.of(
                            server.endpoint(), Workload.of(Dataset.random(8, 1)).requests(4))
                    .idleTimeout(ofMillis(500))
                    .run();
            assertThat(oneToken.failures()).containsExactly(entry(kind, 1));
        }
    }

    @Test
    void aStreamIntervalBundlesTokensAfterTheFirst() {
        try (RunningServer server = Simulator.create().streamInterval(4).start()) {
            assertThat(server.run(LOAD).requests())
                    .extracting(RequestResult::tokenEvents)
                    .containsOnly(3);
        }
    }

    @Test
    void aFloodOutlastsTheSocketsBuffers() {
        try (RunningServer server = QUICK.start()) {
            assertThat(server.run(Workload.of(Dataset.random(1, 200_000)).requests(4))
                            .itl()
                            .count())
                    .isEqualTo(4 * 199_999);
        }
    }

    @Test
    void theKeyAndTheModelAreEnforced() {
        try (RunningServer server = QUICK.apiKey("open sesame").model("tiny").start()) {
            assertThat(server.run(LOAD).successful()).isEqualTo(12);
            assertThatThrownBy(LoadTest.of(Endpoint.of(server.endpoint().url()), LOAD)::run)
                    .hasMessageContaining("wants an API key");
            RunResult unchecked = LoadTest.of(server.endpoint().model("other"), LOAD)
                    .skipChecks()
                    .run();
            assertThat(unchecked.toString()).contains("HTTP 404", "[simulated]");
        }
    }

    @Test
    void aTakenPortIsAClearErrorAndAClosedServerFreesIt() {
        RunningServer first = QUICK.start();
        Simulator samePort = QUICK.port(URI.create(first.endpoint().url()).getPort());

        assertThatThrownBy(samePort::start).isInstanceOf(LaunchException.class).hasMessageContaining("already in use");
        first.close();
        first.close();
        samePort.start().close();
        assertThatThrownBy(() -> first.run(LOAD)).hasMessageContaining("is closed");
    }

    @Test
    void itsPrefixCacheHoldsWholeBlocksOfWhatItHasSeen() {
        try (RunningServer server = QUICK.prefixCaching(true).start()) {
            RunResult shared = server.run(Workload.of(Dataset.random(20, 1).sharedPrefix(40))
                    .requests(3)
                    .maxConcurrency(1));

            assertThat(shared.requests())
                    .map(request -> request.cachedTokens().orElse(0))
                    .containsExactly(0, 32, 32);
            assertThat(server.run(Workload.of(Dataset.random(60, 1)).requests(50))
                            .has(Finding.Kind.PREFIX_CACHE))
                    .isFalse();
        }
    }
}

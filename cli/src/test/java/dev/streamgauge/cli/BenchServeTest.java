package dev.streamgauge.cli;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.internal.Json;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchServeTest {
    private static final String SMALL = "bench serve --random-input-len 8 --random-output-len 4 --num-prompts 10 ";
    private static final Simulator QUICK = Simulator.create().fixedTiming(ofMillis(1), ofMillis(1));

    @TempDir
    Path folder;

    private Map<String, Object> json(String name) throws IOException {
        return cast(Json.parse(Files.readString(folder.resolve(name))));
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> cast(Object json) {
        return (Map<String, Object>) json;
    }

    @Test
    void aPastedVllmCommandRunsAsItIs() {
        try (RunningServer server =
                Simulator.create().fixedTiming(ofMillis(300), Duration.ZERO).start()) {
            Call call = Call.of(
                    "bench serve --host localhost --model /data/models/openai/gpt-oss-120b --dataset-name random --random_input_len=1024"
                            + " --random-output-len 1024 --random-prefix-len 0 --request-rate inf --max-concurrency 64 --num-prompts 640 --ignore-eos"
                            + " --trust-remote-code --percentile-metrics ttft,tpot,itl,e2el --port",
                    URI.create(server.endpoint().url()).getPort());

            assertThat(call.status()).isZero();
            assertThat(Stream.of("Total input tokens", "Total generated tokens", "Peak concurrent requests")
                            .map(call::row))
                    .containsExactly("655360", "655360", "64.00");
            assertThat(call.out()).contains("End-to-end Latency", "[simulated]");
        }
    }

    @Test
    void theResultJsonHasVllmsKeysInItsOrder() throws IOException {
        Call call = Call.of(
                SMALL
                        + "--simulate --save-result --result-filename r.json --percentile-metrics ttft --metric-percentiles 50,99.9"
                        + " --goodput ttft:60000 tpot:60000 --metadata gpu=a=b api_key=hunter2 --result-dir",
                folder);

        assertThat(call.status()).isZero();
        assertThat(String.join(" ", json("r.json").keySet()))
                .startsWith("date endpoint_type backend label model_id tokenizer_id num_prompts gpu api_key"
                        + " request_rate burstiness max_concurrency duration completed failed total_input_tokens total_output_tokens request_throughput"
                        + " request_goodput output_throughput total_token_throughput latencies queue_times max_output_tokens_per_s max_concurrent_requests"
                        + " mean_ttft_ms median_ttft_ms std_ttft_ms p50_ttft_ms p99.9_ttft_ms streamgauge_");
        assertThat(json("r.json"))
                .contains(
                        entry("failed", 0),
                        entry("request_rate", "inf"),
                        entry("total_output_tokens", 40),
                        entry("gpu", "a=b"),
                        entry("api_key", "<redacted>"),
                        entry("streamgauge_simulated", true),
                        entry("request_goodput", json("r.json").get("request_throughput")));
    }

    @Test
    void appendingAddsALineAndDetailsKeepASlotForEveryRequest() throws IOException {
        try (RunningServer server = QUICK.fault(Fault.errorEvent().every(10)).start()) {
            String flags = SMALL + "--max-concurrency 1 --append-result --save-detailed --base-url " + server.endpoint()
                    + " --result-filename";
            Call.of(flags, folder.resolve("all.json"));
            Call.of(flags, folder.resolve("all.json"));
        }
        List<String> lines = Files.readAllLines(folder.resolve("all.json"));

        assertThat(lines).hasSize(2);
        Object second = Json.parse(lines.get(1));
        assertThat(cast(second).get("output_lens")).isEqualTo(List.of(4, 4, 4, 4, 4, 4, 4, 4, 4, 0));
        assertThat((List<?>) Json.at(second, "itls", 0)).hasSize(3);
        assertThat(Json.at(second, "errors", 9)).isEqualTo("server-error: The simulated engine died");
    }

    @Test
    void theDefaultFileNameIsVllmsAndStaysInItsFolder() {
        Call.of(
                SMALL
                        + "--simulate --save-result --request-rate 500 --max-concurrency 2 --model org/name --label ../up --result-dir",
                folder);

        assertThat(folder.toFile().list())
                .singleElement()
                .asString()
                .matches("\\.\\._up-500\\.0qps-concurrency2-name-\\d{8}-\\d{6}\\.json");
    }

    @Test
    void aFailedRunWritesItsResultsAndThenExits1() throws IOException {
        try (RunningServer server = QUICK.fault(Fault.httpStatus(500)).start()) {
            Call call = Call.of(
                    SMALL + "--save-result --base-url " + server.endpoint() + " --out",
                    folder.resolve("out"),
                    "--result-filename",
                    folder.resolve("r.json"));

            assertThat(call.status()).isEqualTo(1);
            assertThat(call.err()).contains("10 of 10 requests failed");
        }
        assertThat(json("r.json"))
                .contains(entry("completed", 0), entry("total_output_tokens", 0), entry("mean_ttft_ms", null));
        assertThat(RunResult.load(folder.resolve("out").toFile().listFiles()[0].toPath())
                        .failed())
                .isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"0.1,0", "0.09,1", "10%,0", "9%,1", "10,2", "ten%,2"})
    void failuresUpToTheAllowedRatePass(String allowed, int status) {
        try (RunningServer server = QUICK.fault(Fault.truncated().every(10)).start()) {
            assertThat(Call.of(SMALL + "--base-url " + server.endpoint() + " --max-failure-rate", allowed)
                            .status())
                    .isEqualTo(status);
        }
    }

    @Test
    void aDeadlineFailsTheRunWhateverFailuresAreAllowed() {
        try (RunningServer server = QUICK.fault(Fault.stall().every(10)).start()) {
            Call call = Call.of(SMALL + "--deadline 2s --max-failure-rate 1 --base-url", server.endpoint());

            assertThat(call.status()).isEqualTo(1);
            assertThat(call.row("Successful requests")).isEqualTo("9");
            assertThat(call.out()).contains("[incomplete]");
        }
    }

    @Test
    void theKeyComesFromTheEnvironmentAndAWrongOneIsABadCall() {
        try (RunningServer server = QUICK.apiKey("right-key").start()) {
            Call wrong = Call.in(Map.of("OPENAI_API_KEY", "wrong-key"), false, SMALL + "--base-url", server.endpoint());

            assertThat(Call.in(Map.of("OPENAI_API_KEY", "right-key"), false, SMALL + "--base-url", server.endpoint())
                            .status())
                    .isZero();
            assertThat(wrong.status()).isEqualTo(2);
            assertThat(wrong.err()).contains("refused the API key").doesNotContain("wrong-key");
        }
    }

    @Test
    void anUnreachableServerExits1WithOneLine() throws IOException {
        try (Socket holder = new Socket()) {
            holder.bind(new InetSocketAddress("127.0.0.1", 0));
            Call call = Call.of(SMALL + "--disable-tqdm --port", holder.getLocalPort());

            assertThat(call.status()).isEqualTo(1);
            assertThat(call.err()).startsWith("error: Cannot reach").hasLineCount(1);
        }
    }

    @Test
    void aCustomFileIsSentWholeWithMinusOne() throws IOException {
        Path file = Files.writeString(
                folder.resolve("p.jsonl"),
                "{\"prompt\":\"a b c\",\"output_tokens\":2}\n\n{\"prompt\":\"d\",\"output_tokens\":5}\n");

        Call call = Call.of(
                "bench serve --simulate --dataset-name custom --num-prompts -1 --custom-output-len -1 --dataset-path",
                file);

        assertThat(Stream.of("Successful requests", "Total input tokens", "Total generated tokens")
                        .map(call::row))
                .containsExactly("2", "4", "7");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bench serve --simulate --bfcl-categories hunter2 --plot_timeline | does not support --bfcl-categories
            bench serve --simulate --api-key=hunter2                      | set OPENAI_API_KEY
            bench serve --simulate --num-promts 5                         | did you mean --num-prompts?
            bench serve --simulate --random 5                             | --random could be --random-batch-size or
            bench serve --simulate --num-prompts many                     | --num-prompts is "many"
            bench serve --simulate --header hunter2                       | --header: value 1 is not of the form KEY=VALUE
            bench serve --simulate --extra-body {"key":hunter2}           | --extra-body is not valid JSON at line 1
            bench serve --simulate --goodput itl:5                        | --goodput is "itl"
            bench serve --simulate --out /dev/null/x                      | --out: cannot write in /dev/null/x
            bench serve --simulate --dataset-name sharegpt --dataset-path none | Cannot read the dataset none
            bench serve --host http://localhost                           | give a whole URL to --base-url
            simulate --fault 200                                          | --fault is "200"
            bench --port 1                                                | needs a command before --port; it has serve
            bench serve --concurrency 4                                   | did you mean --max-concurrency?
            bench latency                                                 | has no command latency; it has serve
            bench                                                         | Missing required subcommand
            """)
    void aBadCallExits2WithOneMessageAndNoSecret(String command, String message) {
        Call call = Call.of(command);

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.out()).isEmpty();
        assertThat(call.err()).contains(message).containsOnlyOnce("error:").doesNotContain("hunter2", "\tat ");
    }

    @Test
    void progressIsABarOnATerminalAndPlainLinesElsewhere() {
        assertThat(Call.in(Map.of(), true, SMALL + "--simulate").err()).contains("\r", "[----");
        assertThat(Call.of(SMALL + "--simulate").err()).contains("0/10 done").doesNotContain("\r", "\033");
        assertThat(Call.of(SMALL + "--simulate --disable-tqdm").err()).isEmpty();
    }

    @Test
    void helpAndVersionGoToStandardOutput() {
        assertThat(Call.of("bench serve --help").out()).contains("--range-ratio-style");
        assertThat(Call.of("--version").out()).matches("streamgauge \\d.*\\s");
    }
}

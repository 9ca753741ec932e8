package dev.streamgauge.toolkit.describe.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.trace.TraceSpec;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Format;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every part of a trace or a dataset is honoured, listed or refused. */
class DescribedTrafficTest {
    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private static Document describe(Path file) throws IOException {
        return TrafficDescriber.describe(TraceSpec.of(file), null);
    }

    private static Object described(Path file, String... path) throws IOException {
        return Json.at(Json.parse(Format.JSON.write(describe(file))), (Object[]) path);
    }

    @Test
    void traceLabSessionsStartAtTheirOwnTimes() throws IOException {
        String round = """
        {"session_id": "%s", "round_index": 0, "input_tokens_total": 10, "prefix_tokens": 0, "output_tokens": 2, "timing_events": [{"event_type": "user_message", "timestamp": "2026-06-01T05:%s:00Z"}]}
        """;

        assertThat(((Number) described(
                                file("t.jsonl", round.formatted("a", "00") + round.formatted("b", "06")),
                                "durationSeconds"))
                        .doubleValue())
                .isEqualTo(360);
    }

    @Test
    void aBailianBlockIsAHitOnlyAfterTheSameBlocks() throws IOException {
        String row =
                "{\"chat_id\": %d, \"timestamp\": 0.5, \"input_length\": 48, \"output_length\": 1, \"hash_ids\": %s}\n";
        Path trace = file(
                "b.jsonl",
                row.formatted(1, "[1, 2, 3]") + row.formatted(2, "[3, 2, 1]") + row.formatted(3, "[1, 3, 2]"));

        assertThat(described(trace, "idealCacheHitRate")).isEqualTo(16 / 144.0);
    }

    @Test
    void aRecordWithNoOutputLengthLeavesTheOthersTheirs() throws IOException {
        assertThat(described(
                        file(
                                "d.jsonl",
                                "{\"prompt\": \"a\", \"output_tokens\": 7}\n{\"prompt\": \"b\", \"output_tokens\": null}\n"),
                        "outputTokens",
                        "total"))
                .isEqualTo(7 + 256);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        t.csv   | timestamp,input_length,output_length;1700000000,9,1;1700000060,9,1
        t.jsonl | {"timestamp": 1700000000, "input_length": 9, "output_length": 1};{"timestamp": 1700000060, "input_length": 9, "output_length": 1}
        """)
    void unixTimesAreSeconds(String name, String lines) throws IOException {
        assertThat(((Number) described(file(name, lines.replace(';', '\n')), "durationSeconds")).doubleValue())
                .isEqualTo(60);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        timestamp,input_length,input_length,output_length;0,9,8,1 | two columns are called input_length
        timestamp,input_length,output_length;0,9,1;"1,500",9,1 | no thousands separator
        timestamp,delay,input_length,output_length;0,5,9,1 | the column delay is not read
        {"session_id": "s", "timestamp": 9, "input_length": 9, "output_length": 1};{"session_id": "s", "timestamp": 0, "input_length": 9, "output_length": 1} | no earlier than
        timestamp,input_length,output_length,hash_ids;0,10,2,[1] | the column hash_ids is not read
        """)
    void whatATraceCannotHonourIsRefused(String lines, String message) {
        assertThatThrownBy(() -> describe(file("trace", lines.replace(';', '\n'))))
                .isInstanceOfAny(IOException.class, IllegalArgumentException.class, WorkloadException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aKeyThatIsNotReadIsListed() throws IOException {
        Path trace = file(
                "trace", "{\"conversation_id\": \"s\", \"timestamp\": 0, \"input_length\": 9, \"output_length\": 1}");

        assertThat(describe(trace).findings)
                .filteredOn(finding -> finding.kind().equals(Finding.Kind.DATASET))
                .anyMatch(finding -> finding.message().contains("conversation_id"));
    }
}

package dev.streamgauge.internal.trace;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET;
import static dev.streamgauge.internal.plan.DatasetSettings.TRACE_BLOCK_TOKENS;
import static dev.streamgauge.internal.plan.DatasetSettings.TRACE_TIME_UNIT;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.workload.Trace;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TraceReadingTest {
    private static final long MILLI = 1_000_000;

    @TempDir
    Path folder;

    private Trace trace(String text) throws IOException {
        return Trace.of(Files.writeString(Files.createTempFile(folder, "trace", ""), text));
    }

    private static List<ReplayItem> plays(Trace trace) {
        try (ReplayItems plays = Specs.of(trace).open(0)) {
            return Stream.generate(plays::next)
                    .takeWhile(Optional::isPresent)
                    .map(Optional::get)
                    .toList();
        }
    }

    /** Each as "milliseconds:input:output". */
    private static String requests(Trace trace) {
        return Text.join(
                " ",
                plays(trace),
                play -> Math.round(play.dueNanos() / 1e6) + ":"
                        + play.steps().get(0).row().inputTokens() + ":"
                        + play.steps().get(0).row().outputTokens());
    }

    private Trace atSeconds(int... seconds) throws IOException {
        return trace("Timestamp,Request tokens,Response tokens\n"
                + IntStream.of(seconds)
                        .mapToObj(second -> second + "," + (second + 1) + ",1\n")
                        .collect(Collectors.joining()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TIMESTAMP,ContextTokens,GeneratedTokens\r\n2023-11-16 23:59:59.5000000,1200,4\r\n2023-11-17 00:00:01.0000000,30,5",
                "TIMESTAMP,ContextTokens,GeneratedTokens\n2024-05-10 00:00:01+00:00,30,5\n2024-05-10 01:59:59.5+02:00,1200,4\n",
                "TIMESTAMP,NumImages,ContextTokens,GeneratedTokens\n2024-10-15T12:00:00.500Z,2,1200,4\n2024-10-15T12:00:02Z,0,30,5\n",
                "\ufeffMy trace;;\n\n timestamp ;context tokens;generated_tokens\n16.11.2023 23:59:59,5;1.200;4,0\n;;\n17.11.2023 0:00:01;30;5\nTotal;1230;9\n",
                "\"TIMESTAMP\",\"ContextTokens\",\"GeneratedTokens\"\n11/16/2023 11:59:59.5 PM,\"1,200\",4\n11/17/2023 12:00:01 AM,30.0,5\n",
                "GeneratedTokens\tTIMESTAMP\tContextTokens\n4\t12/11/23 23:59:59.5\t1200\n5\t13/11/23 00:00:01\t30\n",
                "TIMESTAMP,ContextTokens,GeneratedTokens\n30-Nov-2023 23:59:59.5,1200,4\n\"Dec 1, 2023 00:00:01\",30,5\n",
                "TIMESTAMP,ContextTokens,GeneratedTokens\n45246.5,1200,4\n45246.50001736111,30,5\n",
                "Timestamp,Session ID,Elapsed time,Model,Request tokens,Response tokens,Total tokens,Log Type\n5.5,,1,GPT-4,1200,4,1204,API log\n6,,1,GPT-4,9,0,9,API log\n7,a,1,ChatGPT,30,5,35,Conversation log\n",
                "{\"timestamp\": 2500, \"input_length\": 30, \"output_length\": 5, \"hash_ids\": [3]}\n\n{\"Timestamp\": 1000, \"input_length\": \"1200\", \"output_length\": 4, \"hash_ids\": [0, 1, 2]}",
                "[{\"chat_id\": 1, \"timestamp\": 0.5, \"input_length\": 1200, \"output_length\": 4}, {\"chat_id\": 2, \"timestamp\": 2, \"input_length\": 30, \"output_length\": 5}]"
            })
    void everyFormatAndSpellingGivesTheSameRequests(String text) throws IOException {
        assertThat(requests(trace(text))).isEqualTo("0:1200:4 1500:30:5");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            2023-11-16 10:00:00,5,5/2023-11-16 10:00:01,many,5|line 4: ContextTokens is "many"; expected a whole number
            2023-11-16 10:00:00,5,-1|line 3: GeneratedTokens is "-1"
            2023-11-16 10:00:00,5|line 3: GeneratedTokens is empty
            2023-02-30 10:00:00,5,5|line 3: TIMESTAMP is "2023-02-30 10:00:00"
            15:46.7,5,5|line 3: TIMESTAMP is "15:46.7"; expected seconds, or a date and time
            2023-11-16 10:00:00,1.000,5|cannot be read two ways
            2023-11-16 10:00:00,1,200,5|line 3 has 4 cells
            01-02-2024 10:00:00,5,5/02-02-2024 10:00:00,5,5|line 4: TIMESTAMP is "02-02-2024 10:00:00"; expected a date that shows which is the day
            ``|it has no requests""")
    void aBadRowIsRefusedWithItsLine(String rows, String message) throws IOException {
        Trace trace = trace("A title\nTIMESTAMP,ContextTokens,GeneratedTokens\n" + rows.replace('/', '\n'));

        assertThatThrownBy(() -> plays(trace))
                .isInstanceOf(WorkloadException.class)
                .hasMessageContainingAll(folder.toString(), message);
    }

    @Test
    void soIsBadJsonAndAnUnknownFormat() throws IOException {
        String good = "{\"timestamp\": 0, \"input_length\": 1, \"output_length\": 1}\n";

        assertThatThrownBy(() -> plays(trace(good.repeat(2000) + "{\"timestamp\": 1, \"input_length\": 1}")))
                .hasMessageContaining("line 2001: \"output_length\" is missing");
        assertThatThrownBy(() -> plays(trace("a,b\n1,2"))).hasMessageContaining("its format is not known");
        assertThatThrownBy(() -> plays(trace("{\"prompt\": \"x\"}"))).hasMessageContaining("its format is not known");
    }

    @Test
    void aWindowTheBusiestStretchAGapAndASpeedAreChosen() throws IOException {
        Trace trace = atSeconds(500, 100, 110, 200, 201, 203, 110);

        assertThat(requests(trace.between(ofSeconds(10), ofSeconds(101)))).isEqualTo("0:111:1 0:111:1 90000:201:1");
        assertThat(requests(trace.busiest(ofSeconds(5)))).isEqualTo("0:201:1 1000:202:1 3000:204:1");
        assertThat(requests(trace.between(Duration.ZERO, ofSeconds(50)).busiest(ofSeconds(5))))
                .isEqualTo("0:111:1 0:111:1");
        assertThat(requests(atSeconds(0, 1, 3600).maxGap(ofSeconds(4)).speed(2)))
                .isEqualTo("0:1:1 500:2:1 2500:3601:1");
        assertThatThrownBy(() -> plays(trace.between(ofSeconds(401), ofSeconds(402))))
                .hasMessageContaining("it ends after 400.0 s");
    }

    @Test
    void sortingThroughTemporaryFilesLosesNothingAndKeepsTiesInOrder() throws IOException {
        UniformRandomProvider random = Seeds.generator(3);
        List<TraceRow> rows = IntStream.range(0, 2000)
                .mapToObj(i -> new TraceRow(
                        random.nextInt(100),
                        -1,
                        i,
                        i + 1,
                        i % 7,
                        i % 3,
                        new TraceRow.Blocks(random.longs(i % 4).toArray(), new int[] {16})))
                .toList();
        Iterator<TraceRow> source = rows.iterator();
        List<TraceRow> sorted = new ArrayList<>();
        try (TraceRowReader merged = SortedRows.of(
                new TraceRowReader() {
                    @Override
                    public TraceRow next() {
                        return source.hasNext() ? source.next() : null;
                    }

                    @Override
                    public void close() {}
                },
                row -> true,
                20_000)) {
            for (TraceRow row = merged.next(); row != null; row = merged.next()) {
                sorted.add(row);
            }
        }

        assertThat(sorted)
                .usingRecursiveComparison()
                .isEqualTo(rows.stream()
                        .sorted(Comparator.comparingLong(TraceRow::nanos))
                        .toList());
    }

    @Test
    void theBusiestStretchIsFoundAmongMoreTimesThanThereAreBins() {
        ArrivalCounts counts = new ArrivalCounts();
        LongStream.range(0, 400_000).forEach(i -> counts.add(i * 10 * MILLI));
        LongStream.range(0, 500).forEach(i -> counts.add((1_000_000 + 2 * i) * MILLI));

        assertThat(counts.byTime()).hasSizeLessThan(140_000);
        assertThat(counts.busiest(1000 * MILLI, 0, Long.MAX_VALUE) / MILLI).isCloseTo(1_000_000, within(64L));
    }

    @Test
    void vllmsDefaultsAreCheckedAgainstTheFile() throws IOException {
        TraceSpec mooncake = Specs.of(
                trace("{\"timestamp\": 0, \"input_length\": 2000, \"output_length\": 1, \"hash_ids\": [1, 2, 3, 4]}"));
        TraceSpec bailian = Specs.of(
                trace("{\"timestamp\": 0, \"input_length\": 50, \"output_length\": 1, \"hash_ids\": [1, 2, 3, 4]}"));
        Settings vllm = Settings.of(DATASET, DatasetKind.TIMED_TRACE);
        Function<TraceSpec, List<String>> warnings = spec -> TrafficShape.of(spec).warnings;

        assertThat(warnings.apply(mooncake)).isEmpty();
        assertThat(warnings.apply(new TraceSpec(bailian.settings().plus(vllm)))).isEmpty();
        assertThat(warnings.apply(new TraceSpec(mooncake.settings()
                        .plus(vllm)
                        .with(TRACE_BLOCK_TOKENS, 512)
                        .with(TRACE_TIME_UNIT, Duration.ofMillis(1)))))
                .isEmpty();
        assertThat(warnings.apply(new TraceSpec(mooncake.settings().plus(vllm))).toString())
                .contains("--timed-trace-chunk-hash-size of 16", "--timed-trace-sec-multiplier of 1");
        assertThat(warnings.apply(new TraceSpec(mooncake.settings().plus(vllm).with(TRACE_BLOCK_TOKENS, 16)))
                        .toString())
                .contains("as 512 would");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 12})
    void aSubAgentStartsAfterTheTurnBeforeItAndTheNextTurnWaitsForIt(int innerOrigin) throws IOException {
        Trace trace = trace("""
                {"block_size": 4, "requests": [
                  {"t": 0, "in": 9, "out": 1, "hash_ids": [1, 2], "api_time": 10},
                  {"t": 20, "type": "subagent", "duration_ms": 8000, "requests": [
                    {"t": %d, "in": 4, "out": 1, "hash_ids": [7], "api_time": 1}, {"t": %d, "in": 8, "out": 1, "hash_ids": [7, 8], "api_time": 3}]},
                  {"t": 21, "type": "subagent", "duration_ms": null, "requests": [{"t": 0, "in": 4, "out": 1, "hash_ids": [7], "api_time": 99}]},
                  {"t": 25, "in": 12, "out": 1, "hash_ids": [1, 2, 3]},
                  {"t": 26, "in": 12, "out": 0, "hash_ids": [1, 2, 3]},
                  {"t": 29, "in": 13, "out": 1, "hash_ids": [1, 2, 3]}]}""".formatted(innerOrigin, innerOrigin + 5));

        assertThat(plays(trace.speed(2)).get(0).steps())
                .extracting(
                        ReplayItem.Step::after,
                        step -> step.waitNanos() / MILLI,
                        ReplayItem.Step::waitsFromSend,
                        ReplayItem.Step::reusableTokens)
                .containsExactly(
                        tuple(List.of(), 0L, false, 0),
                        tuple(List.of(0), 1000L, false, 0),
                        tuple(List.of(1), 2000L, false, 4),
                        tuple(List.of(0), 5500L, false, 4),
                        tuple(List.of(0, 2), 2500L, false, 8),
                        tuple(List.of(4), 2000L, true, 12));
        assertThatThrownBy(() -> plays(trace.busiest(ofSeconds(1)))).hasMessageContaining("no common clock");
    }

    @Test
    void traceLabsRoundsAreGatheredBySessionAndReuseWhatWasCached() throws IOException {
        String round = """
                {"session_id": "%s", "round_index": %d, "input_tokens_total": %d, "prefix_tokens": %d, "output_tokens": 2, "timing_events": [
                 {"event_type": "tool_result", "timestamp": "2026-06-01T05:00:%02dZ"}, {"event_type": "text", "timestamp": "2026-06-01T05:00:%02d.5Z"}]}
                """;
        List<ReplayItem> sessions = plays(trace(round.formatted("a", 0, 100, 90, 0, 1)
                + round.formatted("b", 0, 50, 0, 9, 9)
                + round.formatted("a", 2, 140, 30, 10, 11)
                + round.formatted("a", 1, 120, 102, 4, 5)));

        assertThat(sessions)
                .extracting(ReplayItem::isSession, play -> play.steps().size())
                .containsExactly(tuple(true, 3), tuple(true, 1));
        assertThat(sessions.get(0).steps())
                .extracting(ReplayItem.Step::reusableTokens, step -> step.waitNanos() / MILLI)
                .containsExactly(tuple(0, 0L), tuple(100, 2500L), tuple(30, 4500L));
    }
}

package dev.streamgauge.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Comparisons name the part of a latency that changed, and name none when nothing did. */
class CausesTest {
    private static final Metric TTFT = Latency.TTFT.mean();
    private static final Metric E2EL = Latency.E2EL.mean();
    private static final Map<String, Double> USUAL =
            Map.of("queue", 40.0, "prefill", 60.0, "decode", 900.0, "outside", 5.0);

    private final Random random = new Random(1);

    /** Makes three forks. Each part varies by 2% by itself, and by 2% with the rest of its fork. */
    private Point measured(Map<String, Double> added, Map<Metric, Double> others) {
        List<List<Summary>> forks = new ArrayList<>();
        for (int fork = 0; fork < 3; fork++) {
            double ofFork = 1 + 0.02 * random.nextGaussian();
            Map<String, Double> parts = new TreeMap<>(USUAL);
            parts.replaceAll((part, millis) ->
                    (millis + added.getOrDefault(part, 0.0)) * ofFork * (1 + 0.02 * random.nextGaussian()));
            double ttft = parts.get("queue") + parts.get("prefill") + parts.get("outside");
            Map<Metric, Double> scores = new HashMap<>(others);
            scores.putAll(Map.of(
                    TTFT,
                    ttft,
                    E2EL,
                    ttft + parts.get("decode"),
                    Metric.OUTPUT_THROUGHPUT,
                    1e6 / (ttft + parts.get("decode")),
                    Metric.QUEUE_TIME,
                    parts.get("queue"),
                    Metric.PREFILL_TIME,
                    parts.get("prefill"),
                    Metric.DECODE_TIME,
                    parts.get("decode"),
                    Metric.TTFT_OUTSIDE_ENGINE,
                    parts.get("outside"),
                    Metric.TIME_OUTSIDE_ENGINE,
                    parts.get("outside")));
            forks.add(List.of(Summary.of(Scores.of(scores), Map.of(), List.of())));
        }
        return Point.of("serve", Map.of(), forks);
    }

    private Point measured(Map<String, Double> added) {
        return measured(added, Map.of());
    }

    private static Point of(Metric metric, double... forks) {
        return Point.of(
                "serve",
                Map.of(),
                Arrays.stream(forks)
                        .mapToObj(value -> List.of(Summary.of(Scores.of(Map.of(metric, value)), Map.of(), List.of())))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "prefill", "decode", "outside"})
    void aPlantedDelayIsNamedFirstWithItsSize(String part) {
        Cause first = Comparison.of(measured(Map.of()), measured(Map.of(part, 800.0)), E2EL)
                .causes()
                .get(0);

        assertThat(first.part()).isEqualTo(part);
        assertThat(first.metric()).isEqualTo(E2EL);
        assertThat(first.difference().value()).isCloseTo(800, within(120.0));
    }

    @Test
    void sidesThatAreAlikeSeldomGetACause() {
        long named = IntStream.range(0, 400)
                .filter(trial -> !Comparison.of(measured(Map.of()), measured(Map.of()), trial % 2 == 0 ? TTFT : E2EL)
                        .causes()
                        .isEmpty())
                .count();

        assertThat(named).isLessThan(12);
    }

    @Test
    void decodeDoesNotExplainTtft() {
        assertThat(Comparison.of(measured(Map.of()), measured(Map.of("decode", 800.0)), TTFT)
                        .causes())
                .isEmpty();
    }

    @Test
    void onlyFiguresThatWouldDoThatAreEvidence() {
        Point before = measured(Map.of(), Map.of(Metric.PREEMPTIONS, 0.0, Metric.PREFIX_CACHE_HIT_RATE, 0.1));
        Point after =
                measured(Map.of("queue", 800.0), Map.of(Metric.PREEMPTIONS, 37.0, Metric.PREFIX_CACHE_HIT_RATE, 0.9));

        assertThat(Comparison.of(before, after, TTFT).causes().get(0).evidence())
                .containsExactly("preemptions went from 0 to 37");
    }

    @Test
    void aFailedGateGivesTheComparisonsSentence() {
        Point before = measured(Map.of());
        Point after = measured(Map.of("decode", 800.0));
        String sentence = Comparison.of(before, after, Metric.OUTPUT_THROUGHPUT)
                .toString()
                .lines()
                .toList()
                .get(1)
                .strip();

        assertThat(sentence).contains("in decode");
        assertThat(Specs.of(Gate.on(Metric.OUTPUT_THROUGHPUT, 0.03))
                        .judge(before, after, 1)
                        .toString())
                .contains(sentence);
    }

    @Test
    void aFailedGateWithoutTheEnginesTimesSaysThatNoCauseWasFound() {
        assertThat(Specs.of(Gate.on(TTFT, 0.03))
                        .judge(of(TTFT, 99, 100, 101), of(TTFT, 199, 200, 201), 1)
                        .toString())
                .contains("No cause found");
    }

    @Test
    void aChangeFromZeroIsADifference() {
        Comparison preemptions =
                Comparison.of(of(Metric.PREEMPTIONS, 0, 0, 0), of(Metric.PREEMPTIONS, 36, 37, 38), Metric.PREEMPTIONS);

        assertThat(preemptions.difference().value()).isEqualTo(37);
        assertThat(preemptions.verdict()).isEqualTo(Verdict.WORSE);
        assertThat(preemptions.toString()).contains("+37").doesNotContain("Infinity", "NaN");
    }
}

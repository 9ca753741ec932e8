package dev.streamgauge.toolkit.accuracy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.junit.RunResultAssert;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.LlamaCpp;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RealEngines;
import dev.streamgauge.server.RunningServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The real lm_eval, against llama.cpp with a real model. */
@Tag("lm-eval")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class RealLmEvalTest {
    @TempDir
    Path folder;

    @Test
    void itScoresOurOwnTask() throws IOException {
        // The last answer is wrong on purpose, so that the score can be neither 0 nor 1 by default.
        Files.writeString(folder.resolve("cities.jsonl"), """
                {"country": "France", "city": "Paris"}
                {"country": "Japan", "city": "Tokyo"}
                {"country": "Italy", "city": "Rome"}
                {"country": "Germany", "city": "Lima"}
                """);
        Files.writeString(folder.resolve("cities.yaml"), """
                task: cities
                dataset_path: json
                dataset_kwargs: {data_files: {test: "%s"}}
                test_split: test
                output_type: generate_until
                doc_to_text: "Q: What is the capital of Spain?\\nA: Madrid\\nQ: What is the capital of {{country}}?\\nA:"
                doc_to_target: "{{city}}"
                generation_kwargs: {until: ["\\n"], temperature: 0}
                filter_list: [{name: first-word, filter: [{function: regex, regex_pattern: "([A-Z][a-z]+)"}, {function: take_first}]}]
                metric_list: [{metric: exact_match, aggregation: mean, higher_is_better: true}]
                """.formatted(folder.resolve("cities.jsonl")));
        LmEval check = LmEval.task("cities")
                .includePath(folder)
                .maxOutputTokens(4)
                .maxConcurrency(2)
                .env("HF_DATASETS_OFFLINE", "1")
                .env("HF_HOME", folder + "/hub")
                .in(Place.program(RealEngines.installed("lm_eval/bin/lm_eval")))
                .logFolder(folder);
        Metric exact = LmEval.metric("cities", "exact_match", "first-word");
        try (RunningServer server = LlamaCpp.serve(RealEngines.installed("gguf/smol.gguf"))
                .contextSize(1024)
                .slots(2)
                .threads(1)
                .args("--offline", "--api-key", "sk-planted")
                .in(Place.program(RealEngines.installed("llama/bin/llama-server")))
                .logFolder(folder)
                .start()) {
            Summary accuracy = check.run(server);
            System.out.println(accuracy);

            assertThat(accuracy.scores().get(exact).orElseThrow()).isBetween(0.5, 0.75);
            RunResultAssert.assertThat(accuracy).hasNoWarnings();
            // Four questions are too few to show that the score is at least a half.
            assertThatThrownBy(() -> RunResultAssert.assertThat(accuracy).hasAtLeast(exact, 0.5))
                    .hasMessageContaining("undecided");
            assertThat(accuracy.standardError(exact).orElseThrow()).isBetween(0.25, 0.29);
            assertThat(check.chatTemplate().limit(2).run(server).metadata().get("workload.tasks"))
                    .contains("\"questions.cities\":\"2\"");
            assertThatThrownBy(() -> check.maxOutputTokens(400).run(server))
                    .hasMessageContaining("the server's is 512");
        }
    }
}

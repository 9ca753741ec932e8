package dev.streamgauge.toolkit.vllm.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.setting.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadFlagsTest {
    private static Map<String, String> settings(String flags) {
        RunPlan plan = ServeFlags.parse(flags.isEmpty() ? List.of() : List.of(flags.split(" ")))
                .read()
                .workload()
                .plan();
        Map<String, String> settings = new HashMap<>(Map.of(
                "dataset",
                PlanText.datasets(plan),
                "rate",
                Arrivals.of(plan.workload()).toString()));
        plan.workload()
                .canonical(Setting.Effect.NONE)
                .forEach((key, value) -> settings.put(key, PlanText.value(value)));
        return settings;
    }

    @Test
    void theDefaultsAreVllms() {
        assertThat(settings(""))
                .containsOnly(
                        entry("dataset", "random, 1024 in, 128 out"),
                        entry("dataset-name", "random"),
                        entry("input-tokens", "1024"),
                        entry("output-tokens", "128"),
                        entry("requests", "1000"),
                        entry("rate", "unlimited"),
                        entry("extra-body", "{\"ignore_eos\":true,\"repetition_penalty\":1.0}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --random-range-ratio 0                                        | dataset | random, 1024 in, 128 out
            --random-range-ratio 0.8 --output-len 1024                    | dataset | random, 204..1844 in, 204..1844 out
            --random-range-ratio 0.9 --input-len 1000 --output-len 1      | dataset | random, 99..1900 in, 1..2 out
            --random-range-ratio 0.8 --range-ratio-style inferencex       | dataset | random, 819..1024 in, 102..128 out
            --range-ratio-style inferencex                                | dataset | random, 1024 in, 128 out
            --random-range-ratio {"input":0.5,"output":0}                 | dataset | random, 512..1536 in, 128 out
            --random-prefix-len 50 --random-input-len 9                   | dataset | random, 9 in, 128 out, a shared prefix of 50
            --dataset-name prefix_repetition                              | dataset | random, 256 in, 128 out, 10 shared prefixes of 256
            --dataset-name sharegpt --dataset-path f                      | dataset | sharegpt
            --dataset-name sharegpt --dataset-path f --output-len 7       | dataset | sharegpt, 7 out
            --dataset-name custom --dataset-path f                        | dataset | jsonl, 256 out, chat template
            --dataset-name custom --dataset-path f --custom-output-len -1 --skip-chat-template --disable-shuffle | dataset | jsonl, in file order
            --request-rate 2.5 --burstiness inf                           | rate    | 2.5/s, constant
            --request-rate 10 --burstiness 0.5                            | rate    | 10/s, burstiness 0.5
            --ramp-up-strategy linear --ramp-up-start-rps 1 --ramp-up-end-rps 9 | rate | linear ramp from 1/s to 9/s, Poisson
            --duration 1.5m --max-concurrency 1                           | duration | 90s
            --backend openai-chat                                         | api     | chat
            --endpoint /v1/chat/completions                               | api     | chat
            --extra-body {"stream":false}                                 | no-streaming | true
            --temperature 0 --min-p 0.1 --extra-body {"temperature":2,"ignore_eos":false} | extra-body | {"ignore_eos":false,"min_p":0.1,"repetition_penalty":1.0,"temperature":2}
            """)
    void eachFlagMeansWhatItDoesInVllm(String flags, String setting, String value) {
        assertThat(settings(flags)).containsEntry(setting, value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --num-prompts 0                                | --num-prompts is 0; use 1 or more
            --request-rate fast                            | --request-rate is "fast"; use a number
            --request-rate 0                               | --request-rate is 0; use a number above 0
            --random-range-ratio 1                         | add --range-ratio-style inferencex
            --dataset-name sonnet                          | "sonnet"; Streamgauge has random, sharegpt
            --dataset-name sharegpt                        | add --dataset-path
            --dataset-path f                               | add --dataset-name
            --duration 10                                  | add --request-rate or --max-concurrency
            --duration soon --max-concurrency 1            | --duration is "soon"
            --ramp-up-strategy linear                      | needs both
            --backend vllm --endpoint /v1/chat/completions | does not suit --backend vllm
            --top-p 2                                      | --top-p is 2; use a number above 0
            --extra-body [1]                               | --extra-body is not a JSON object
            """)
    void aBadValueNamesItsFlagAndTheFix(String flags, String message) {
        assertThatThrownBy(() -> settings(flags))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }
}

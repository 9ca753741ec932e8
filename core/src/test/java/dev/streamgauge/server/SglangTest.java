package dev.streamgauge.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.run.ContextFit;
import dev.streamgauge.internal.spec.RequestLimit;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SglangTest {
    private static LaunchPlan on(String version, Sglang sglang) {
        return sglang.in(Place.uv("sglang[all]==" + version)).plan();
    }

    @Test
    void flagsThatItsFirstStableReleaseRefusesAreRespelled() {
        Sglang typed = Sglang.serve("m")
                .tensorParallelSize(8)
                .dataParallelSize(4)
                .args("--enable-dp-attention", "--disable-cuda-graph");

        assertThat(on("1.0.1", typed).command())
                .containsSequence("--attn-dp-size", "4")
                .contains("--disable-decode-cuda-graph", "--disable-prefill-cuda-graph")
                .doesNotContain("--enable-dp-attention", "--data-parallel-size", "--disable-cuda-graph");
        assertThat(on("1.0.1", typed).gpus()).hasValue(8);
        assertThat(on("0.5.9", typed).command())
                .contains("--enable-dp-attention", "--data-parallel-size", "--disable-cuda-graph");
    }

    @Test
    void aConfigFileLeavesTheCountOfGpusOpen() {
        LaunchPlan plan = Sglang.serve("m").args("--config", "tp8.yaml").plan();

        assertThat(plan.gpus()).isEmpty();
        assertThat(plan.findings()).singleElement().asString().contains("sizes in tp8.yaml are not read");
    }

    @ParameterizedTest
    @CsvSource({"0.5.9, 200, true", "0.5.16, 201, true", "0.5.16, 202, false", "1.0.1, 200, false"})
    void olderReleasesKeepTwoTokensOfTheContext(String version, int context, boolean refused) {
        RequestLimit limit = Specs.of(on(version, Sglang.serve("m").contextLength(context)))
                .requestLimit()
                .orElse(null);

        assertThat(limit != null
                        && ContextFit.problem(Specs.of(Workload.of(Dataset.random(100, 100))), limit)
                                .isPresent())
                .isEqualTo(refused);
    }
}

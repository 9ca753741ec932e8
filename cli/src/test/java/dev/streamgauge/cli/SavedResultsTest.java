package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code bench serve} saves and prints. */
class SavedResultsTest {
    @TempDir
    Path folder;

    private List<Summary> read(String text) throws IOException {
        return read(Files.writeString(folder.resolve("some file"), text));
    }

    private static List<Summary> read(Path file) throws IOException {
        return Report.load(file).results().points().stream()
                .map(point -> point.forks().get(0).get(0))
                .toList();
    }

    @Test
    void whatWeSaveInVllmsFormatOrPrintReadsBackEqual() throws IOException {
        Call call = Call.of(
                "bench serve --simulate --num-prompts 12 --max-concurrency 4 --random-input-len 32 --random-output-len 8"
                        + " --percentile-metrics ttft,tpot,itl,e2el --save-result --result-filename v.json --header x-key=planted --result-dir",
                folder,
                "--out",
                folder.resolve("ours"));
        Summary ours = read(folder.resolve("ours")).get(0);
        Summary theirs = read(folder.resolve("v.json")).get(0);
        Summary printed = read(call.out()).get(0);

        assertThat(ours).isInstanceOf(RunResult.class);
        assertThat(read(folder)).singleElement().isInstanceOf(RunResult.class);
        // On a busy machine most events share a read, and in vLLM's format a median gap of 0 means that there is none.
        List<Metric> kept = ours.scores().metrics().stream()
                // That format has no fields for the figures that come from the server's metrics page.
                .filter(metric -> !metric.name().startsWith("server."))
                .filter(metric -> !metric.equals(Latency.ITL.median())
                        || ours.scores().get(metric).orElseThrow() > 0)
                .toList();
        assertThat(theirs.scores().metrics()).containsExactlyInAnyOrderElementsOf(kept);
        for (Metric metric : kept) {
            assertThat(theirs.scores().get(metric).orElseThrow())
                    .as("%s", metric)
                    .isCloseTo(ours.scores().get(metric).orElseThrow(), within(1e-9));
        }
        assertThat(theirs.findings()).containsExactlyInAnyOrderElementsOf(ours.findings());
        assertThat(printed.findings()).containsExactlyInAnyOrderElementsOf(ours.findings());
        assertThat(ours.metadata().get("command"))
                .startsWith("streamgauge bench serve --simulate --num-prompts 12")
                .doesNotContain("planted");
    }
}

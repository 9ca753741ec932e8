package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.Pinned;
import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands plan and store. A point's id follows from its dry run's script, so only a mended command may change it. */
class PinnedCommandsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"engines.yaml", "note.sh", "jobs.yaml"})
    void aRecipePlansTheSameCommands(String name) throws IOException {
        Path recipe = Pinned.version1("recipes/" + name);

        Pinned.assertUnchanged(
                name + ".txt",
                portable(
                        Call.of("run --dry-run", recipe),
                        Call.of("run --dry-run --json --devices 2,3 --env A=b --server-arg=--seed=1", recipe)));
    }

    @Test
    void theOfflineBenchmarkPlansTheSameCommand() throws IOException {
        Pinned.assertUnchanged(
                "throughput.txt",
                portable(
                        Call.of(
                                "bench throughput --dry-run --model org/m --platform none --input-len 8 --enforce-eager"),
                        Call.of(
                                "bench throughput --dry-run --model org/m --platform rocm --devices 1 --env A=b --image org/i:1")));
    }

    /** Leaves out what depends on the machine. */
    private static String portable(Call... calls) {
        assertThat(calls).allMatch(call -> call.status() == 0);
        return Arrays.stream(calls)
                .map(Call::out)
                .collect(Collectors.joining())
                .replaceAll("-v \\S+:/root/.cache/huggingface\\S* |(?s)\"-v\", \"[^\"]+/huggingface[^\"]*\", ", "")
                .replaceAll(
                        "-e (HF_\\w+|(?i:https_proxy|no_proxy)) |\"-e\", \"(HF_\\w+|(?i:https_proxy|no_proxy))\", ", "")
                .replace(Folders.cache(System.getenv()).toString(), "CACHE");
    }

    @Test
    void aJobKeepsItsFolder() throws IOException {
        Call.of("run --only baseline --forks 1 --out", folder, Pinned.version1("recipes/jobs.yaml"));

        Pinned.assertUnchanged("job-ids.json", Files.readString(folder.resolve("sweep.json")));
    }

    @Test
    void storedShardsMergeToTheSameResult() throws IOException {
        Path load = Pinned.copyOfVersion1("load", folder);

        Call merge = Call.of("merge", load);

        Pinned.assertUnchanged("merged.txt", merge.out() + Files.readString(load.resolve("result.json")));
    }

    @Test
    void storedRunsThatDifferOnlyInADroppedSettingAreStillNotCompared() throws IOException {
        Point with = Point.of(Summary.load(Pinned.version1("dropped/with.json")));
        Point without = Point.of(Summary.load(Pinned.version1("dropped/without.json")));

        assertThatThrownBy(() -> Comparison.of(with, without, Metric.OUTPUT_THROUGHPUT))
                .hasMessageContainingAll("ran the same command", "VLLM_ROCM_USE_AITER_PAGED_ATTN=1");
        assertThat(Comparison.of(with, with, Metric.OUTPUT_THROUGHPUT).change()).isZero();
    }
}

package dev.streamgauge.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.trace.TraceSpec;
import dev.streamgauge.toolkit.describe.internal.TrafficDescriber;
import dev.streamgauge.toolkit.document.internal.Format;
import dev.streamgauge.toolkit.kernel.KernelTable;
import dev.streamgauge.toolkit.recipe.Recipe;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Jazzer's target for the readers of notes, recipes, tables and traces; .ci/real fuzz runs it. Each may refuse, but only in
 * words.
 */
public final class TextFuzzer {
    private static final Path FILE = scratchFile();

    private TextFuzzer() {}

    private static Path scratchFile() {
        try {
            Path file = Files.createTempFile("fuzzed", ".txt");
            file.toFile().deleteOnExit();
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The first byte chooses the reader. */
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        if (input.length == 0) {
            return;
        }
        Files.write(FILE, Arrays.copyOfRange(input, 1, input.length));
        readOrRefuse(() -> switch (Math.floorMod(input[0], 4)) {
            case 0 -> Report.load(FILE).render("markdown");
            case 1 -> KernelTable.load(FILE).toString();
            case 3 -> Format.JSON.write(TrafficDescriber.describe(TraceSpec.of(FILE), null));
            default -> Recipe.load(FILE).dryRun();
        });
    }

    private static void readOrRefuse(Callable<String> reader) {
        try {
            assertThat(reader.call()).isNotEmpty();
        } catch (IOException | IllegalArgumentException | WorkloadException e) {
            assertThat(e).isNotInstanceOf(NumberFormatException.class).hasMessageContaining(FILE.toString());
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static List<String> seeds() {
        return List.of(
                "TIMESTAMP;ContextTokens;GeneratedTokens\n16/11/2023 6:15:46,68 PM;1.024;4\n2023-11-16T18:15:40+01:00;3;5\n",
                "{\"timestamp\":5,\"input_length\":20,\"output_length\":1,\"hash_ids\":[1,2]}\n",
                "{\"requests\":[{\"t\":0,\"in\":9,\"out\":1,\"api_time\":1},{\"t\":3,\"duration_ms\":9,\"requests\":[{\"t\":0,\"in\":1,\"out\":1}]}]}",
                "{\"messages\":[{\"role\":\"user\",\"content\":\"a\"},{\"role\":\"assistant\",\"content\":\"b\"}],\"max_tokens\":3}",
                ResultFixtures.table("40.00") + "warning [failures] some\n    more\n",
                ResultFixtures.row("red", "inf", 10, 9, 2) + ResultFixtures.frontierPoint(8, 4, 0.004, 55),
                "one\n----  ----\n  Name  CPU total  Self CUDA  Self CUDA %  CUDA time avg  # of Calls\n  k  0.000us  2.000ms  40.00%  1.000ms  2\n",
                "\"Name\",\"Calls\",\"TotalDurationNs\",\"Percentage\"\n\"k<a, b>\",4,1000,1.0e+02\n",
                "Kernel_Name,Agent_Id,Start_Timestamp,End_Timestamp\nk,Agent 1,10,20\n",
                "{\"traceEvents\":[{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"dur\":1.5,\"args\":{\"device\":0}}]}",
                "export A='b c' # d\nM=m\nB=\"${M}\\\"\" \\\n vllm serve $M --port 9 &\nsleep 1\nvllm bench serve --port 9 --num-prompts 2\n",
                "matrix: {n: &n [1, 2]}\nservers: {a: {engine: vllm, model: m, args: \"-tp ${n * 2}\"}}\nworkloads: {w: {num-prompts: 1}}\n");
    }

    /** Writes the inputs to start from into a folder. */
    public static void main(String[] args) throws IOException {
        for (String seed : seeds()) {
            for (int reader = 0; reader < 4; reader++) {
                Files.writeString(Path.of(args[0], reader + Digests.of(seed)), reader + seed);
            }
        }
    }
}

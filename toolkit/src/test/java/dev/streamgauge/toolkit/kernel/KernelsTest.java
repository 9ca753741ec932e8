package dev.streamgauge.toolkit.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.ResultFixtures;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelsTest {
    private static final String RULE = "-".repeat(20) + "  ------------".repeat(5) + "\n";
    private static final String HEADER =
            RULE + "    Name     CPU total     Self CUDA   Self CUDA %    CUDA total    # of Calls\n" + RULE;

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private static String launch(String category, String name, double micros, int device) {
        return Json.toText(Json.object()
                .with("ph", "X")
                .with("args", Map.of("device", device, "grid", List.of(1, 2)))
                .with("cat", category)
                .with("name", name)
                .with("dur", micros));
    }

    private static String trace(String... events) {
        return "{\"deviceProperties\": [{\"id\": 0}], \"traceEvents\": [" + String.join(",\n", events) + "]}";
    }

    private static String mixedTrace() {
        return trace(
                launch("kernel", "gemm", 1.5, 0),
                launch("kernel", "gemm", 4.501, 0),
                launch("kernel", "norm", 2, 0),
                launch("gpu_user_annotation", "step", 99, 0),
                launch("gpu_memcpy", "copy", 99, 0),
                "{\"ph\": \"M\", \"name\": \"process_name\"}");
    }

    @Test
    void onlyKernelsCount() throws IOException {
        KernelTable table = KernelTable.load(file("t.json", mixedTrace())).get(0);

        assertThat(table.kernels())
                .extracting(
                        KernelTable.Kernel::name,
                        KernelTable.Kernel::calls,
                        kernel -> kernel.mean().toNanos())
                .containsExactly(tuple("gemm", 2L, 3000L), tuple("norm", 1L, 2000L));
        assertThat(table.total()).isEqualTo(Duration.ofNanos(8001));
        assertThat(table.kernels().get(0).share()).isCloseTo(0.75, within(0.001));
    }

    @Test
    void aGzipTraceReadsTheSame() throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("t.gz")))) {
            out.write(mixedTrace().getBytes(UTF_8));
        }

        assertThat(KernelTable.load(folder.resolve("t.gz")).get(0).kernels())
                .isEqualTo(KernelTable.load(file("t.json", mixedTrace())).get(0).kernels());
    }

    @Test
    void aTraceThatIsCutShortIsRefusedByLine() throws IOException {
        assertThatIOException()
                .isThrownBy(() -> KernelTable.load(file("cut.json", mixedTrace().substring(0, 200))))
                .withMessageContainingAll("cut.json: line 2", "cut short");
    }

    @Test
    void ranksAndDevicesAreNeverSummed() throws IOException {
        Path a = Files.createDirectory(folder.resolve("a"));
        file("a/rank10.pt.trace.json", trace(launch("kernel", "gemm", 30, 0)));
        file("a/rank2.pt.trace.json", trace(launch("kernel", "gemm", 10, 0), launch("kernel", "gemm", 20, 1)));
        file("a/host.async_llm.pt.trace.json", trace(launch("cpu_op", "tokenize", 10, 0)));

        assertThat(KernelTable.load(a))
                .extracting(KernelTable::name, table -> table.total().toNanos())
                .containsExactly(
                        tuple("rank2.pt.trace.json, device 0", 10_000L),
                        tuple("rank2.pt.trace.json, device 1", 20_000L),
                        tuple("rank10.pt.trace.json", 30_000L));
    }

    @Test
    void aTraceWithNoKernelsIsWarnedOf() throws IOException {
        KernelTable table = KernelTable.load(
                        file("host.async_llm.pt.trace.json", trace(launch("cpu_op", "tokenize", 10, 0))))
                .get(0);

        assertThat(table.kernels()).isEmpty();
        assertThat(table.findings())
                .extracting(Finding::kind, Finding::isWarning)
                .containsExactly(tuple(Finding.Kind.PROFILED, true));
    }

    @Test
    void pastedTablesLeaveOutOperatorsAndAreGroupedSideBySide() throws IOException {
        Path notes = file(
                "notes",
                "with one kernel:\n" + HEADER
                        + "    aten::mm       5.000ms        2.000s        40.00%        2.000s            10\n"
                        + "    fused gemm       0.000us        2.000s        40.00%        2.000s            10\n"
                        + "    Memcpy DtoH (Device -> Pinned)       0.000us       1.000ms         0.02%       1.000ms             1\n"
                        + RULE + "Self CUDA time total: 5.000s\n\nwithout\n" + HEADER
                        + "    lib_a...       0.000us        1.500s        25.00%        1.500s             6\n"
                        + "    lib_a...       0.000us     750.250ms        12.50%     750.250ms             6\n");

        assertThat(KernelTable.load(notes))
                .extracting(KernelTable::name, KernelTable::calls)
                .containsExactly(tuple("with one kernel", 10L), tuple("without", 12L));
        List<KernelTable> sides = KernelTable.load(notes).stream()
                .map(table -> table.group("GEMM", "gemm|lib_"))
                .toList();
        assertThat(sides.get(1).differenceFrom(sides.get(0)))
                .contains(
                        "The total changes by +12.5%",
                        "GEMM: 2.000 s against 2.250 s (+12.5%), in 10 against 12 calls",
                        "rows cover 40.0%",
                        "their rows are joined");
    }

    @Test
    void rocprofStatsAndTracesAreReadByTheirHeaders() throws IOException {
        KernelTable stats = KernelTable.load(
                        file(
                                "s.csv",
                                "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\"\n\"k<a, b>(int)\",4,1000,2.5e+02,1.0e+02\nTotal,4,1000,,100\n"))
                .get(0);
        String header = "Kind;End_Timestamp;Kernel_Name;Agent_Id;Start_Timestamp\r\n";
        List<KernelTable> agents = KernelTable.load(
                file(
                        "t.csv",
                        header
                                + "K;1700000000000000900;a;Agent 2;1700000000000000100\r\nK;50;a;Agent 3;20\r\nK;19;a;Agent 2;10\r\n\r\n"));

        assertThat(stats.kernel("k<a, b>(int)").orElseThrow().mean()).isEqualTo(Duration.ofNanos(250));
        assertThat(stats.calls()).isEqualTo(4);
        assertThat(agents).extracting(table -> table.total().toNanos()).containsExactly(809L, 30L);
        assertThatIOException()
                .isThrownBy(() -> KernelTable.load(file("rounded.csv", header + "K;1.7E+15;a;1;1.7E+15\n")))
                .withMessageContainingAll("line 2: End_Timestamp is \"1.7E+15\"");
        assertThatIOException()
                .isThrownBy(() -> KernelTable.load(file("cut.csv", header + "K;9;a")))
                .withMessageContainingAll("cut.csv: line 2: the row is cut short");
        assertThatIOException()
                .isThrownBy(() -> KernelTable.load(file("other.txt", "hello")))
                .withMessageContaining("other.txt");
    }

    @Test
    void realProfilesGiveTheirKnownTotals() throws IOException {
        assertThat(KernelTable.load(ResultFixtures.real("samples/rocprofv3-kernel-trace-llm-decode.csv")))
                .extracting(table -> table.kernels().size(), KernelTable::calls, KernelTable::total)
                .containsExactly(tuple(17, 144L, Duration.ofNanos(1_857_381)));
        assertThat(KernelTable.load(ResultFixtures.real("samples/torch-vllm-decode-rocm.pt.trace.json.gz")))
                .extracting(table -> table.kernels().size(), KernelTable::calls, KernelTable::total)
                .containsExactly(tuple(24, 425L, Duration.ofNanos(10_674_517)));
        assertThat(KernelTable.load(ResultFixtures.real("recipes/aiter-notes.txt")))
                .extracting(table -> Math.round(table.group("GEMM", "gemm|Cijk")
                                .kernel("GEMM")
                                .orElseThrow()
                                .total()
                                .toNanos()
                        / 1e6))
                .containsExactly(2492L, 2991L);
    }
}

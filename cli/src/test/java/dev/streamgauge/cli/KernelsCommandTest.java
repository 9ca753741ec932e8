package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelsCommandTest {
    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    /** A torch trace with one launch of these many microseconds on each device. */
    private Path trace(String name, int... micros) throws IOException {
        List<String> events = new ArrayList<>();
        for (int device = 0; device < micros.length; device++) {
            events.add(
                    "{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"gemm\", \"dur\": %d, \"args\": {\"device\": %d}}"
                            .formatted(micros[device], device));
        }
        return file(name, "{\"traceEvents\": [" + String.join(",", events) + "]}");
    }

    @Test
    void oneProfileIsShownWithItsTotals() throws IOException {
        assertThat(Call.of("kernels", trace("a.json", 1500)).out())
                .contains("1 kernel, 1 call, 1,500.000 us (1,500,000 ns)");
    }

    @Test
    void aProfileWithNoKernelsSaysSo() throws IOException {
        assertThat(Call.of("kernels", trace("a.json")).out()).contains("It has no GPU kernels");
    }

    @Test
    void sidesWithOtherNumbersOfRanksNeedOneChosen() throws IOException {
        Path a = trace("a.json", 10, 20);
        Path b = trace("b.json", 15);

        assertThat(Call.of("kernels", a, b).err()).contains("never summed", "--rank");
        assertThat(Call.of("kernels --rank 0", a, b).out()).contains("10.000 us against 15.000 us (+50.0%)");
    }

    @Test
    void twoPastedTablesAreComparedByTheGroupsThatMatch() throws IOException {
        String rule = "-".repeat(20) + "  ------------".repeat(5) + "\n";
        String header =
                rule + "    Name     CPU total     Self CUDA   Self CUDA %    CUDA total    # of Calls\n" + rule;
        Path notes = file(
                "notes",
                "with\n" + header
                        + "    fused gemm       0.000us        2.000s        40.00%        2.000s            10\n"
                        + rule
                        + "\nwithout\n" + header
                        + "    lib_a       0.000us        2.250s        25.00%        2.250s            12\n");

        assertThat(Call.of("kernels --group GEMM=gemm|lib_ --group none=zzz|GEMM", notes)
                        .out())
                .contains(
                        "GEMM: 2.000 s against 2.250 s (+12.5%), in 10 against 12 calls",
                        "The group none matches no kernel");
    }

    @Test
    void aFileThatIsNoProfileIsABadCall() throws IOException {
        Call call = Call.of("kernels", file("other.txt", "hello"));

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.err()).contains("other.txt");
    }
}

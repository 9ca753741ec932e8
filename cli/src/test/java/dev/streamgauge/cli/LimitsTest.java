package dev.streamgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.server.StandIn;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Small compressed files that would swell past any heap, read by a JVM with a small one. */
class LimitsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "bench serve --simulate --dataset-name custom --dataset-path | {\"prompt\": \" | x | exceeds the maximum allowed",
                "bench serve --simulate --dataset-name custom --dataset-path | {\"prompt\": \"a\", \"more\": [ | {}, | 64 MiB",
                "bench serve --simulate --dataset-name custom --dataset-path | {\"prompt\": | [ | exceeds the maximum allowed (1000)",
                "report | {\"completed\": 1, \"server_info\": [ | 1000, | 64 MiB",
                "report | notes | x | this is not a result",
                "kernels | Name,Calls,TotalDurationNs\\n\" | x | maximum buffer size",
                "run | a: | ` x` | which is the limit"
            })
    void whatIsTooLargeIsRefusedInWords(String command, String start, String repeated, String message)
            throws Exception {
        Path file = folder.resolve("input.gz");
        // Gzip members may follow one another, so one block is compressed once and written many times.
        byte[] block = gzip(repeated.repeat((1 << 20) / repeated.length()));
        try (OutputStream out = Files.newOutputStream(file)) {
            out.write(gzip(start.replace("\\n", "\n")));
            for (int mebibytes = 0; mebibytes < 150; mebibytes++) {
                out.write(block);
            }
        }
        List<String> words = new ArrayList<>(StandIn.javaCommand(Main.class));
        words.add(1, "-Xmx128m");
        words.addAll(List.of(command.split(" ")));
        words.add(file.toString());
        Process child = new ProcessBuilder(words).redirectErrorStream(true).start();
        String output = new String(child.getInputStream().readAllBytes(), UTF_8);

        assertThat(output).contains("input.gz", message).doesNotContain("memory", "Exception", "Constraints");
        assertThat(child.waitFor()).isEqualTo(2);
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}

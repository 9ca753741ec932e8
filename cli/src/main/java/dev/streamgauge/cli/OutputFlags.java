package dev.streamgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Format;
import dev.streamgauge.toolkit.document.internal.RequestExport;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Holds {@code --format} and {@code --output}, and writes a command's report as those flags ask. */
final class OutputFlags {
    @Option(
            names = "--format",
            paramLabel = "NAME",
            description =
                    "text, markdown, csv, json or html; for CI, summary, junit, jmh, bencher, github-bigger or github-smaller. Default: by the file's ending, or text.")
    @Nullable
    String format;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write there, in place of standard output.")
    @Nullable
    Path file;

    void write(Document document, List<Path> inputs, Terminal terminal) throws IOException {
        Format chosen = format != null
                ? Format.named("--format", format)
                : Optional.ofNullable(file).flatMap(Format::of).orElse(Format.TEXT);
        byte[] text = chosen.write(document).getBytes(UTF_8);
        write(out -> out.write(text), inputs, terminal);
    }

    void writeRequests(List<Point> points, List<Path> inputs, Terminal terminal) throws IOException {
        RequestExport chosen = format != null
                ? RequestExport.named("with --requests, --format", format)
                : Optional.ofNullable(file)
                        .map(path -> RequestExport.of("--output", path))
                        .orElse(RequestExport.CSV);
        write(out -> chosen.write(points, out), inputs, terminal);
    }

    private void write(IOConsumer<OutputStream> contents, List<Path> inputs, Terminal terminal) throws IOException {
        if (file == null) {
            contents.accept(terminal.out());
            terminal.out().flush();
            return;
        }
        if (file.endsWith(SweepIndex.NAME)) {
            throw SettingValues.bad("--output", file, "a sweep's own index has that name; choose another");
        }
        for (Path input : inputs) {
            if (Files.exists(file) && Files.isSameFile(file, input)) {
                throw SettingValues.bad("--output", file, "that is also an input; choose another name");
            }
        }
        try {
            AtomicFile.write(file, contents);
        } catch (IOException e) {
            throw new IOException("Cannot write " + file + ": " + Text.reason(e) + "; choose another --output", e);
        }
        terminal.tell("Saved " + file);
    }
}

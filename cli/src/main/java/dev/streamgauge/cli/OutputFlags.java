package dev.streamgauge.cli;

import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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
        String text = chosen.write(document);
        if (file == null) {
            terminal.print(text);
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
            AtomicFile.writeText(file, text);
        } catch (IOException e) {
            throw new IOException("Cannot write " + file + ": " + Text.reason(e) + "; choose another --output", e);
        }
        terminal.tell("Saved " + file);
    }
}

package dev.streamgauge.toolkit.kernel;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.imported.internal.JsonResults;
import dev.streamgauge.toolkit.internal.Lines;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the profiles in a file or a folder, by their content. */
final class KernelFiles {
    private static final int PEEK = 4096;

    private KernelFiles() {}

    static List<KernelTable> read(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return readFile(path, String.valueOf(path.getFileName()));
        }
        List<Path> files;
        try (Stream<Path> all = Files.walk(path)) {
            files = all.filter(file -> Files.isRegularFile(file) && !("/" + path.relativize(file)).contains("/."))
                    .sorted(Comparator.comparing(file -> Pattern.compile("\\d+")
                            .matcher(file.toString())
                            .replaceAll(number ->
                                    "0".repeat(Math.max(0, 12 - number.group().length())) + "$0")))
                    .toList();
        } catch (UncheckedIOException e) {
            throw new IOException("Cannot read " + path + ": " + Text.reason(requireNonNull(e.getCause())), e);
        }
        List<KernelTable> tables = new ArrayList<>();
        for (Path file : files) {
            if (isBest(file, files)) {
                tables.addAll(readFile(file, path.relativize(file).toString()));
            }
        }
        // A front end and other helpers have profiles too, with no kernel in them.
        List<KernelTable> busy =
                tables.stream().filter(table -> !table.kernels().isEmpty()).toList();
        return busy.isEmpty() ? tables : busy;
    }

    /** A profiler writes a summary beside each trace, and only the trace tells devices apart. */
    private static boolean isBest(Path file, List<Path> all) {
        String name = file.getFileName().toString();
        if (name.contains("profiler_out")) {
            return all.stream()
                    .noneMatch(other -> other.resolveSibling(name).equals(file)
                            && other.toString().contains(".trace.json"));
        }
        return name.contains(".trace.json")
                || name.matches(".*kernel.trace.*")
                || (name.matches(".*kernel.stats.*")
                        && !all.contains(file.resolveSibling(name.replace("stats", "trace"))));
    }

    private static List<KernelTable> readFile(Path file, String name) throws IOException {
        try (BufferedReader text = InputFiles.reader(file)) {
            if (JsonResults.looksLikeJson(text)) {
                return TorchTrace.read(text, name);
            }
            char[] start = new char[PEEK];
            text.mark(PEEK);
            String head = new String(start, 0, Math.max(0, text.read(start)));
            text.reset();
            return RocprofCsv.isOne(head) ? RocprofCsv.read(text, head, name) : TorchText.read(new Lines(text), name);
        } catch (IOException e) {
            throw new IOException(
                    "Cannot read " + file + ": " + Json.problem(e)
                            + (e instanceof EOFException
                                            || Text.reason(e)
                                                    .matches("(?is).*(end-of-input|truncated|unexpected end).*")
                                    ? ". The file is cut short; give the profiler more time to write it"
                                    : ""),
                    e);
        }
    }
}

package dev.streamgauge.toolkit.kernel.internal;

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

/**
 * Finds the profiler outputs in a file or a folder and reads them into kernel tables, for {@code KernelTable.load}. It
 * chooses the reader for each file by the file's content, and prefers a trace to the summary beside it.
 */
public final class KernelFiles {

    private KernelFiles() {}

    public static List<KernelData> load(Path path) throws IOException {
        List<KernelData> tables = read(path);
        if (tables.isEmpty()) {
            throw new IOException(
                    path + (Files.isDirectory(path) ? "" : ", line 1")
                            + ": no profile was found; expected a torch trace, the torch profiler's table, or rocprofv3's kernel_stats.csv or kernel_trace.csv");
        }
        return tables;
    }

    private static List<KernelData> read(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return readFile(path, String.valueOf(path.getFileName()));
        }
        List<Path> files;
        try (Stream<Path> all = Files.walk(path)) {
            files = all.filter(file -> Files.isRegularFile(file) && !("/" + path.relativize(file)).contains("/."))
                    .sorted(Comparator.comparing(KernelFiles::withPaddedNumbers))
                    .toList();
        } catch (UncheckedIOException e) {
            throw new IOException("Cannot read " + path + ": " + Text.reason(requireNonNull(e.getCause())), e);
        }
        List<KernelData> tables = new ArrayList<>();
        for (Path file : files) {
            if (shouldRead(file, files)) {
                tables.addAll(readFile(file, path.relativize(file).toString()));
            }
        }
        // The API server and other auxiliary processes write profiles too, with no kernel in them.
        List<KernelData> withKernels =
                tables.stream().filter(table -> !table.kernels().isEmpty()).toList();
        return withKernels.isEmpty() ? tables : withKernels;
    }

    /** Puts rank 2 before rank 10. */
    private static String withPaddedNumbers(Path file) {
        return Pattern.compile("\\d{1,12}")
                .matcher(file.toString())
                .replaceAll(number -> "%12s".formatted(number.group()).replace(' ', '0'));
    }

    /**
     * Returns whether a file in a folder should be read. A profiler writes a summary beside each trace, and the trace
     * is preferred because only the trace tells devices apart.
     */
    private static boolean shouldRead(Path file, List<Path> all) {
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

    private static List<KernelData> readFile(Path file, String name) throws IOException {
        try (BufferedReader text = InputFiles.reader(file)) {
            String head = JsonResults.peek(text);
            if (JsonResults.looksLikeJson(head)) {
                return TorchTrace.read(text, name);
            }

            return RocprofCsv.recognizes(head)
                    ? RocprofCsv.read(text, head, name)
                    : TorchText.read(new Lines(text), name);
        } catch (IOException e) {
            boolean isCut = e instanceof EOFException
                    || Text.reason(e).matches("(?is).*(end-of-input|truncated|unexpected end).*");
            String advice = isCut ? ". The file is cut short; give the profiler more time to write it" : "";
            throw new IOException("Cannot read " + file + ": " + Json.problem(e) + advice, e);
        }
    }
}

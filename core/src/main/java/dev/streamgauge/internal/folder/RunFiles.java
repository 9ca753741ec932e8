package dev.streamgauge.internal.folder;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.streamgauge.internal.FallbackSave;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.internal.store.PrecomputedFields;
import dev.streamgauge.result.Summary;
import java.io.CharConversionException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Saves and loads the result files in a point's folder. No run is ever deleted, and a damaged file does not affect the others. */
public final class RunFiles {
    private static final DateTimeFormatter TIMESTAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-", Locale.ROOT).withZone(ZoneOffset.UTC);

    private static final List<String> ENDINGS = List.of("", ".gz", ".zst", ".xz", ".bz2");

    private RunFiles() {}

    /** Returns the path of a run's result file, which the user may have compressed since. The fork and the iteration count from 1. */
    public static Path of(Path pointFolder, int fork, int iteration) {
        String name = "fork-" + fork + "-iteration-" + iteration + ".json";
        return ENDINGS.stream()
                .map(ending -> pointFolder.resolve(name + ending))
                .filter(Files::exists)
                .findFirst()
                .orElse(pointFolder.resolve(name));
    }

    /**
     * Loads a run from its result file, or from its journal if that file is absent. Returns empty if there is neither, or if the file is
     * empty or truncated. Throws if the file is complete but unreadable, as one from a later release may be.
     */
    public static Optional<Summary> load(Path result) throws IOException {
        Path file = Files.exists(result) ? result : Journal.beside(result);
        try {
            return Files.exists(file) ? Optional.of(Summary.load(file)) : Optional.empty();
        } catch (IOException e) {
            if (isWholeJson(file)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** How many of a point's runs have a result file. */
    static long countIn(Path pointFolder, int forks, int iterations) {
        return IntStream.rangeClosed(1, forks)
                .boxed()
                .flatMap(fork ->
                        IntStream.rangeClosed(1, iterations).mapToObj(iteration -> of(pointFolder, fork, iteration)))
                .filter(Files::exists)
                .count();
    }

    /** Returns false for a file that is empty or truncated, such as after a full disk or an interrupted copy. */
    public static boolean isWholeJson(Path file) throws IOException {
        try (JsonParser parser = Json.FACTORY.createParser(InputFiles.open(file))) {
            return parser.nextToken() != null && parser.skipChildren() != null;
        } catch (JsonProcessingException | CharConversionException | EOFException cutShort) {
            return false;
        }
    }

    /** Saves a run, and keeps any file that it replaces under another name. If saving fails, the run goes to the temporary folder. */
    public static void save(Path file, Summary run) throws IOException {
        try {
            if (Files.exists(file)) {
                Files.move(file, file.resolveSibling("failed-" + UUID.randomUUID() + "-" + file.getFileName()));
            }
            run.save(file.resolveSibling(String.valueOf(file.getFileName()).replaceFirst("(?<=\\.json)\\.\\w+$", "")));
            Journal.discard(file);
        } catch (IOException e) {
            throw new IOException(Text.reason(e) + ". " + saveElsewhere(file, run), e);
        }
    }

    private static String saveElsewhere(Path file, Summary run) {
        try {
            return "The run is in " + FallbackSave.inTemporaryFolder(run::save) + ", and belongs at " + file;
        } catch (IOException e) {
            return "The temporary folder cannot take the run either";
        }
    }

    /** Moves the contents of a point's folder into a new subfolder, and returns the subfolder. Returns empty if the folder holds no run. */
    public static Optional<Path> setAside(Path pointFolder) throws IOException {
        String[] names = Objects.requireNonNullElse(
                pointFolder.toFile().list((parent, name) -> !name.startsWith("earlier-")), new String[0]);
        if (Stream.of(names).noneMatch(name -> name.startsWith("fork-"))) {
            return Optional.empty();
        }
        Path earlier = newFolderForEarlierRuns(pointFolder);
        // Move the runs before the record of their environment, so that a kill leaves no run without that record.
        Arrays.sort(names, Comparator.comparing(name -> !name.startsWith("fork-")));
        for (String name : names) {
            Files.move(pointFolder.resolve(name), earlier.resolve(name));
        }
        return Optional.of(earlier);
    }

    static Path newFolderForEarlierRuns(Path parent) throws IOException {
        String name = "earlier-" + TIMESTAMP.format(Instant.now())
                + UUID.randomUUID().toString().substring(0, 8);
        return Files.createDirectory(parent.resolve(name));
    }

    /** Whether each of a point's runs has a file that was written to its end. */
    static boolean areWhole(Path pointFolder, int forks, int iterations) throws IOException {
        for (int fork = 1; fork <= forks; fork++) {
            for (int iteration = 1; iteration <= iterations; iteration++) {
                Path file = of(pointFolder, fork, iteration);
                if (!Files.exists(file) || !(PrecomputedFields.endsAsWritten(file) || isWholeJson(file))) {
                    return false;
                }
            }
        }
        return true;
    }
}

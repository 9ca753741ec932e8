package dev.streamgauge.internal.folder;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.streamgauge.internal.FallbackSave;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.result.Summary;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The files of one point's runs. No run is ever deleted, and a damaged file costs only itself. */
public final class RunFiles {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-", Locale.ROOT).withZone(ZoneOffset.UTC);

    private RunFiles() {}

    /** Both count from 1. */
    public static Path of(Path home, int fork, int iteration) {
        return home.resolve("fork-" + fork + "-iteration-" + iteration + ".json");
    }

    /**
     * The journal stands in for a file that is absent. Empty if there is neither, or it is empty or cut short. One that is
     * whole and cannot be read, as of a later release, throws.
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
    static long countIn(Path home, int forks, int iterations) {
        return IntStream.rangeClosed(1, forks)
                .boxed()
                .flatMap(fork -> IntStream.rangeClosed(1, iterations).mapToObj(iteration -> of(home, fork, iteration)))
                .filter(Files::exists)
                .count();
    }

    /** False for a file that is empty or cut short, as a full disk or a lost copy leaves one. */
    public static boolean isWholeJson(Path file) throws IOException {
        try (JsonParser parser = Json.FACTORY.createParser(file.toFile())) {
            return parser.nextToken() != null && parser.skipChildren() != null;
        } catch (JsonProcessingException | CharConversionException cutShort) {
            return false;
        }
    }

    /** A run that is being replaced is kept under another name. One that cannot be saved goes to the temporary folder. */
    public static void save(Path file, Summary run) throws IOException {
        try {
            if (Files.exists(file)) {
                Files.move(file, file.resolveSibling("failed-" + UUID.randomUUID() + "-" + file.getFileName()));
            }
            run.save(file);
            Journal.discard(file);
        } catch (IOException e) {
            throw new IOException(Text.reason(e) + ". " + rescue(file, run), e);
        }
    }

    private static String rescue(Path file, Summary run) {
        try {
            return "The run is in " + FallbackSave.inTemporaryFolder(run::save) + ", and belongs at " + file;
        } catch (IOException e) {
            return "The temporary folder cannot take the run either";
        }
    }

    /** Moves all that a point's folder holds into a new folder within it, and returns that; empty if it holds no run. */
    public static Optional<Path> setAside(Path home) throws IOException {
        String[] names = Objects.requireNonNullElse(
                home.toFile().list((parent, name) -> !name.startsWith("earlier-")), new String[0]);
        if (Stream.of(names).noneMatch(name -> name.startsWith("fork-"))) {
            return Optional.empty();
        }
        Path earlier = newFolderForEarlierRuns(home);
        // The runs go before the record of what they were made on, so that a kill leaves none without it.
        Arrays.sort(names, Comparator.comparing(name -> !name.startsWith("fork-")));
        for (String name : names) {
            Files.move(home.resolve(name), earlier.resolve(name));
        }
        return Optional.of(earlier);
    }

    static Path newFolderForEarlierRuns(Path parent) throws IOException {
        String name = "earlier-" + STAMP.format(Instant.now())
                + UUID.randomUUID().toString().substring(0, 8);
        return Files.createDirectory(parent.resolve(name));
    }
}

package dev.streamgauge.internal.judge;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.BaselineFile;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.folder.Verdicts.Line;
import dev.streamgauge.internal.store.RunFileWriter;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.Metric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a gate holds results to: a recorded file, or an earlier sweep's folder.
 *
 * @param records whether the results are to become the baseline, in place of being judged
 * @param recordSwitch how the caller asks for that, such as "--record"
 */
public record Baseline(Path path, boolean records, String recordSwitch) {
    private static final String PROPERTY = "streamgauge.record";
    private static final String VARIABLE = "STREAMGAUGE_RECORD";

    /** With the switch that reaches a test's JVM under any build tool. It leaves a folder alone. */
    public static Baseline at(Path path) {
        boolean isAsked = Boolean.getBoolean(PROPERTY)
                || Objects.toString(System.getenv(VARIABLE), "").matches("(?i)1|true|yes");
        return new Baseline(path, isAsked && isFile(path), VARIABLE + "=1");
    }

    private static boolean isFile(Path path) {
        return Files.isRegularFile(path)
                || (!Files.exists(path)
                        && path.toString().toLowerCase(Locale.ROOT).endsWith(".json"));
    }

    public Baseline {
        if (records && (!isFile(path) || (Files.exists(path) && !isOurs(path)))) {
            throw new IllegalArgumentException("The baseline " + path + " is "
                    + (isFile(path) ? "another kind of file, which recording would replace" : "a folder")
                    + "; to record one, name a new file that ends in .json");
        }
    }

    /** A single run that was saved whole has always served as a baseline. A file that a merge has broken is recorded anew. */
    private static boolean isOurs(Path file) {
        String kind = SummaryFile.kindOf(file);
        return kind != null
                && List.of(BaselineFile.KIND, SummaryFile.KIND, RunFileWriter.KIND)
                        .contains(kind);
    }

    /**
     * Reads it before anything starts, so that a wrong one costs no server start. It must have clean runs of every point in
     * {@code needed}. Points that are not {@code wanted} are left out, and so are not missed. Empty if it is being recorded.
     */
    public Optional<Results> load(@Nullable Path out, List<String> needed, Predicate<String> wanted) {
        if (records) {
            return Optional.empty();
        } else if (isFile(path) && !Files.exists(path)) {
            throw new IllegalArgumentException(missing());
        }
        Results baseline;
        try {
            baseline = Results.load(path);
            if (out != null && Files.exists(out) && Files.isSameFile(out, path)) {
                throw new IOException("it is also the output folder, so its runs would be compared with themselves");
            }
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "The baseline " + path + " cannot be used: " + Text.reason(e) + ". "
                            + (isFile(path)
                                    ? "Record it again with " + recordSwitch
                                    : "Name the output folder of an earlier run, or a .json file to record one in"),
                    e);
        }
        List<String> lacking = needed.stream()
                .filter(name -> baseline.find(name).filter(Point::isClean).isEmpty())
                .toList();
        if (!lacking.isEmpty()) {
            throw new IllegalArgumentException("The baseline " + path + " has no clean runs of "
                    + Text.oneLine(lacking.toString(), 400) + "; "
                    + (isFile(path) ? "record them with " + recordSwitch : "measure them there") + ", or exclude them");
        }
        return Optional.of(Results.of(baseline.points().stream()
                .filter(point -> wanted.test(point.name()))
                .toList()));
    }

    public String missing() {
        return "There is no baseline at " + path.toAbsolutePath() + ". To record it, run this again with "
                + recordSwitch + ", and commit that file";
    }

    /** What to do about a failed gate; nothing if it passed. */
    public List<Line> advice(Verdicts verdicts, @Nullable Path out) {
        List<String> notes = new ArrayList<>(
                out == null ? List.of() : List.of("The runs are saved in " + out.toAbsolutePath() + "."));
        notes.addAll(
                isFile(path) && !records
                        ? List.of("If the change is meant, accept it: run this again with " + recordSwitch
                                + ", and commit " + path + ".")
                        : List.of());
        return verdicts.passed() ? List.of() : notes.stream().map(Line::note).toList();
    }

    /** Writes nothing unless every point is clean. Points of the file that are not {@code wanted} stay in it. */
    public Verdicts record(Results current, Collection<Metric> gated, Predicate<String> wanted) {
        List<Point> measured =
                current.points().stream().filter(point -> !point.isSkipped()).toList();
        List<Line> faults = measured.stream()
                .filter(point -> !point.isClean())
                .map(point -> Line.failure(
                        point.name(),
                        point.name() + " cannot be a baseline, so nothing was recorded: "
                                + point.failure().map(Text::firstLine).orElse("it lost requests")))
                .toList();
        if (!faults.isEmpty() || measured.isEmpty()) {
            return new Verdicts(
                    faults.isEmpty() ? List.of(Line.failure("", "nothing ran, so nothing was recorded")) : faults);
        }
        Results earlier = earlier();
        Map<String, Point> all = new LinkedHashMap<>();
        earlier.points().stream()
                .filter(point ->
                        !wanted.test(point.name()) || current.find(point.name()).isPresent())
                .forEach(point -> all.put(point.name(), point));
        measured.forEach(point -> all.put(point.name(), point));
        try {
            BaselineFile.write(path, List.copyOf(all.values()), gated);
        } catch (IOException e) {
            return new Verdicts(List.of(Line.failure("", "cannot write the baseline " + path + ": " + Text.reason(e))));
        }
        return new Verdicts(measured.stream()
                .map(point -> Line.of(
                        true,
                        point.name(),
                        "record",
                        point.name() + " is recorded in " + path
                                + Text.join(
                                        "",
                                        gated.stream()
                                                .filter(metric ->
                                                        point.estimate(metric).isPresent())
                                                .toList(),
                                        metric -> "; " + metric + " "
                                                + earlier.find(point.name())
                                                        .flatMap(before -> before.estimate(metric))
                                                        .map(before -> "was " + before + ", and ")
                                                        .orElse("")
                                                + "is " + point.estimate(metric).orElseThrow())))
                .toList());
    }

    private Results earlier() {
        try {
            return Results.of(BaselineFile.recognizes(path) ? BaselineFile.read(path) : List.of());
        } catch (IOException damaged) {
            return Results.of(List.of());
        }
    }
}

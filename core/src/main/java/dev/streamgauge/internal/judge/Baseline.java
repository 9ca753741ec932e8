package dev.streamgauge.internal.judge;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Mean;
import dev.streamgauge.internal.compare.PointData;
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
import java.util.OptionalDouble;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Loads, checks and records the baseline of a gate, which is a recorded file or an earlier sweep's folder. It refuses
 * to record a point that would make later verdicts wrong, and advises the user on what to do when a gate does not pass.
 *
 * @param records whether the results are to become the baseline, in place of being judged
 * @param recordSwitch how the caller asks for that, such as "--record"
 */
public record Baseline(Path path, boolean records, String recordSwitch) {
    private static final String PROPERTY = "streamgauge.record";
    private static final String VARIABLE = "STREAMGAUGE_RECORD";

    /** Returns a baseline that is recorded if the variable or the system property asks for that. A folder is never recorded. */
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
     * Reads the baseline before anything starts, so that a wrong one costs no server start. It must have one of the points in
     * {@code needed}, and none of those unfinished. Points that are not {@code wanted} are left out. It is empty if it is being recorded.
     */
    public Optional<Results> load(@Nullable Path out, List<String> needed, Predicate<Point> wanted) {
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
        boolean hasNone = needed.stream().noneMatch(name -> baseline.find(name).isPresent());
        List<String> lacking = needed.stream()
                .filter(name ->
                        hasNone || baseline.find(name).flatMap(Point::failure).isPresent())
                .toList();
        if (!lacking.isEmpty()) {
            throw new IllegalArgumentException("The baseline " + path + " has no clean runs of "
                    + Text.oneLine(lacking.toString(), 400) + "; "
                    + (isFile(path) ? "record them with " + recordSwitch : "measure them there") + ", or exclude them");
        }
        return Optional.of(Results.of(
                baseline.points().stream().filter(point -> wanted.test(point)).toList()));
    }

    public String missing() {
        return "There is no baseline at " + path.toAbsolutePath() + ". To record it, run this again with "
                + recordSwitch + ", and commit that file";
    }

    /** Returns notes on what to do about a gate that did not pass, or that found new points. */
    public List<Line> advice(Results results, Verdicts verdicts, @Nullable Path out) {
        List<Line> notes = new ArrayList<>();
        if (!verdicts.passed() && out != null) {
            notes.add(Line.note("The runs are saved in " + out.toAbsolutePath() + "."));
        }
        boolean hasNewPoints =
                verdicts.lines().stream().anyMatch(line -> line.check().equals(GateSpec.NEW_POINT));
        boolean canBeRecorded = results.points().stream()
                .allMatch(point -> point.isSkipped() || point.failure().isEmpty());
        if ((!verdicts.passed() || hasNewPoints) && isFile(path) && !records && canBeRecorded) {
            notes.add(Line.note("If the change is meant, accept it: run this again with " + recordSwitch
                    + ", and commit " + path + "."));
        }
        return notes;
    }

    /** Returns why a point would make the gate's later verdicts wrong. Noise does not, since that only leaves them undecided. */
    private static Optional<String> whyUnfit(Point point, List<Point> all, GateSpec gate) {
        Objectives objectives = gate.objectivesOf(point);
        Optional<String> fault = new Judge(objectives, all)
                .decisionsOn(point).stream()
                        .filter(decision -> decision.status() == Verdicts.Status.FAIL)
                        .map(Decision::text)
                        .findFirst();
        if (fault.isPresent()) {
            return fault;
        }
        for (Metric metric : gate.gatedAt(point, point).keySet()) {
            OptionalDouble figure = PointData.meanOfRuns(point, metric).stream()
                    .mapToDouble(Mean::mean)
                    .findFirst();
            if (figure.isEmpty() || (figure.getAsDouble() == 0 && metric.isHigherBetter())) {
                return Optional.of("it has no " + metric + " to gate");
            }
            if (metric.equals(Metric.FAILURE_RATE)
                    && figure.getAsDouble()
                            > requireNonNull(gate.allowedLosses().get(metric))) {
                return Optional.of(Text.percent(figure.getAsDouble())
                        + " of its requests failed, which is more than the gate allows");
            }
            Optional<String> invalid = Validity.whyNoBaseline(point, metric);
            if (invalid.isPresent() && !objectives.allowsUndecided()) {
                return invalid;
            }
        }
        return Optional.empty();
    }

    /**
     * Writes the points to the file, unless one of them is unfit for the gate. Points of the file that are not {@code wanted} stay in it.
     *
     * @param gated the metrics to keep besides the usual ones
     */
    public Verdicts record(Results current, GateSpec gate, Collection<Metric> gated, Predicate<Point> wanted) {
        List<Point> measured =
                current.points().stream().filter(point -> !point.isSkipped()).toList();
        if (measured.isEmpty()) {
            return new Verdicts(List.of(Line.failure("", "nothing ran, so nothing was recorded")));
        }
        List<Line> faults = new ArrayList<>();
        for (Point point : measured) {
            whyUnfit(point, measured, gate)
                    .ifPresent(why -> faults.add(Line.failure(
                            point.name(), point.name() + " cannot be a baseline, so nothing was recorded: " + why)));
        }
        if (!faults.isEmpty()) {
            return new Verdicts(faults);
        }
        Results earlier = earlier();
        Map<String, Point> all = new LinkedHashMap<>();
        earlier.points().stream()
                .filter(point ->
                        !wanted.test(point) || current.find(point.name()).isPresent())
                .forEach(point -> all.put(point.name(), point));
        measured.forEach(point -> all.put(point.name(), point));
        try {
            BaselineFile.write(path, List.copyOf(all.values()), gated);
        } catch (IOException e) {
            return new Verdicts(List.of(Line.failure("", "cannot write the baseline " + path + ": " + Text.reason(e))));
        }
        return new Verdicts(measured.stream()
                .map(point -> lineOfRecorded(point, earlier, gate))
                .toList());
    }

    private Line lineOfRecorded(Point point, Results earlier, GateSpec gate) {
        StringBuilder text = new StringBuilder(point.name() + " is recorded in " + path);
        for (Metric metric : gate.gatedAt(point, point).keySet()) {
            String was = earlier.find(point.name())
                    .flatMap(before -> before.estimate(metric))
                    .map(before -> "was " + before + ", and ")
                    .orElse("");
            text.append("; " + metric + " " + was + "is " + GateSpec.shown(point, metric));
        }
        return Line.of(true, point.name(), "record", text.toString());
    }

    private Results earlier() {
        try {
            return Results.of(BaselineFile.recognizes(path) ? BaselineFile.read(path) : List.of());
        } catch (IOException damaged) {
            return Results.of(List.of());
        }
    }
}

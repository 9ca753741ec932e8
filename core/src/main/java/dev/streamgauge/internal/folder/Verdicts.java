package dev.streamgauge.internal.folder;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.Metric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Holds the results of checking a sweep against its gates and objectives, and says whether the whole passed, failed or
 * is undecided. It prints them with failures first, and saves and loads them as {@code verdict.json}.
 *
 * @param answer what a search or a tuner found; empty for any other sweep
 * @param objectives the worst that each metric was allowed to be
 * @param winners the points that are the answer of a search or a tuner
 */
public record Verdicts(List<Line> lines, List<String> answer, Map<Metric, Double> objectives, List<Winner> winners)
        implements Gate.Outcome {
    public static final Verdicts NONE = new Verdicts(List.of());

    /** The name of the check that is a search's verdict. */
    public static final String SEARCH_CHECK = "search";

    private static final String NAME = "verdict.json";
    private static final String KIND = "streamgauge-verdict";

    /** The result of one check. Lines are shown in the order of these constants. */
    public enum Status {
        FAIL,
        /** The evidence shows neither a pass nor a fail. That is not a pass. */
        UNDECIDED,
        /** It is undecided, and the user has chosen to let that pass. */
        ALLOWED,
        PASS,
        NOTE
    }

    /**
     * One finding of a gate or an objective.
     *
     * @param point the name of the point that it is about; empty if it is about the whole run
     * @param check what was judged, such as a metric; empty if nothing in particular
     */
    public record Line(Status status, String point, String check, String text) {
        public static Line of(boolean passed, String point, String check, String text) {
            return new Line(passed ? Status.PASS : Status.FAIL, point, check, text);
        }

        public static Line failure(String point, String text) {
            return of(false, point, "", text);
        }

        public Line followedBy(String more) {
            return new Line(status, point, check, text + more);
        }

        public static Line note(String text) {
            return new Line(Status.NOTE, "", "", text);
        }

        @Override
        public String toString() {
            String prefix = switch (status) {
                case FAIL -> "FAIL ";
                case UNDECIDED -> "UNDECIDED ";
                case ALLOWED -> "undecided, but allowed: ";
                case PASS -> "pass ";
                case NOTE -> "";
            };
            return prefix + text.lines().map(line -> Text.oneLine(line, 2000)).collect(Collectors.joining("\n  "));
        }
    }

    /**
     * A point that a search or a tuner chose.
     *
     * @param goal the metric that a tuner optimized, with the point's figure; empty for a search
     */
    public record Winner(String point, Map<Metric, Double> goal) {}

    public Verdicts {
        lines = lines.stream()
                .distinct()
                .sorted(Comparator.comparing(Line::status))
                .toList();
    }

    public Verdicts(List<Line> lines) {
        this(lines, Map.of());
    }

    public Verdicts(List<Line> lines, Map<Metric, Double> objectives) {
        this(lines, List.of(), objectives, List.of());
    }

    public Verdicts plus(List<Line> more) {
        return new Verdicts(Copies.joined(lines, more), answer, objectives, winners);
    }

    public List<Line> having(Status status) {
        return lines.stream().filter(line -> line.status == status).toList();
    }

    /** Returns the lines that failed, followed by those that are undecided. */
    public List<Line> notPassed() {
        return Copies.joined(having(Status.FAIL), having(Status.UNDECIDED));
    }

    @Override
    public boolean passed() {
        return notPassed().isEmpty();
    }

    @Override
    public boolean isUndecided() {
        return having(Status.FAIL).isEmpty() && !passed();
    }

    @Override
    public String toString() {
        return Text.join("\n", lines, Line::toString);
    }

    public List<?> linesAsJson() {
        return lines.stream()
                .map(line -> Json.object()
                        .with("status", line.status.name().toLowerCase(Locale.ROOT))
                        .with("point", line.point)
                        .with("check", line.check)
                        .with("text", line.text))
                .toList();
    }

    /** Saves the verdicts in a sweep's folder, so that a later report can start with them. */
    public void saveIn(Path folder) throws IOException {
        Json.save(
                folder.resolve(NAME),
                Json.document(KIND, 1)
                        .with("answer", answer)
                        .with("objectives", SummaryFile.scoresAsJson(objectives))
                        .with(
                                "winners",
                                winners.stream()
                                        .map(winner -> Json.object()
                                                .with("point", winner.point)
                                                .with("goal", SummaryFile.scoresAsJson(winner.goal)))
                                        .toList())
                        .with("lines", linesAsJson()));
    }

    /** Deletes the saved verdicts, which become stale when the folder's runs change. */
    public static void removeFrom(Path folder) throws IOException {
        Files.deleteIfExists(folder.resolve(NAME));
    }

    /** Whether the folder has a file of verdicts that is empty or cut short. */
    public static boolean isDamagedIn(Path folder) throws IOException {
        return Files.isRegularFile(folder.resolve(NAME)) && !RunFiles.isWholeJson(folder.resolve(NAME));
    }

    /** Loads the saved verdicts. A missing or truncated file gives {@link #NONE}, since the runs beside it can still be shown. */
    public static Verdicts savedIn(Path folder) throws IOException {
        if (!Files.exists(folder.resolve(NAME)) || isDamagedIn(folder)) {
            return NONE;
        }
        JsonFields top = JsonFields.load(folder.resolve(NAME)).ofKind(KIND, 1);
        List<Line> lines = new ArrayList<>();
        for (JsonFields line : top.objects("lines")) {
            Status status = switch (line.text("status")) {
                case "pass" -> Status.PASS;
                case "undecided" -> Status.UNDECIDED;
                case "allowed" -> Status.ALLOWED;
                case "note" -> Status.NOTE;
                default -> Status.FAIL;
            };
            lines.add(new Line(status, line.text("point"), line.text("check"), line.text("text")));
        }
        List<Winner> winners = new ArrayList<>();
        for (JsonFields winner : top.has("winners") ? top.objects("winners") : List.<JsonFields>of()) {
            winners.add(new Winner(winner.text("point"), SummaryFile.scores(winner, "goal")));
        }
        return new Verdicts(
                lines,
                top.list("answer").stream().map(String::valueOf).toList(),
                SummaryFile.scores(top, "objectives"),
                winners);
    }
}

package dev.streamgauge.toolkit.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.imported.internal.ResultFiles;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import dev.streamgauge.toolkit.internal.Flags;
import dev.streamgauge.toolkit.report.internal.Reports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Results from any tool, as text, Markdown, CSV, JSON or one HTML page. Immutable.
 *
 * <pre>{@code
 * Report.load(Path.of("tonight")).against(Report.load(Path.of("baseline"))).save(Path.of("change.html"));
 * }</pre>
 */
public final class Report {
    static {
        Reports.ACCESS.set(new Reports() {
            @Override
            public List<Path> filesOf(Report report) {
                return report.files();
            }

            @Override
            public Report withFinding(Report report, Finding finding) {
                return report.plus(finding);
            }
        });
    }

    private final List<Found> found;
    private final List<Finding> findings;
    private final Options options;
    private final @Nullable Report baseline;

    /** An empty list leaves the choice to the report, and 0 GPUs leaves the count to the results. */
    record Options(List<String> groupBy, List<Metric> metrics, int gpus, boolean split) {}

    private Report(List<Found> found, List<Finding> findings, Options options, @Nullable Report baseline) {
        this.found = found;
        this.findings = findings;
        this.options = options;
        this.baseline = baseline;
    }

    /**
     * Reads files and folders by their content: Streamgauge's own, the result JSON of vLLM, SGLang, TensorRT-LLM,
     * InferenceX and lm_eval, and result tables pasted in any text.
     *
     * @throws IOException naming the file and the line
     */
    public static Report load(Path... files) throws IOException {
        Checks.atLeast("the number of files", files.length, 1);
        ResultFiles read = ResultFiles.read(List.of(files));
        return new Report(read.found(), read.findings(), new Options(List.of(), List.of(), 0, false), null);
    }

    /** Of a sweep's points; there must be at least one. */
    public static Report of(Results results) {
        Checks.atLeast("the number of points", results.points().size(), 1);
        Path nowhere = Path.of("");
        return new Report(
                results.points().stream()
                        .map(point -> new Found(point, nowhere, nowhere, nowhere))
                        .toList(),
                List.of(),
                new Options(List.of(), List.of(), 0, false),
                null);
    }

    /** A point for each run that was read, or for each point of a sweep. Figures that a file lacks are absent. */
    public Results results() {
        return Results.of(found.stream().map(Found::point).toList());
    }

    private List<Path> files() {
        return Stream.concat(found.stream(), baseline == null ? Stream.empty() : baseline.found.stream())
                .map(Found::file)
                .filter(Files::isRegularFile)
                .distinct()
                .toList();
    }

    /**
     * Makes series by these parameters or metadata keys, or by {@code label} or {@code file}. The default is whatever
     * varies besides the load.
     */
    public Report groupBy(String... keys) {
        return with(new Options(List.of(keys), options.metrics(), options.gpus(), options.split()));
    }

    /** What the tables show. The first is a comparison's answer; by default that is output throughput. */
    public Report metrics(Metric... metrics) {
        return with(new Options(options.groupBy(), List.of(metrics), options.gpus(), options.split()));
    }

    /** States the GPU count of runs that do not record one, which the frontier needs. */
    public Report gpus(int count) {
        return with(
                new Options(options.groupBy(), options.metrics(), Checks.atLeast("gpus", count, 1), options.split()));
    }

    private Report plus(Finding finding) {
        return new Report(
                found, Stream.concat(findings.stream(), Stream.of(finding)).toList(), options, baseline);
    }

    /** A comparison, in which this report is B and the baseline is A. */
    public Report against(Report baseline) {
        return new Report(found, findings, options, requireNonNull(baseline, "baseline"));
    }

    /** A comparison of this report's two runs or two series, the first being A. */
    public Report compared() {
        return with(new Options(options.groupBy(), options.metrics(), options.gpus(), true));
    }

    /**
     * Judges a comparison: it fails if a metric that was named, or else the answer's, is worse by more than this share,
     * and wherever any other {@link Gate} would.
     *
     * @throws IllegalStateException if this is not a comparison
     */
    public Gate.Outcome gate(double allowedLoss) {
        if (baseline == null && !options.split()) {
            throw new IllegalStateException("A gate needs two sides; use against(baseline) or compared()");
        }
        return comparison().gate(allowedLoss);
    }

    /**
     * The whole report.
     *
     * @param format text, markdown, csv, json or html
     * @throws IllegalArgumentException if a grouping key is unknown, or a comparison does not have two sides
     */
    public String render(String format) {
        Document document = baseline != null || options.split()
                ? comparison().document()
                : new Overview(new Catalog(found, options), options.metrics()).document();
        document.findings.addAll(findings);
        document.findings.addAll(baseline == null ? List.of() : baseline.findings);
        document.findings.sort(Comparator.comparing(finding -> !finding.isWarning()));
        return document.render(format);
    }

    /** Writes it atomically, in the format that the name ends in: txt, md, csv, json or html. */
    public void save(Path file) throws IOException {
        String text = render(Document.formatOf(file)
                .orElseThrow(
                        () -> Flags.bad("the report's file", file, "end its name in .txt, .md, .csv, .json or .html")));
        AtomicFile.write(file, out -> out.write(text.getBytes(UTF_8)));
    }

    private SideBySide comparison() {
        return new SideBySide(
                baseline == null ? Sides.within(new Catalog(found, options)) : Sides.of(baseline.found, found, options),
                options.metrics());
    }

    private Report with(Options changed) {
        return new Report(found, findings, changed, baseline);
    }

    @Override
    public String toString() {
        return render("text");
    }
}

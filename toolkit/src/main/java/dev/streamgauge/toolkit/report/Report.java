package dev.streamgauge.toolkit.report;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Format;
import dev.streamgauge.toolkit.document.internal.RequestExport;
import dev.streamgauge.toolkit.imported.internal.ResultFiles;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import dev.streamgauge.toolkit.report.internal.ReportSpec;
import dev.streamgauge.toolkit.report.internal.View;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Shows benchmark results from any tool as text, Markdown, CSV, JSON or one HTML page. A report is immutable.
 *
 * <pre>{@code
 * Report.load(Path.of("tonight")).against(Report.load(Path.of("baseline"))).save(Path.of("change.html"));
 * }</pre>
 */
public final class Report extends SpecHolder<ReportSpec> {
    private Report(ReportSpec spec) {
        super(spec);
    }

    /**
     * Reads files and folders by their content: Streamgauge's own, the result JSON of vLLM, SGLang, TensorRT-LLM,
     * InferenceX, GuideLLM, AIPerf and lm_eval, and result tables pasted in any text.
     *
     * @throws IOException naming the file and the line
     */
    public static Report load(Path... files) throws IOException {
        Checks.atLeast("the number of files", files.length, 1);
        ResultFiles read = ResultFiles.read(List.of(files));
        return new Report(new ReportSpec(read.found(), read.findings())
                .withVerdicts(files.length == 1 ? Verdicts.savedIn(files[0]) : Verdicts.NONE));
    }

    /** Returns a report on a sweep's points. There must be at least one. */
    public static Report of(Results results) {
        Checks.atLeast("the number of points", results.points().size(), 1);
        Path nowhere = Path.of("");
        return new Report(new ReportSpec(
                results.points().stream()
                        .map(point -> new Found(point, nowhere, nowhere, nowhere))
                        .toList(),
                List.of()));
    }

    /**
     * Returns a point for each run that was read, or for each point of a sweep. Figures that a file lacks are absent.
     */
    public Results results() {
        return Results.of(spec().found().stream().map(Found::point).toList());
    }

    /**
     * Makes series by these parameters or metadata keys, or by {@code label} or {@code file}. The default is whatever
     * varies besides the load.
     */
    public Report groupBy(String... keys) {
        return with(spec().view().withGroupBy(List.of(keys)));
    }

    /**
     * Chooses the metrics that the tables show. A comparison's answer is about the first; by default that is output
     * throughput.
     */
    public Report metrics(Metric... metrics) {
        return with(spec().view().withMetrics(List.of(metrics)));
    }

    /** States the GPU count of runs that do not record one, which the frontier needs. */
    public Report gpus(int count) {
        return with(spec().view().withGpus(Checks.atLeast("gpus", count, 1)));
    }

    /** Adds an objective, which the report's best point must meet: the worst that a metric may be, in its unit. */
    public Report slo(Metric metric, double worst) {
        return with(spec().view().withObjectives(spec().view().objectives().and(metric, worst)));
    }

    /** Adds each point's cost, from what one GPU costs for an hour. */
    public Report gpuPrice(double perHour) {
        return with(spec().view().withGpuPrice(Checks.positive("gpuPrice", perHour)));
    }

    /** Returns a comparison in which this report is B and the baseline is A. */
    public Report against(Report baseline) {
        return new Report(spec().withBaseline(baseline.spec()).withVerdicts(Verdicts.NONE));
    }

    /** Returns a comparison of this report's two runs or two series. The first of them is A. */
    public Report compared() {
        return new Report(spec().withVerdicts(Verdicts.NONE)).with(spec().view().withSplit(true));
    }

    /**
     * Returns a report that follows each point over the nights on which it was measured, and marks where a figure
     * shifted.
     */
    public Report history() {
        return with(spec().view().withIsHistory(true));
    }

    /**
     * Judges a comparison: it fails if a metric that was named, or else the answer's, is worse by more than this share,
     * and wherever any other {@link Gate} would.
     *
     * @throws IllegalStateException if this is not a comparison
     */
    public Gate.Outcome gate(double allowedLoss) {
        return spec().gate(allowedLoss, false);
    }

    /**
     * Returns the whole report in this format.
     *
     * @param format text, markdown, csv, json or html; or for CI summary, junit, jmh, bencher, github-bigger or github-smaller
     * @throws IllegalArgumentException if a grouping key is unknown, or a comparison does not have two sides
     */
    public String render(String format) {
        return Format.named("the format", format).write(spec().document());
    }

    /** Writes the report atomically, in the format that the file's name ends in: txt, md, csv, json or html. */
    public void save(Path file) throws IOException {
        Format format = Format.of(file)
                .orElseThrow(() -> SettingValues.bad(
                        "the report's file", file, "end its name in .txt, .md, .csv, .json or .html"));
        AtomicFile.writeText(file, format.write(spec().document()));
    }

    /**
     * Writes every request of this report's own runs, one to a line, as CSV or JSON lines. The file's name must end in csv or jsonl.
     *
     * @throws IllegalArgumentException if no run has its requests, as another tool's results do not
     */
    public void saveRequests(Path file) throws IOException {
        RequestExport format = RequestExport.of("the file of requests", file);
        AtomicFile.write(file, out -> format.write(results().points(), out));
    }

    private Report with(View view) {
        return new Report(spec().withView(view));
    }

    @Override
    public String toString() {
        return render("text");
    }
}

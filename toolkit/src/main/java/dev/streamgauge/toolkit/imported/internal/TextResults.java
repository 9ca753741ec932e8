package dev.streamgauge.toolkit.imported.internal;

import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Summary;
import dev.streamgauge.toolkit.internal.Lines;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Finds results in any text, such as notes, a log with prefixes, a quoted message or a spreadsheet, by passing each
 * line to every {@link TextReader}. It also collects their errors, and the lines that look like a result but were not
 * read. {@link ResultFiles} uses this class for files that are not plain JSON.
 */
final class TextResults {
    private static final int MAX_LINE_LENGTH = 1 << 18;

    /** Matches rows that only a result has. */
    private static final Pattern RESULT_ROW = Pattern.compile(
            "(?i)(successful requests|request throughput \\(req/s(ec)?\\)|output token throughput \\(tok/s\\)):\\s+\\d|throughput: [\\d.]+ requests/s|\"(request|output)_throughput\": ?\\d");

    final List<Summary> runs = new ArrayList<>();

    /** An error message, with a line number, for each result that could not be read. */
    final List<String> errors = new ArrayList<>();

    /** The numbers of the lines that look like part of a result, but that no reader recognised. */
    final List<Integer> unrecognizedLines = new ArrayList<>();

    private TextResults() {}

    static TextResults read(Path file) throws IOException {
        try (Lines lines = new Lines(InputFiles.reader(file), MAX_LINE_LENGTH)) {
            return read(lines);
        } catch (IOException e) {
            throw new IOException("Cannot read " + file + ": " + Text.reason(e), e);
        }
    }

    static TextResults read(Lines lines) throws IOException {
        TextResults results = new TextResults();
        TextReader json = new QuotedJson();
        List<TextReader> readers = List.of(json, new SideBySideTables(), new TrtLlmBenchLog(), new AiPerfCsv());
        for (String line = lines.next(); line != null; line = lines.next()) {
            String plain = line.substring(0, Math.min(line.length(), Lines.DEFAULT_LENGTH))
                    .replace('\u00a0', ' ');
            boolean isRecognized = false;
            for (TextReader reader : readers) {
                try {
                    isRecognized |= reader.readLine(reader.equals(json) ? line : plain, lines.number());
                } catch (IOException e) {
                    results.errors.add(Json.problem(e));
                    isRecognized = true;
                }
            }
            if (!isRecognized && RESULT_ROW.matcher(plain).find()) {
                results.unrecognizedLines.add(lines.number());
            }
        }
        Map<Integer, List<Summary>> byLine = new TreeMap<>();
        for (TextReader reader : readers) {
            try {
                reader.end(lines.number());
            } catch (IOException e) {
                results.errors.add(Json.problem(e));
            }
            byLine.putAll(reader.found());
        }
        byLine.values().forEach(results.runs::addAll);
        return results;
    }
}

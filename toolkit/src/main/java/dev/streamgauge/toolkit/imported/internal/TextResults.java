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

/** Finds results in any text, such as notes, a log with prefixes, a quoted message or a spreadsheet. */
final class TextResults {
    private static final int MAX_LINE_LENGTH = 1 << 18;

    /** Rows that only a result has. */
    private static final Pattern SIGN = Pattern.compile(
            "(?i)(successful requests|request throughput \\(req/s(ec)?\\)|output token throughput \\(tok/s\\)):\\s+\\d|throughput: [\\d.]+ requests/s|\"(request|output)_throughput\": ?\\d");

    final List<Summary> runs = new ArrayList<>();

    /** Results that could not be read, each with its line. */
    final List<String> faults = new ArrayList<>();

    /** Lines that look like a result's, and are in none. */
    final List<Integer> strays = new ArrayList<>();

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
            boolean isTaken = false;
            for (TextReader reader : readers) {
                try {
                    isTaken |= reader.take(reader.equals(json) ? line : plain, lines.number());
                } catch (IOException e) {
                    results.faults.add(Json.problem(e));
                    isTaken = true;
                }
            }
            if (!isTaken && SIGN.matcher(plain).find()) {
                results.strays.add(lines.number());
            }
        }
        Map<Integer, List<Summary>> byLine = new TreeMap<>();
        for (TextReader reader : readers) {
            try {
                reader.end(lines.number());
            } catch (IOException e) {
                results.faults.add(Json.problem(e));
            }
            byLine.putAll(reader.found());
        }
        byLine.values().forEach(results.runs::addAll);
        return results;
    }
}

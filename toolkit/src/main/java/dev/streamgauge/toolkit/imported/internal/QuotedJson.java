package dev.streamgauge.toolkit.imported.internal;

import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.io.StringReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Finds result JSON that is embedded in other text, such as a Markdown fence or a log. It collects the lines from the
 * start of an object to its closing brace, and passes them to {@link JsonResults}.
 */
final class QuotedJson implements TextReader {
    private static final Pattern START = Pattern.compile("\\s*+\\{\\s*+(\"|$)");
    private static final int MAX_LENGTH = 4 << 20;

    private final Map<Integer, List<Summary>> found = new HashMap<>();
    private final StringBuilder text = new StringBuilder();
    private int firstLine;
    private int depth;

    @Override
    public boolean readLine(String line, int lineNumber) throws IOException {
        if (text.isEmpty() && !START.matcher(line).lookingAt()) {
            return false;
        } else if (!text.isEmpty()
                && (!line.matches("\\s*+([-\"{}\\[\\]\\d].*|(true|false|null|NaN|Infinity),?|)")
                        || text.length() > MAX_LENGTH)) {
            end(lineNumber);
            return false;
        }
        if (text.isEmpty()) {
            firstLine = lineNumber;
        }
        text.append(line).append('\n');
        boolean inString = false;
        for (int i = 0; i < line.length(); i += line.charAt(i) == '\\' ? 2 : 1) {
            char c = line.charAt(i);
            if (c == '"') {
                inString = !inString;
            } else if (!inString && c == '{') {
                depth++;
            } else if (!inString && c == '}') {
                depth--;
            }
        }
        if (depth <= 0 || inString) {
            end(lineNumber);
        }
        return true;
    }

    @Override
    public void end(int lineNumber) throws IOException {
        String json = text.toString().stripTrailing().replaceFirst(",$", "");
        boolean isCutAfterResults = depth > 0 && !found.isEmpty();
        text.setLength(0);
        depth = 0;
        // Logs hold much JSON that is not a result, so an object without a throughput is ignored.
        if (!isCutAfterResults
                && !Pattern.compile(
                                "(?i)\"(request_throughput\\w*|output_throughput|tput_per_gpu|requests_per_second)\"")
                        .matcher(json)
                        .find()) {
            return;
        }
        try {
            found.put(
                    firstLine,
                    JsonResults.read(new StringReader(json), firstLine)
                            .filter(runs -> !runs.isEmpty())
                            .orElseThrow(() -> new IOException("it is not in a form that is read among other text")));
        } catch (IOException e) {
            throw new IOException(
                    "line " + firstLine + ": the JSON that starts here looks like a result, but "
                            + Json.problemWithoutLocation(e) + "; give it whole, in a file of its own",
                    e);
        }
    }

    @Override
    public Map<Integer, List<Summary>> found() {
        return found;
    }
}

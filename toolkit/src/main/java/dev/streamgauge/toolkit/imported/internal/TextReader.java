package dev.streamgauge.toolkit.imported.internal;

import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Finds one kind of result in a text that is given line by line. {@link TextResults} passes every line of a file to
 * each implementation.
 */
interface TextReader {
    /**
     * Reads one line, and returns whether it is part of a result. After an exception, the reader has abandoned the
     * current result and can go on to the next.
     */
    boolean readLine(String line, int lineNumber) throws IOException;

    /** Finishes the current result, because the text has ended. */
    void end(int lineNumber) throws IOException;

    /** Returns the results, keyed by the line at which each starts. */
    Map<Integer, List<Summary>> found();
}

package dev.streamgauge.toolkit.internal;

import java.io.IOException;
import java.io.Reader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads other tools' output line by line, and counts the lines. It removes colour codes and the byte-order marks of
 * concatenated files, and truncates long lines so that a binary file cannot fill the heap.
 */
public final class Lines implements AutoCloseable {
    public static final int DEFAULT_LENGTH = 4096;
    private static final Pattern INVISIBLE = Pattern.compile("\u001b\\[[0-9;]*[A-Za-z]|\uFEFF");

    private final Reader text;
    private final int maxLength;
    private final char[] buffer = new char[8192];
    private int position;
    private int end;
    private int number;
    private boolean afterReturn;

    public Lines(Reader text) {
        this(text, DEFAULT_LENGTH);
    }

    public Lines(Reader text, int maxLength) {
        this.text = text;
        this.maxLength = maxLength;
    }

    /** Returns the next line, or null at the end of the text. */
    public @Nullable String next() throws IOException {
        StringBuilder line = new StringBuilder();
        while (fill()) {
            char next = buffer[position++];
            boolean endsCrLf = afterReturn && next == '\n';
            afterReturn = next == '\r';
            if (next == '\r' || (next == '\n' && !endsCrLf)) {
                return finished(line);
            }
            if (!endsCrLf && line.length() < maxLength) {
                line.append(next);
            }
        }
        return line.isEmpty() ? null : finished(line);
    }

    private String finished(StringBuilder line) {
        number++;
        return INVISIBLE.matcher(line).replaceAll("");
    }

    private boolean fill() throws IOException {
        if (position == end) {
            position = 0;
            end = Math.max(0, text.read(buffer));
        }
        return position < end;
    }

    /** Returns the number of the last line that was read, counted from 1. */
    public int number() {
        return number;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}

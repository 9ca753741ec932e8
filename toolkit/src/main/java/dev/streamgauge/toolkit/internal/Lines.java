package dev.streamgauge.toolkit.internal;

import java.io.IOException;
import java.io.Reader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbered lines of other people's text, without colour codes or the byte-order marks of joined files, and cut so that a binary file cannot fill the heap. */
public final class Lines implements AutoCloseable {
    public static final int DEFAULT_LENGTH = 4096;
    private static final Pattern INVISIBLE = Pattern.compile("\u001b\\[[0-9;]*[A-Za-z]|\uFEFF");

    private final Reader text;
    private final int longest;
    private final char[] block = new char[8192];
    private int position;
    private int end;
    private int number;
    private boolean afterReturn;

    public Lines(Reader text) {
        this(text, DEFAULT_LENGTH);
    }

    public Lines(Reader text, int longest) {
        this.text = text;
        this.longest = longest;
    }

    /** Null at the end. */
    public @Nullable String next() throws IOException {
        StringBuilder line = new StringBuilder();
        while (fill()) {
            char next = block[position++];
            boolean secondHalf = afterReturn && next == '\n';
            afterReturn = next == '\r';
            if (next == '\r' || (next == '\n' && !secondHalf)) {
                return finished(line);
            }
            if (!secondHalf && line.length() < longest) {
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
            end = Math.max(0, text.read(block));
        }
        return position < end;
    }

    /** Of the last line, from 1. */
    public int number() {
        return number;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}

package dev.streamgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;

/** Drops byte-order marks that start a later line, as when files that each have one were joined. */
final class JoinedFiles extends InputStream {
    private static final byte[] UTF_8_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
    private static final byte[] BIG_ENDIAN_MARK = {(byte) 0xFE, (byte) 0xFF};

    /** It starts with the second byte of the line feed. */
    private static final byte[] LITTLE_ENDIAN_MARK = {0, (byte) 0xFF, (byte) 0xFE};

    private final BufferedInputStream in;
    private final byte[] mark;
    private boolean afterLineFeed;

    JoinedFiles(BufferedInputStream in, Charset charset) {
        this.in = in;
        this.mark =
                charset.equals(UTF_16LE) ? LITTLE_ENDIAN_MARK : charset.equals(UTF_16BE) ? BIG_ENDIAN_MARK : UTF_8_MARK;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int from, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (afterLineFeed && skipMark() && mark[0] == 0) {
            bytes[from] = 0;
            return 1;
        }
        in.mark(length);
        int read = in.read(bytes, from, length);
        int end = from + read;
        for (int at = from; at < end; at++) {
            if (bytes[at] == '\n' && mayStartMark(bytes, at + 1, end)) {
                // The next read looks at what follows.
                in.reset();
                in.skipNBytes(at + 1L - from);
                afterLineFeed = true;
                return at + 1 - from;
            }
        }
        return read;
    }

    private boolean mayStartMark(byte[] bytes, int at, int end) {
        return at + 2 > end || (bytes[at] == mark[0] && bytes[at + 1] == mark[1]);
    }

    private boolean skipMark() throws IOException {
        afterLineFeed = false;
        in.mark(mark.length);
        if (Arrays.equals(in.readNBytes(mark.length), mark)) {
            return true;
        }
        in.reset();
        return false;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}

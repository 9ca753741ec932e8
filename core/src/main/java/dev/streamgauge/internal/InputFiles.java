package dev.streamgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.jspecify.annotations.Nullable;

/** Opens files that may be compressed, whatever their names say. */
public final class InputFiles {
    private static final Set<String> COMPRESSIONS = Set.of(
            CompressorStreamFactory.GZIP,
            CompressorStreamFactory.BZIP2,
            CompressorStreamFactory.XZ,
            CompressorStreamFactory.ZSTANDARD);

    private InputFiles() {}

    public static InputStream open(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException("this is a folder; name a file in it");
        }
        InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16);
        try {
            String compression = compressionOf(in);
            return compression == null
                    ? in
                    : new CompressorStreamFactory(true).createCompressorInputStream(compression, in);
        } catch (IOException | RuntimeException e) {
            in.close();
            throw e;
        }
    }

    /** As UTF-8, or as UTF-16 if it starts like that, and without a byte-order mark. */
    public static BufferedReader reader(Path file) throws IOException {
        InputStream in = new BufferedInputStream(open(file));
        try {
            in.mark(2);
            int first = in.read();
            int second = in.read();
            in.reset();
            Charset charset = (first == 0xFF && second == 0xFE) || (first > 0 && second == 0)
                    ? UTF_16LE
                    : (first == 0xFE && second == 0xFF) || (first == 0 && second > 0) ? UTF_16BE : UTF_8;
            BufferedReader reader = new BufferedReader(new InputStreamReader(in, charset), 1 << 16);
            reader.mark(1);
            if (reader.read() != 0xFEFF) {
                reader.reset();
            }
            return reader;
        } catch (IOException | RuntimeException e) {
            in.close();
            throw e;
        }
    }

    private static @Nullable String compressionOf(InputStream in) {
        try {
            String name = CompressorStreamFactory.detect(in);
            return COMPRESSIONS.contains(name) ? name : null;
        } catch (CompressorException notCompressed) {
            return null;
        }
    }
}

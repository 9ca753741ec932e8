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
import org.apache.commons.compress.compressors.xz.XZUtils;
import org.apache.commons.compress.compressors.zstandard.ZstdUtils;
import org.jspecify.annotations.Nullable;

/** Opens files that may be compressed, whatever their names say. */
public final class InputFiles {
    private static final Set<String> COMPRESSIONS = Set.of(
            CompressorStreamFactory.GZIP,
            CompressorStreamFactory.BZIP2,
            CompressorStreamFactory.XZ,
            CompressorStreamFactory.ZSTANDARD);

    private InputFiles() {}

    /** The bytes of a text, without any byte-order mark but the first. */
    public static InputStream open(Path file) throws IOException {
        BufferedInputStream in = new BufferedInputStream(decompressed(file), 1 << 16);
        try {
            return new JoinedFiles(in, charsetOf(in));
        } catch (IOException | RuntimeException e) {
            in.close();
            throw e;
        }
    }

    private static InputStream decompressed(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException("this is a folder; name a file in it");
        }
        InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16);
        try {
            String compression = compressionOf(in);
            if (CompressorStreamFactory.XZ.equals(compression) && !XZUtils.isXZCompressionAvailable()) {
                throw new IOException("it is compressed with xz; add the dependency org.tukaani:xz:1.12");
            }
            if (CompressorStreamFactory.ZSTANDARD.equals(compression) && !ZstdUtils.isZstdCompressionAvailable()) {
                throw new IOException(
                        "it is compressed with zstd; add the dependency com.github.luben:zstd-jni:1.6.0-1");
            }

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
        BufferedInputStream in = new BufferedInputStream(open(file));
        try {
            BufferedReader reader = new BufferedReader(new InputStreamReader(in, charsetOf(in)), 1 << 16);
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

    private static Charset charsetOf(BufferedInputStream in) throws IOException {
        in.mark(2);
        int first = in.read();
        int second = in.read();
        in.reset();
        return (first == 0xFF && second == 0xFE) || (first > 0 && second == 0)
                ? UTF_16LE
                : (first == 0xFE && second == 0xFF) || (first == 0 && second > 0) ? UTF_16BE : UTF_8;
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

package dev.streamgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URL;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.xz.XZUtils;
import org.apache.commons.compress.compressors.zstandard.ZstdUtils;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Opens and reads input files. It detects compression from a file's contents and not from its name. */
public final class InputFiles {
    private static final Set<String> COMPRESSIONS = Set.of("gz", "bzip2", "xz", "zstd");

    private InputFiles() {}

    /** Returns the decompressed bytes. They suit a JSON parser, which detects the encoding itself. */
    public static InputStream open(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException("this is a folder; name a file in it");
        }
        InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16);
        try {
            String compression = compressionOf(in);
            if ("xz".equals(compression) && !XZUtils.isXZCompressionAvailable()) {
                throw new IOException("it is compressed with xz; add the dependency org.tukaani:xz:1.12");
            }
            if ("zstd".equals(compression) && !ZstdUtils.isZstdCompressionAvailable()) {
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

    /** Reads UTF-8, or the encoding that a byte-order mark names. */
    public static BufferedReader reader(Path file) throws IOException {
        BOMInputStream in = BOMInputStream.builder()
                .setInputStream(open(file))
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        return new BufferedReader(
                new InputStreamReader(in, Charsets.toCharset(in.getBOMCharsetName(), UTF_8)), 1 << 16);
    }

    /** Reads a text resource that lies beside a class, or at an absolute name in any jar. A class in a module finds only its own module's. */
    public static String resource(Class<?> beside, String name) {
        URL found = name.startsWith("/")
                ? beside.getClassLoader().getResource(name.substring(1))
                : beside.getResource(name);
        return Uncheck.get(() -> IOUtils.toString(requireNonNull(found, name), UTF_8));
    }

    /**
     * Reads a whole small file. {@code Files.readString} would fail on an interrupted thread, and such a thread still
     * has to clean up.
     */
    public static String text(Path file, Charset charset) throws IOException {
        try (InputStream in = new FileInputStream(file.toFile())) {
            return new String(in.readAllBytes(), charset);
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

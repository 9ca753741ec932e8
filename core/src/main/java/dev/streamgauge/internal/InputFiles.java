package dev.streamgauge.internal;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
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

    private static @Nullable String compressionOf(InputStream in) {
        try {
            String name = CompressorStreamFactory.detect(in);
            return COMPRESSIONS.contains(name) ? name : null;
        } catch (CompressorException notCompressed) {
            return null;
        }
    }
}

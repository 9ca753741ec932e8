package dev.streamgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;

/** Where Streamgauge keeps what it can make again. */
public final class Folders {
    private Folders() {}

    /** The user's cache, which other programs share. */
    public static Path userCache(Map<String, String> environment) {
        String given = environment.getOrDefault("XDG_CACHE_HOME", "");
        return given.isBlank()
                ? Path.of(System.getProperty("user.home"), ".cache")
                : Path.of(given).toAbsolutePath();
    }

    public static Path cache(Map<String, String> environment) {
        return userCache(environment).resolve("streamgauge");
    }

    /** Makes a folder if it is missing. {@code createDirectories} alone refuses a link to one on older JDKs. */
    public static Path create(Path folder) throws IOException {
        return Files.isDirectory(folder) ? folder : Files.createDirectories(folder);
    }

    /** Sixteen hex digits that follow from the text. Seeds and stored sweeps depend on them. */
    public static String digest(String text) {
        return HexFormat.of().formatHex(sha256(text), 0, 8);
    }

    public static byte[] sha256(String text) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}

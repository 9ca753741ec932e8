package dev.streamgauge.internal.engine;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds an engine's release number, for comparing versions. A development build or a release candidate does not parse
 * as a release, because it may lie on either side of a change.
 */
public record Release(int major, int minor, int patch) {
    private static final Pattern RELEASE =
            Pattern.compile("v?(\\d{1,3})\\.(\\d{1,3})(?:\\.(\\d{1,3}))?(?:\\.\\d+)?(?:\\.post\\d+)?(?:\\+[\\w.]+)?");

    public static Optional<Release> parse(@Nullable String text) {
        return Optional.ofNullable(text)
                .map(String::strip)
                .map(RELEASE::matcher)
                .filter(Matcher::matches)
                .map(parts -> new Release(
                        Integer.parseInt(parts.group(1)),
                        Integer.parseInt(parts.group(2)),
                        parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3))));
    }

    public boolean isAtLeast(String release) {
        Release other = parse(release).orElseThrow();
        return Arrays.compare(new int[] {major, minor, patch}, new int[] {other.major, other.minor, other.patch}) >= 0;
    }

    @Override
    public String toString() {
        return major + "." + minor + "." + patch;
    }
}

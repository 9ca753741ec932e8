package dev.streamgauge.internal;

/** Reads the version of this build from a resource in the jar. */
public final class Version {
    private Version() {}

    public static String current() {
        return InputFiles.resource(Version.class, "version.txt").strip();
    }
}

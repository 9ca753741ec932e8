package dev.streamgauge.internal;

/** Finds the libraries that a user adds for one feature, whether Streamgauge itself is on the class path or on the module path. */
public final class OptionalLibraries {
    private OptionalLibraries() {}

    /** Lets core's module use the libraries on the class path, where a build tool puts those that the user's module does not require. */
    public static void readClassPath() {
        Module core = OptionalLibraries.class.getModule();
        core.addReads(core.getClassLoader().getUnnamedModule());
    }

    /** Whether the class with this name, such as {@code java.util.List}, can be loaded. */
    public static boolean has(String className) {
        return OptionalLibraries.class.getClassLoader().getResource(className.replace('.', '/') + ".class") != null;
    }
}

package dev.streamgauge.toolkit.doctor.internal;

import java.util.Locale;

/**
 * Holds the outcome of one check by {@link Doctor}: what was found and how to fix it. {@code fix} is empty if nothing
 * is wrong.
 */
record Check(String name, Status status, String found, String fix) {
    enum Status {
        OK,
        /** A run would start, but its measurements may be distorted. */
        WARNING,
        /** A run could not start. */
        ERROR;

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Check ok(String name, String found) {
        return new Check(name, Status.OK, found, "");
    }

    static Check warning(String name, String found, String fix) {
        return new Check(name, Status.WARNING, found, fix);
    }

    static Check error(String name, String found, String fix) {
        return new Check(name, Status.ERROR, found, fix);
    }

    /** Turns an error into a warning if the condition holds, for a problem that does not stop every run. */
    Check asWarningIf(boolean condition) {
        return condition && status == Status.ERROR ? warning(name, found, fix) : this;
    }
}

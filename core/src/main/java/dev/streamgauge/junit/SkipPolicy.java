package dev.streamgauge.junit;

import java.util.Map;
import java.util.Optional;

/** Decides whether a test that has no engine or GPU to run on is skipped or fails. On a CI machine a skip would leave the build green. */
final class SkipPolicy {
    static final String PROPERTY = "streamgauge.failOnSkip";

    private SkipPolicy() {}

    /** {@code stated} is the value of the property, if it is set. It wins over the variable {@code CI}. */
    static boolean failsOnMissingRequirement(Optional<String> stated, Map<String, String> environment) {
        return stated.map(Boolean::parseBoolean)
                .orElseGet(() -> !environment.getOrDefault("CI", "").matches("(?i)|0|false"));
    }
}

package dev.streamgauge.bench;

import dev.streamgauge.load.Endpoint;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a scenario measures. {@code existing} is null unless the server is not ours to start. */
record ServerChoice(Launcher launcher, @Nullable Endpoint existing) {
    /** Equal for servers that can stand for each other; empty if the launcher does not say what it runs. */
    Optional<String> content() {
        if (existing != null) {
            return Optional.of(existing.url() + " " + existing.model().orElse(""));
        }
        // The script has no secrets, and keeps apart two sides whose only difference was dropped.
        return plan().map(LaunchPlan::toShellScript);
    }

    Optional<LaunchPlan> plan() {
        return planOf(launcher);
    }

    static Optional<LaunchPlan> planOf(Launcher launcher) {
        try {
            return Optional.of(launcher.plan());
        } catch (UnsupportedOperationException undescribed) {
            return Optional.empty();
        }
    }
}

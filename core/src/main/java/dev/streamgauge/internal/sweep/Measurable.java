package dev.streamgauge.internal.sweep;

import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.scenario.Counts.Slot;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The subject that a {@link SweepPoint} measures, which is a load on a server or a program that runs to its end. */
interface Measurable {
    /** What the sweep must start for it, once a fork; empty if nothing. */
    default Optional<Launcher> launcher() {
        return Optional.empty();
    }

    default boolean isAlreadyRunning() {
        return false;
    }

    /** Equal for subjects that can share a server. */
    default Object serverKey() {
        return this;
    }

    /** What stored runs must have been made on if they are to be reused, such as the engine's version. */
    default Map<String, String> environment() {
        return Map.of();
    }

    /** Returns the settings that hold its objectives and its budget. */
    Settings judging();

    /** The stored run, under today's objectives; empty if it has to be measured again. */
    Optional<Summary> reuse(Slot slot, Summary stored);

    /** {@code server} is the one that {@link #launcher} started, if there is one. */
    Trial trial(int fork, @Nullable RunningServer server);

    /** Throws if the profiler cannot work, so that this is found now and not after hours of measuring. */
    default void requireProfilable(ProfilerSpec profiler) {}

    /** Makes one more run, which is not scored, and returns what there is to say about it. */
    default List<Finding> profile(ProfilerSpec profiler, Path folder) {
        throw new UnsupportedOperationException("it cannot be profiled");
    }

    /** As in JMH, a point's warm-up and measured iterations in one fork. Whatever these methods throw fails only the point. */
    interface Trial {
        default void setUp() {}

        int warmups();

        /** Empty if the warm-up has no figures to judge. */
        Optional<Summary> warmUp(int number);

        /** A load is sent for {@code lengthFactor} times as long as its workload says, and keeps its journal in that file if there is one. */
        Summary measure(int iteration, double lengthFactor, Optional<Path> journal);

        /** Why the point must end with this run; empty if it can go on. */
        default Optional<String> whyUnusable(Summary run) {
            return Optional.empty();
        }

        /** The run with more scores, if any checks follow it. {@code told} gets what each check found. */
        default Optional<Summary> evaluate(int iteration, Summary run, Consumer<Summary> told) {
            return Optional.empty();
        }

        default void tearDown() {}
    }
}

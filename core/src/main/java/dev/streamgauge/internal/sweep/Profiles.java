package dev.streamgauge.internal.sweep;

import dev.streamgauge.bench.Profile;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.ProfileFolder;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.result.Finding;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Runs each point of a sweep once more under each profiler, after everything has been measured. A failure here becomes
 * a finding, and costs no point. It checks beforehand that each profiler can work, and reuses a profile that has
 * already succeeded.
 */
final class Profiles {
    private Profiles() {}

    static void check(List<SweepPoint> points, List<ProfilerSpec> profilers) {
        points.stream()
                .filter(point -> point.unfinished == null)
                .forEach(point -> profilers.forEach(point.subject::requireProfilable));
    }

    static void take(List<SweepPoint> points, List<ProfilerSpec> profilers, RunStore store, ProgressLines progress) {
        for (SweepPoint point : points) {
            for (ProfilerSpec profiler : profilers) {
                if (point.unfinished == null && !Thread.currentThread().isInterrupted()) {
                    point.profiles.add(take(point, profiler, store, progress));
                }
            }
        }
    }

    private static Profile take(SweepPoint point, ProfilerSpec profiler, RunStore store, ProgressLines progress) {
        Path folder = Path.of("");
        try {
            folder = ProfileFolder.in(store.homeOf(point), profiler);
            Optional<ProfileFolder> earlier = ProfileFolder.load(folder).filter(ProfileFolder::succeeded);
            if (earlier.isPresent()) {
                return earlier.get();
            }
            progress.profiling(point, profiler);
            List<Finding> findings;
            try {
                findings = point.subject.profile(profiler, ProfileFolder.prepare(folder));
            } catch (Throwable e) {
                findings = List.of(failed(Secrets.redactText(Text.reason(e))));
            }
            Profile profile = ProfileFolder.finish(folder, findings);
            progress.profiled(profile);
            return profile;
        } catch (IOException e) {
            return new ProfileFolder(
                    folder, List.of(), List.of(failed("its folder cannot be used: " + Text.reason(e))));
        }
    }

    static Finding failed(String why) {
        return Finding.warning(Finding.Kind.PROFILER_FAILED, "Profiling failed: " + why);
    }
}

package dev.streamgauge.internal.folder;

import dev.streamgauge.bench.Profile;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Prepares, finishes and loads the folder in which one profiler leaves its files for one point, and implements
 * {@link Profile}. A profiler that wrote no file is reported as failed. {@code profile.json} is written last and holds
 * the findings.
 */
public record ProfileFolder(Path folder, List<Path> files, List<Finding> findings) implements Profile {
    private static final String RECORD = "profile.json";

    public static Path in(Path pointFolder, ProfilerSpec profiler) {
        return pointFolder.resolve("profiles").resolve(profiler.toString()).toAbsolutePath();
    }

    /** Creates an empty folder. Files from an earlier attempt are moved aside, so that they are not mistaken for another rank's traces. */
    public static Path prepare(Path folder) throws IOException {
        if (Files.exists(folder)) {
            Files.move(folder, folder.resolveSibling(".failed-" + UUID.randomUUID() + "-" + folder.getFileName()));
        }
        return Folders.create(folder);
    }

    public static ProfileFolder finish(Path folder, List<Finding> seen) throws IOException {
        List<Finding> findings = new ArrayList<>(seen);
        if (filesIn(folder).isEmpty() && seen.stream().noneMatch(ProfileFolder::isFailure)) {
            findings.add(Finding.warning(
                    Finding.Kind.PROFILER_FAILED,
                    "The profiler wrote no file in " + folder + "; see the engine's log."));
        }
        Summary.of(Scores.of(Map.of()), Map.of(), findings).save(folder.resolve(RECORD));
        return new ProfileFolder(folder, filesIn(folder), List.copyOf(findings));
    }

    public static Optional<ProfileFolder> load(Path folder) throws IOException {
        Optional<Summary> record = RunFiles.load(folder.resolve(RECORD));
        return record.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        new ProfileFolder(folder, filesIn(folder), record.get().findings()));
    }

    public static List<Profile> allOf(Path pointFolder) throws IOException {
        List<Profile> profiles = new ArrayList<>();
        String[] names = Objects.requireNonNullElse(
                pointFolder.resolve("profiles").toFile().list((parent, name) -> !name.startsWith(".")), new String[0]);
        for (String name : new TreeSet<>(List.of(names))) {
            load(pointFolder.resolve("profiles").resolve(name)).ifPresent(profiles::add);
        }
        return List.copyOf(profiles);
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(file -> Files.isRegularFile(file) && !file.endsWith(RECORD))
                    .sorted()
                    .toList();
        }
    }

    public static boolean isFailure(Finding finding) {
        return finding.kind().equals(Finding.Kind.PROFILER_FAILED);
    }

    public boolean succeeded() {
        return findings.stream().noneMatch(ProfileFolder::isFailure);
    }

    @Override
    public String toString() {
        return Text.count(files.size(), "file") + " in " + folder + Text.join("", findings, finding -> "\n" + finding);
    }
}

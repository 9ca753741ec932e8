package dev.streamgauge.internal.deploy;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.Finding;
import java.io.File;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes a launch's command, variables and files as a result's metadata. For comparisons, it also detects two launches
 * that differ only in settings that have no effect, and explains why.
 */
public record LaunchRecord(Map<String, String> metadata) {

    private static final String VARIABLE_PREFIX = "server.env.";
    private static final String SEPARATOR = "; ";
    private static final String EFFECTIVE_KEYS =
            "server\\.(command|env\\..*|file\\..*|version|imageId|packages)|gpu\\.model|workload\\..*|fleet\\..*";

    /** Records a command. A secret that is only part of a value is not redacted here, so the caller must redact it. */
    public static LaunchRecord of(Command command) {
        Map<String, String> metadata = new LinkedHashMap<>();
        metadata.put("server.command", new ShellScript(command).line(command.words()));
        command.environment()
                .forEach((name, value) -> metadata.put(VARIABLE_PREFIX + name, Secrets.shown(name, value)));
        command.files().forEach((path, text) -> metadata.put("server.file." + new File(path).getName(), text));
        metadata.putAll(droppedMetadata(command.dropped()));
        return new LaunchRecord(metadata);
    }

    public static Map<String, String> droppedMetadata(Collection<String> dropped) {
        return dropped.isEmpty()
                ? Map.of()
                : Map.of(SummaryFile.DROPPED_KEY, String.join(SEPARATOR, new TreeSet<>(dropped)));
    }

    /**
     * Returns the names of the settings in which the two launches differ, provided that none of those settings has an
     * effect. Otherwise the result is empty.
     */
    public Set<String> ineffectiveDifferences(LaunchRecord other) {
        Set<String> ineffective = Stream.concat(dropped(), other.dropped())
                .map(LaunchRecord::nameOf)
                .collect(Collectors.toSet());
        if (!effectiveSettings(ineffective).equals(other.effectiveSettings(ineffective))) {
            return Set.of();
        }
        return new TreeSet<>(Copies.differingKeys(typedSettings(ineffective), other.typedSettings(ineffective)));
    }

    private Stream<String> dropped() {
        return Stream.ofNullable(metadata.get(SummaryFile.DROPPED_KEY)).flatMap(all -> Stream.of(all.split(SEPARATOR)));
    }

    private static String nameOf(String setting) {
        return setting.split("[= ]", 2)[0];
    }

    /**
     * Returns the metadata that determines what ran. It leaves out the ineffective settings, and the port and container
     * name, which differ from one start to the next.
     */
    private Map<String, String> effectiveSettings(Set<String> ineffective) {
        Map<String, String> settings = new TreeMap<>(metadata);
        settings.keySet().removeIf(key -> !key.matches(EFFECTIVE_KEYS));
        for (String name : ineffective) {
            settings.remove(VARIABLE_PREFIX + name);
            settings.computeIfPresent("server.command", (key, command) -> command.replace(" -e " + name + " ", " "));
        }
        settings.computeIfPresent(
                "server.command", (key, command) -> command.replaceAll("--port \\d+|--name streamgauge-\\S+", ""));
        return settings;
    }

    /**
     * Returns the named settings as the user typed them. A variable with no effect may have been dropped from the
     * launch or left in it, so both are looked at.
     */
    private Map<String, String> typedSettings(Set<String> names) {
        Map<String, String> typed = new HashMap<>();
        for (String name : names) {
            if (metadata.containsKey(VARIABLE_PREFIX + name)) {
                typed.put(name, name + "=" + metadata.get(VARIABLE_PREFIX + name));
            }
        }
        dropped().forEach(setting -> typed.put(nameOf(setting), setting));
        return typed;
    }

    /** Joins the messages of the findings that explain why the named settings have no effect. */
    public static String reasons(Set<String> names, Stream<Finding> findings) {
        String reasons = findings.map(Finding::message)
                .filter(message -> names.stream().anyMatch(message::contains))
                .distinct()
                .collect(Collectors.joining(" "));
        return reasons.isEmpty() ? String.join(" and ", names) + " had no effect." : reasons;
    }
}

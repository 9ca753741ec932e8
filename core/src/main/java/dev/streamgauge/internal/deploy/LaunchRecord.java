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

/** A launch as a result's metadata records it, from which it can be told whether two really differed. */
public record LaunchRecord(Map<String, String> metadata) {

    private static final String VARIABLE = "server.env.";
    private static final String SEPARATOR = "; ";
    private static final String WHAT_RAN =
            "server\\.(command|env\\..*|file\\..*|version|imageId|packages)|gpu\\.model|workload\\..*";

    /** A secret that is only part of a value is still there. */
    public static LaunchRecord of(Command command) {
        Map<String, String> metadata = new LinkedHashMap<>();
        metadata.put("server.command", new ShellScript(command).line(command.words()));
        command.environment().forEach((name, value) -> metadata.put(VARIABLE + name, Secrets.shown(name, value)));
        command.files().forEach((path, text) -> metadata.put("server.file." + new File(path).getName(), text));
        metadata.putAll(droppedMetadata(command.dropped()));
        return new LaunchRecord(metadata);
    }

    public static Map<String, String> droppedMetadata(Collection<String> dropped) {
        return dropped.isEmpty()
                ? Map.of()
                : Map.of(SummaryFile.DROPPED_KEY, String.join(SEPARATOR, new TreeSet<>(dropped)));
    }

    /** The names of the settings that set the two apart, if none of them has any effect; otherwise none. */
    public Set<String> idleDifferences(LaunchRecord other) {
        Set<String> idle = Stream.concat(dropped(), other.dropped())
                .map(LaunchRecord::nameOf)
                .collect(Collectors.toSet());
        if (!whatRan(idle).equals(other.whatRan(idle))) {
            return Set.of();
        }
        return new TreeSet<>(Copies.differingKeys(typed(idle), other.typed(idle)));
    }

    private Stream<String> dropped() {
        return Stream.ofNullable(metadata.get(SummaryFile.DROPPED_KEY)).flatMap(all -> Stream.of(all.split(SEPARATOR)));
    }

    private static String nameOf(String setting) {
        return setting.split("[= ]", 2)[0];
    }

    /** Without the port and container name, which differ from one start to the next. */
    private Map<String, String> whatRan(Set<String> idle) {
        Map<String, String> settings = new TreeMap<>(metadata);
        settings.keySet().removeIf(key -> !key.matches(WHAT_RAN));
        for (String name : idle) {
            settings.remove(VARIABLE + name);
            settings.computeIfPresent("server.command", (key, command) -> command.replace(" -e " + name + " ", " "));
        }
        settings.computeIfPresent(
                "server.command", (key, command) -> command.replaceAll("--port \\d+|--name streamgauge-\\S+", ""));
        return settings;
    }

    /** A variable with no effect may have been taken out, or left as it was. */
    private Map<String, String> typed(Set<String> names) {
        Map<String, String> typed = new HashMap<>();
        names.forEach(name -> typed.compute(
                name,
                (key, none) ->
                        metadata.containsKey(VARIABLE + name) ? name + "=" + metadata.get(VARIABLE + name) : null));
        dropped().forEach(setting -> typed.put(nameOf(setting), setting));
        return typed;
    }

    /** The findings that say why these settings have no effect. */
    public static String reasons(Set<String> names, Stream<Finding> findings) {
        String reasons = findings.map(Finding::message)
                .filter(message -> names.stream().anyMatch(message::contains))
                .distinct()
                .collect(Collectors.joining(" "));
        return reasons.isEmpty() ? String.join(" and ", names) + " had no effect." : reasons;
    }
}

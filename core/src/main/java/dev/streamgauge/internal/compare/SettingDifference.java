package dev.streamgauge.internal.compare;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.plan.EndpointSettings;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One setting in which two points differ. A server's arguments and variables count one by one. A value that a side lacks is "unset". */
public record SettingDifference(String setting, String a, String b) {
    private static final String UNSET = "unset";

    /** These are recorded by some runs only, so they are compared only if both sides have them. */
    private static final Pattern RECORDED_FACTS =
            Pattern.compile("server\\.(engine|version|imageId|gpus|attentionBackend)|gpu\\.model|endpoint\\.model");

    private static final Pattern FLAG = Pattern.compile("(?s)(--?[A-Za-z][^=]*)(?:=(.*))?");

    /** Returns the differences of the servers, and then those of the workloads and the clients. Both points must have a run. */
    public static List<SettingDifference> between(Point a, Point b) {
        RunPlan first = PointData.planOf(a);
        RunPlan second = PointData.planOf(b);
        List<SettingDifference> found = new ArrayList<>();
        // A recorded baseline and another tool's result do not say how the server was started or the client was set.
        boolean areBothPlanned = knowsServer(a) && knowsServer(b);
        if (areBothPlanned) {
            found.addAll(ofSettings(
                    "",
                    first.server().without(ServerSettings.LISTEN_PORT),
                    second.server().without(ServerSettings.LISTEN_PORT),
                    true));
        }
        found.addAll(ofMetadata(
                a,
                b,
                first.server().has(EndpointSettings.URL) || second.server().has(EndpointSettings.URL),
                found));
        for (String part : Copies.joined(first.workloads(), second.workloads()).keySet()) {
            found.addAll(ofSettings(
                    part.isEmpty() ? "" : part + " ", first.workloadOf(part), second.workloadOf(part), areBothPlanned));
        }
        if (areBothPlanned) {
            found.addAll(ofSettings(
                    "",
                    first.client().without(ClientSettings.METADATA),
                    second.client().without(ClientSettings.METADATA),
                    true));
        }
        return found;
    }

    public static boolean knowsServer(Point point) {
        return !PointData.planOf(point).server().given().isEmpty();
    }

    private static List<SettingDifference> ofSettings(
            String prefix, Settings first, Settings second, boolean countsAbsent) {
        Map<String, String> ofFirst = new LinkedHashMap<>();
        Map<String, String> ofSecond = new LinkedHashMap<>();
        for (Setting<?> setting : first.plus(second).given()) {
            if (setting.effect() != Setting.Effect.NONE
                    && (countsAbsent || (first.has(setting) && second.has(setting)))) {
                ofFirst.putAll(valuesOf(first, setting));
                ofSecond.putAll(valuesOf(second, setting));
            }
        }
        return differing(prefix, ofFirst, ofSecond);
    }

    private static Map<String, String> valuesOf(Settings settings, Setting<?> setting) {
        if (settings.find(setting).isEmpty()) {
            return Map.of();
        }
        if (setting.equals(ServerSettings.ARGUMENTS)) {
            return flagsIn(settings.get(ServerSettings.ARGUMENTS));
        }
        Object written = settings.written(setting);
        if (!(written instanceof Map<?, ?> fields)) {
            return Map.of(setting.key(), PlanText.value(written));
        }
        Map<String, String> values = new LinkedHashMap<>();
        String prefix = setting.equals(ServerSettings.VARIABLES) ? "" : setting.key() + " ";
        fields.forEach((key, value) -> {
            // A member of a fleet has arguments and variables of its own.
            if (value instanceof List<?> words && ServerSettings.ARGUMENTS.key().equals(key)) {
                flagsIn(words.stream().map(String::valueOf).toList())
                        .forEach((flag, given) -> values.put(prefix + flag, given));
            } else if (value instanceof Map<?, ?> nested) {
                nested.forEach((name, given) -> values.put(prefix + key + " " + name, PlanText.value(given)));
            } else {
                values.put(prefix + key, PlanText.value(value));
            }
        });
        return values;
    }

    private static Map<String, String> flagsIn(List<String> words) {
        Map<String, List<String>> values = new LinkedHashMap<>();
        String name = ServerSettings.ARGUMENTS.key();
        for (String word : words) {
            Matcher flag = FLAG.matcher(word);
            boolean isFlag = flag.matches();
            name = isFlag ? flag.group(1).replace('_', '-') : name;
            values.computeIfAbsent(name, key -> new ArrayList<>())
                    .addAll(Stream.ofNullable(isFlag ? flag.group(2) : word).toList());
        }
        Map<String, String> flags = new LinkedHashMap<>();
        values.forEach((flag, own) -> flags.put(flag, own.isEmpty() ? "set" : String.join(" ", own)));
        return flags;
    }

    /** A server that someone else started has no settings in the plan, so what it says of itself stands in for them. */
    private static List<SettingDifference> ofMetadata(
            Point a, Point b, boolean withServersOwn, List<SettingDifference> known) {
        Map<String, String> first =
                new TreeMap<>(PointData.runsOf(a).findFirst().orElseThrow().metadata());
        Map<String, String> second =
                new TreeMap<>(PointData.runsOf(b).findFirst().orElseThrow().metadata());
        Set<String> shared = new HashSet<>(first.keySet());
        shared.retainAll(second.keySet());
        Predicate<String> isCompared = key -> shared.contains(key)
                && (RECORDED_FACTS.matcher(key).matches()
                        || key.startsWith("user.")
                        || (withServersOwn && key.startsWith("server.config.")));
        first.keySet().removeIf(isCompared.negate());
        second.keySet().removeIf(isCompared.negate());
        return differing("", first, second).stream()
                .filter(fact -> known.stream().noneMatch(setting -> fact.setting.endsWith("." + setting.setting)))
                .map(fact -> new SettingDifference(fact.setting.replaceFirst("^user\\.", ""), fact.a, fact.b))
                .toList();
    }

    private static List<SettingDifference> differing(
            String prefix, Map<String, String> first, Map<String, String> second) {
        return Copies.differingKeys(first, second).stream()
                .map(key -> new SettingDifference(
                        prefix + key, first.getOrDefault(key, UNSET), second.getOrDefault(key, UNSET)))
                .toList();
    }

    @Override
    public String toString() {
        return Text.oneLine(setting, 80) + " is " + Text.oneLine(a, 80) + " in A and " + Text.oneLine(b, 80) + " in B";
    }
}

package dev.streamgauge.toolkit.vllm.internal;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.toolkit.internal.CommandLines;
import dev.streamgauge.toolkit.internal.ShellLine;
import dev.streamgauge.toolkit.internal.Spelling;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Option;

/** Several workloads at once, each given as flags. */
public final class MixFlags {
    public static final String FLAG = "--mix";

    @Option(
            names = FLAG,
            paramLabel = "NAME=FLAGS",
            description =
                    "One part of a mix, as in chat='--multi-turn --max-concurrency 8'. Workload flags outside are every part's defaults.")
    List<String> parts = new ArrayList<>();

    /** Each part's own words, by its name. */
    Map<String, List<String>> words(Set<String> allowed) {
        Map<String, List<String>> words = new LinkedHashMap<>();
        for (String part : parts) {
            Map.Entry<String, List<String>> own = split(part);
            for (String word : CommandLines.withDashes(own.getValue())) {
                String flag = word.replaceFirst("(?s)=.*", "");
                if (flag.startsWith("--") && !allowed.contains(flag)) {
                    throw SettingValues.bad(
                            "a flag in " + FLAG + " " + Text.oneLine(own.getKey(), 40),
                            flag,
                            "a part takes only flags that say what to send"
                                    + Spelling.nearest(flag, allowed)
                                            .map(" (did you mean %s?)"::formatted)
                                            .orElse(", so give it outside"));
                }
            }
            if (words.put(own.getKey(), own.getValue()) != null) {
                throw SettingValues.bad(FLAG, own.getKey(), "two parts have that name; rename one");
            }
        }
        return words;
    }

    public static Map.Entry<String, List<String>> split(String part) {
        Map.Entry<String, String> pair =
                SettingValues.pairs(FLAG, List.of(part)).entrySet().iterator().next();
        return Map.entry(pair.getKey(), SettingValues.named(FLAG, () -> ShellLine.split(pair.getValue())));
    }
}

package dev.streamgauge.toolkit.vllm.internal;

import static dev.streamgauge.internal.plan.WorkloadSettings.SEED;

import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.toolkit.internal.CommandLines;
import dev.streamgauge.toolkit.internal.SettingFlags;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/**
 * Declares the flags of {@code bench serve} that are not part of a run's plan. The other flags are generated from
 * {@link LoadOptions#FLAGS}. It also parses a script's whole client command into {@link LoadOptions}, and checks that a
 * load can be split into shards.
 */
public final class ServeFlags {
    @Option(names = "--simulate", description = "Start the simulator in this process, and measure that.")
    public boolean simulate;

    @Mixin
    public ReportFlags report = new ReportFlags();

    @Mixin
    public ShardFlags shards = new ShardFlags();

    /** Reads a client's command in a script. Its flags for output are checked and then left out, since a recipe keeps its own results. */
    public static LoadOptions parse(List<String> flags) {
        ServeFlags own = new ServeFlags();
        CommandLine line = CommandLines.lenient(new CommandLine(own));
        SettingFlags.addTo(line.getCommandSpec(), LoadOptions.FLAGS);
        try {
            line.parseArgs(Abbreviations.ofVllm(
                            flags, line.getCommandSpec().optionsMap().keySet())
                    .toArray(String[]::new));
        } catch (ParameterException e) {
            throw new IllegalArgumentException(CommandLines.explain(e, "streamgauge bench serve"), e);
        }
        own.report.table();
        return LoadOptions.ofFlags(SettingFlags.givenTo(line.getCommandSpec()));
    }

    /** Refuses what a shard cannot do, and returns the folder that the shards share. */
    public Path requireShardable(WorkloadSpec workload) {
        if (report.out == null) {
            throw new IllegalArgumentException("shards need a folder that they all share; add --out DIR");
        }
        if (workload.parts().stream()
                .anyMatch(part ->
                        part.find(SEED).filter(WorkloadSettings.Seed::isRandom).isPresent())) {
            throw SettingValues.bad(
                    SEED.flag(), "random", "shards must draw the same prompts, so give them all one number");
        }
        if (report.savesVllmJson()) {
            throw new IllegalArgumentException(
                    "a shard's figures are only a part, so leave out --save-result; merge writes the whole result");
        }
        return report.out;
    }
}

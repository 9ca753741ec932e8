package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.trace.TraceSpec;
import dev.streamgauge.toolkit.describe.internal.TrafficDescriber;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.internal.SettingFlags;
import dev.streamgauge.workload.Tokenizer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Implements {@code describe}, which summarizes the traffic in a trace or a dataset without a server. */
@Command(
        name = "describe",
        description = "Shows a trace or a dataset without a server: rate, lengths, turns and ideal cache hit rate.")
final class DescribeCommand implements Subcommand {
    @Parameters(
            arity = "1",
            paramLabel = "FILE",
            description = "A trace, a folder of Weka traces, or a ShareGPT or JSON lines dataset.")
    Path file = Path.of("");

    @Option(
            names = "--tokenizer",
            paramLabel = "NAME",
            description = "Measures a dataset's texts. Default: four characters a token.")
    private @Nullable String tokenizer;

    @Spec
    CommandSpec spec;

    @Mixin
    OutputFlags output = new OutputFlags();

    @Override
    public List<Setting<?>> settings() {
        return DatasetSettings.TRACE.all();
    }

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        TraceSpec trace = new TraceSpec(
                TraceSpec.of(file).settings().plus(SettingFlags.givenTo(spec).withoutDefaults()));
        Document page = TrafficDescriber.describe(trace, tokenizer == null ? null : Tokenizer.load(tokenizer));
        output.write(page, List.of(file), terminal);
        return ExitStatus.SUCCEEDED;
    }
}

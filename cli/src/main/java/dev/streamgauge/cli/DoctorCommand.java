package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.cli.internal.PointFlags;
import dev.streamgauge.cli.internal.WhereFlags;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.toolkit.doctor.internal.Doctor;
import dev.streamgauge.toolkit.format.internal.RecipeFile;
import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code doctor}, which checks the machine, and optionally a recipe, for problems before a run. */
@Command(name = "doctor", description = "Says what would stop or distort a run on this machine, and how to fix it.")
final class DoctorCommand implements Subcommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "RECIPE",
            description = "Also check its engines, images, models and settings.")
    private @Nullable Path recipe;

    @Option(names = "--format", paramLabel = "FORMAT", description = "text, or json for a bug report. Default text.")
    String format = "text";

    @Mixin
    WhereFlags where = new WhereFlags();

    @Mixin
    PointFlags points = new PointFlags();

    @Override
    public ExitStatus run(Terminal terminal) throws IOException {
        boolean json = SettingValues.oneOf("--format", format, "text", "json").equals("json");
        RecipeOptions options = points.options(where).build();
        if (recipe == null && !options.equals(RecipeOptions.NONE)) {
            throw new IllegalArgumentException("those flags change a recipe, so name one: streamgauge doctor RECIPE");
        }
        Doctor doctor = recipe == null ? Doctor.ofMachine() : Doctor.of(RecipeFile.load(recipe), options);
        terminal.print(json ? doctor.json() : doctor.text());
        return ExitStatus.SUCCEEDED.provided(doctor.canRun());
    }
}

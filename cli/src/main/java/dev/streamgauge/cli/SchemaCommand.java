package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.toolkit.format.internal.RecipeSchema;
import picocli.CommandLine.Command;

/** Prints the JSON Schema of our own YAML. */
@Command(
        name = "schema",
        description = "Prints the JSON Schema of a recipe, with which an editor completes and checks its keys.")
final class SchemaCommand implements Subcommand {
    @Override
    public ExitStatus run(Terminal terminal) {
        terminal.print(RecipeSchema.json());
        return ExitStatus.SUCCEEDED;
    }
}

package dev.streamgauge.toolkit.recipe;

import static dev.streamgauge.toolkit.format.internal.RecipeOptions.NONE;
import static dev.streamgauge.toolkit.recipe.Plans.assertRefused;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.format.internal.RecipeFile;
import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import dev.streamgauge.toolkit.recipe.internal.DryRun;
import dev.streamgauge.toolkit.recipe.internal.RecipePlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.AbstractThrowableAssert;

/** What a recipe plans. Nothing is started. */
public final class Plans {
    private Plans() {}

    public static RecipePlan of(Path file) throws IOException {
        return of(file, NONE);
    }

    public static RecipePlan of(Path file, RecipeOptions options) throws IOException {
        return RecipePlan.of(RecipeFile.load(file), options, false);
    }

    public static String text(Path file) throws IOException {
        return text(file, NONE);
    }

    public static String text(Path file, RecipeOptions options) throws IOException {
        return new DryRun(of(file, options)).text();
    }

    /** The dry run's JSON, which has an object for each point. */
    public static List<?> points(Path file) throws IOException {
        return points(file, NONE);
    }

    public static List<?> points(Path file, RecipeOptions options) throws IOException {
        return (List<?>) Json.parse(new DryRun(of(file, options)).json());
    }

    /** The messages of the plan's warnings of one kind. */
    public static List<String> warnings(Path file, Finding.Kind kind) throws IOException {
        return of(file).findings().stream()
                .filter(finding -> finding.isWarning() && finding.kind().equals(kind))
                .map(Finding::message)
                .toList();
    }

    public static AbstractThrowableAssert<?, ?> assertRefused(Path file) {
        return assertRefused(file, NONE);
    }

    /** These two types mean bad input; any other is a defect. */
    public static AbstractThrowableAssert<?, ?> assertRefused(Path file, RecipeOptions options) {
        return assertThatThrownBy(() -> text(file, options))
                .isInstanceOfAny(IllegalArgumentException.class, IOException.class);
    }
}

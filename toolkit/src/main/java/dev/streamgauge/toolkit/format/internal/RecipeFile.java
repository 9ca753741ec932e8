package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.internal.store.RunFileWriter;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedReader;
import org.jspecify.annotations.Nullable;

/**
 * Loads a recipe's file, up to a size limit, and holds its path and its text with line endings normalized. If the file
 * is a stored result, it loads and holds that result's plan.
 */
public final class RecipeFile {
    private static final int MAX_LENGTH = 4 << 20;

    public final Path path;
    public final String text;

    /** This is null unless the file is a stored result. */
    final @Nullable RunPlan storedPlan;

    RecipeFile(Path path, String text) {
        this(path, text, null);
    }

    private RecipeFile(Path path, String text, @Nullable RunPlan storedPlan) {
        this.storedPlan = storedPlan;
        this.path = path;
        this.text = text.replace("\r\n", "\n").replace('\r', '\n');
    }

    public static RecipeFile load(Path path) throws IOException {
        if (Files.isRegularFile(path)
                && Arrays.asList(RunFileWriter.KIND, Journal.KIND, SummaryFile.KIND)
                        .contains(SummaryFile.kindOf(path))) {
            RunPlan plan = RunPlan.of(Summary.load(path));
            return new RecipeFile(path, plan.toJson(), plan);
        }
        try (Reader reader = InputFiles.reader(path)) {
            String text = IOUtils.toString(new BoundedReader(reader, MAX_LENGTH + 1));
            if (text.length() > MAX_LENGTH) {
                throw new IOException(
                        "it is over " + Text.count(MAX_LENGTH) + " characters, which is the limit; split it");
            }
            return new RecipeFile(path, text);
        } catch (IOException e) {
            throw new IOException("Cannot read the recipe " + path + ": " + Text.reason(e), e);
        }
    }

    /** Returns the file's name without its extension. */
    String stem() {
        return String.valueOf(path.getFileName()).replaceFirst("(?<=.)\\.[^.]*$", "");
    }
}

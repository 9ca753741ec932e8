import dev.streamgauge.result.RunResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Loads and saves each run of a sweep, so that files whose rows scale.py has multiplied are as the product would have written them. */
public class SaveAgain {
    public static void main(String[] args) throws Exception {
        try (Stream<Path> files = Files.walk(Path.of(args[0]))) {
            files.filter(file -> file.getFileName().toString().startsWith("fork-")).toList().parallelStream()
                    .forEach(file -> Uncheck.run(() -> RunResult.load(file).save(file)));
        }
    }
}

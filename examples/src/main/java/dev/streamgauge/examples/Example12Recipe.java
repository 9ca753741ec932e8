package dev.streamgauge.examples;

import dev.streamgauge.toolkit.recipe.Recipe;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A benchmark that is written as a YAML recipe can be run from Java too. This runs part of one on the simulator; leave
 * out {@code simulate()} to run it for real.
 *
 * <p>Notice that the report opens with its answer, and that {@code require()} would throw if an objective had been
 * missed.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example12Recipe</pre>
 */
public class Example12Recipe {
    public static void main(String[] args) throws IOException {
        Recipe.Outcome outcome = Recipe.load(Path.of("recipes/frontier.yaml"))
                .only("concurrency=(1|4)]")
                .simulate()
                .maxRequests(4)
                .onProgress(line -> {})
                .run();
        System.out.println(outcome.report());
        outcome.require();
    }
}

package dev.streamgauge.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds api.txt to the released list, which loses a member only with an upgrade step in the changelog. {@link PublicApiTest} holds the code to api.txt, and
 * alone could be satisfied by rewriting that file.
 */
class ReleasedApiTest {
    /** Users implement these, so a new abstract method would break their classes. */
    private static final Pattern IMPLEMENTED = Pattern.compile(".*\\.(Launcher|Dataset|Tokenizer|Observer|Evaluation)");

    private static final Pattern TYPE = Pattern.compile("(final class|class|interface) (\\S+)(?: : (.*))?");

    /** What programs can rely on, as "type: promise". */
    private static Set<String> promises(List<String> lines) {
        Set<String> promises = new LinkedHashSet<>();
        String type = "";
        for (String line : lines) {
            Matcher header = TYPE.matcher(line);
            if (header.matches()) {
                type = header.group(2);
                promises.add(type + ": " + header.group(1));
                // A class that is no longer final still does all that a final one did.
                promises.add(type + ": " + header.group(1).replaceFirst("^class", "final class"));
                for (String parent : Objects.toString(header.group(3), "Object").split(", (?![^<]*>)")) {
                    promises.add(type + ": is " + parent);
                }
                promises.add(type + ": is Object");
                // Every type has this method, whether it declares the method or inherits it.
                promises.add(type + ": String toString()");
            } else {
                promises.add(type + ": " + line.strip());
            }
        }
        return promises;
    }

    private static List<String> breaks(List<String> released, List<String> now) {
        Set<String> before = promises(released);
        Set<String> after = promises(now);
        Stream<String> lost = before.stream().filter(promise -> !after.contains(promise));
        Stream<String> demanded = after.stream()
                .filter(promise -> !before.contains(promise)
                        && promise.contains(": abstract ")
                        && mustBeWrittenByUsers(promise.replaceFirst(": .*", ""), before));
        return Stream.concat(lost.map(promise -> "lost " + promise), demanded.map(promise -> "added " + promise))
                .toList();
    }

    private static boolean mustBeWrittenByUsers(String type, Set<String> released) {
        return IMPLEMENTED.matcher(type).matches() || released.contains(type + ": is Annotation");
    }

    @Test
    void nothingThatTheFirstReleasePromisedIsBroken() throws IOException {
        List<String> released = Files.readAllLines(Path.of("src/test/resources/api-of-release-1.txt"));

        assertThat(breaks(released, Files.readAllLines(Path.of("../api.txt")))).isEmpty();
    }

    @Test
    void aLossAndANewDutyAreBreaksAndOtherAdditionsAreNot() {
        List<String> released = List.of(
                "interface a.Launcher", "    abstract void start()", "class a.B : C, D<E, F>", "    int size()");
        List<String> grown = List.of(
                "interface a.Launcher : G",
                "    abstract void start()",
                "    default void stop()",
                "class a.B : C, D<E, F>, H",
                "    int size()",
                "    int more()");
        List<String> broken = List.of(
                "interface a.Launcher",
                "    abstract void start()",
                "    abstract void stop()",
                "final class a.B : C",
                "    long size()");

        assertThat(breaks(released, grown)).isEmpty();
        assertThat(breaks(released, broken))
                .containsExactly(
                        "lost a.B: class",
                        "lost a.B: is D<E, F>",
                        "lost a.B: int size()",
                        "added a.Launcher: abstract void stop()");
    }
}

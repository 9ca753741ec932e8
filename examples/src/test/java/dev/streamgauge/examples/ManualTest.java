package dev.streamgauge.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows the manual's links, and compiles its Java blocks. Those of one page share their variables, in the order that
 * they are read.
 */
class ManualTest {
    private static final Pattern BLOCK = Pattern.compile("(?s)```java\n(.*?)```");
    private static final Pattern LINK = Pattern.compile("]\\(([^)#:]*)(?:#([^)]*))?\\)");
    private static final Pattern CLASS = Pattern.compile("(?ms)^((?:@[^\n]*\n)*)public class (.*?^})");
    private static final Pattern IMPORT = Pattern.compile("(?m)^import .*;");
    private static final Pattern PUBLIC_PACKAGE = Pattern.compile("dev\\.streamgauge(\\.[a-z]+)+");

    /** The fields and the method are what a page may use without declaring it. */
    private static final String FRAME = """
            import static dev.streamgauge.junit.RunResultAssert.assertThat;
            import java.nio.file.Path;
            import java.time.Duration;
            import java.util.List;
            import java.util.Map;
            import java.util.Random;
            import java.util.concurrent.atomic.DoubleAccumulator;
            import java.util.stream.Stream;
            import org.junit.jupiter.api.DynamicTest;
            import org.junit.jupiter.api.TestFactory;
            import org.junit.jupiter.api.Test;
            import org.junit.jupiter.api.extension.RegisterExtension;
            import org.testcontainers.containers.GenericContainer;
            %s
            class Page {
                static Workload load;
                static RunningServer server;
                static Launcher vllm;
                static Launcher vllm(boolean variant) { return vllm; }
                %s
                void read() throws Exception {
                    %s
                }
            }
            """;

    @TempDir
    Path folder;

    @Test
    void everyPageCompiles() throws IOException {
        int compiled = 0;
        for (Path page : pages()) {
            String code = javaIn(Files.readString(page));
            if (!code.isEmpty()) {
                assertThat(errorsIn(code)).as("the Java in %s", page).isEmpty();
                compiled++;
            }
        }
        assertThat(compiled).isPositive();
    }

    @Test
    void aMethodThatIsGoneIsReported() throws IOException {
        assertThat(errorsIn(javaIn("```java\nRunner.of(String.class).spoons(3);\n```")))
                .contains("spoons(int)");
    }

    private static String javaIn(String markdown) {
        return BLOCK.matcher(markdown).results().map(block -> block.group(1)).collect(joining("\n"));
    }

    private String errorsIn(String code) throws IOException {
        String imports = PUBLIC_PACKAGE
                .matcher(Files.readString(Path.of("../api.txt")))
                .results()
                .map(name -> "import " + name.group() + ".*;")
                .distinct()
                .collect(joining("\n"));
        String classes = CLASS.matcher(code)
                .results()
                .map(type -> type.group(1) + "public static class " + type.group(2))
                .collect(joining("\n"));
        String statements = IMPORT.matcher(CLASS.matcher(code).replaceAll("")).replaceAll("");
        String ownImports =
                IMPORT.matcher(code).results().map(MatchResult::group).collect(joining("\n"));
        Path source = Files.writeString(
                folder.resolve("Page.java"), FRAME.formatted(imports + ownImports, classes, statements));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        String classPath = System.getProperty("java.class.path");
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, errors, errors, "-proc:none", "-encoding", "UTF-8", "-cp", classPath, source.toString());
        return status == 0 ? "" : errors.toString();
    }

    @Test
    void everyLinkBetweenPagesLeadsSomewhere() throws IOException {
        List<Path> pages = new ArrayList<>(pages());
        Stream.of("README", "CONTRIBUTING", "CHANGELOG").forEach(name -> pages.add(Path.of("../" + name + ".md")));
        for (Path page : pages) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("a link in %s", page).exists();
                if (link.group(2) != null) {
                    assertThat(anchorsIn(target))
                            .as("%s in %s", link.group(), page)
                            .contains(link.group(2));
                }
            }
        }
    }

    private static List<String> anchorsIn(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.replaceAll("[^\\w -]", "")
                        .strip()
                        .toLowerCase(Locale.ROOT)
                        .replace(' ', '-'))
                .toList();
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("../docs"))) {
            return files.filter(file -> file.toString().endsWith(".md")).toList();
        }
    }
}

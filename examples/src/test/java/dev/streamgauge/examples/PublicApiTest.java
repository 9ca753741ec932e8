package dev.streamgauge.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Runner;
import dev.streamgauge.cuda.Cuda;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.junit.RunResultAssert;
import dev.streamgauge.rocm.Rocm;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.Platform;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.net.URISyntaxException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The public API of every module, members included, against the list in api.txt. */
class PublicApiTest {
    private static final List<Class<?>> TYPES = Stream.of(Runner.class, Rocm.class, Cuda.class, Report.class)
            .flatMap(PublicApiTest::classesBeside)
            .filter(PublicApiTest::isVisible)
            .sorted(Comparator.comparing(Class::getName))
            .toList();

    /** Maven gives a module as a folder of classes before it is packaged, and as a jar after. */
    private static Stream<Class<?>> classesBeside(Class<?> member) {
        try {
            Path place = Path.of(
                    member.getProtectionDomain().getCodeSource().getLocation().toURI());
            try (java.nio.file.FileSystem jar = Files.isDirectory(place) ? null : FileSystems.newFileSystem(place)) {
                Path root = jar == null ? place : jar.getPath("/");
                List<Class<?>> classes = new ArrayList<>();
                try (Stream<Path> files = Files.walk(root)) {
                    for (String name : files.map(file -> root.relativize(file).toString())
                            .filter(file -> file.endsWith(".class")
                                    && !file.contains("/internal/")
                                    && !file.endsWith("module-info.class"))
                            .toList()) {
                        classes.add(Class.forName(
                                name.replaceFirst("\\.class$", "").replace('/', '.'), false, member.getClassLoader()));
                    }
                }
                return classes.stream();
            }
        } catch (IOException | URISyntaxException | ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    private static boolean isVisible(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    private static Stream<String> members(Class<?> type) {
        return Stream.of(
                        Arrays.stream(type.getDeclaredFields()).map(field -> field.toGenericString()),
                        Arrays.stream(type.getDeclaredConstructors()).map(constructor -> constructor.toGenericString()),
                        Arrays.stream(type.getDeclaredMethods())
                                .filter(method -> !method.isSynthetic())
                                .map(method -> method.toGenericString()))
                .flatMap(lines -> lines)
                .filter(line -> line.startsWith("public "))
                .map(line -> line.replace(type.getName() + ".", "").replaceFirst("^public (synchronized )?", ""));
    }

    private static String withoutPackages(String signature) {
        return signature.replaceAll("\\b(?:[a-z]+\\.)+(?=[A-Z])", "");
    }

    @Test
    void itIsTheListedOne() throws IOException {
        List<String> lines = new ArrayList<>();
        for (Class<?> type : TYPES) {
            List<String> parents = Stream.concat(
                            Stream.ofNullable(type.getGenericSuperclass()), Arrays.stream(type.getGenericInterfaces()))
                    .map(Type::getTypeName)
                    .filter(name -> !name.equals("java.lang.Object") && !name.startsWith(SpecHolder.class.getName()))
                    .map(PublicApiTest::withoutPackages)
                    .toList();
            lines.add((type.isInterface()
                            ? "interface "
                            : Modifier.isFinal(type.getModifiers()) ? "final class " : "class ")
                    + type.getName()
                    + (parents.isEmpty() ? "" : " : " + String.join(", ", parents)));
            members(type)
                    .map(member -> "    " + withoutPackages(member))
                    .sorted()
                    .forEach(lines::add);
        }
        Path actual = Files.write(Path.of("target/api.txt"), lines);

        assertThat(actual)
                .as("if the change is meant, copy examples/target/api.txt over api.txt")
                .hasSameTextualContentAs(Path.of("../api.txt"));
    }

    @Test
    void itNamesOnlyJdkTypesAndPublicOnes() {
        assertThat(TYPES.stream()
                        .filter(type -> !type.getPackageName().endsWith(".junit"))
                        .flatMap(PublicApiTest::members))
                .noneMatch(member -> member.matches(".*(\\.internal\\.|\\b(io\\.netty|com\\.|org\\.|picocli\\.)).*"));
    }

    /** Protected members are left out of the list, so only the classes that are meant for other modules may be extended, and the one that AssertJ extends. */
    @Test
    void onlyLaunchersAndPlatformsCanBeExtended() {
        assertThat(TYPES)
                .filteredOn(type -> !type.isInterface() && !Modifier.isFinal(type.getModifiers()))
                .filteredOn(type -> Arrays.stream(type.getDeclaredConstructors())
                        .anyMatch(made -> made.toString().matches("(public|protected) .*")))
                .containsExactlyInAnyOrder(EngineLauncher.class, Platform.class, RunResultAssert.class);
    }

    @Test
    void onlyAGpuReadingIsOfAKindThatCannotGrow() {
        assertThat(TYPES)
                .filteredOn(type -> type.isEnum() || type.isRecord() || type.isSealed())
                .containsExactly(Gpu.class);
    }

    /** The descriptors are compiled apart from the classes, so the compiler does not notice a package that they lack. */
    @Test
    void everyPublicPackageIsExportedAndEveryInternalOneOfCoreReachesTheToolkit() throws IOException {
        String descriptors = "";
        for (String module : List.of("core", "launcher-rocm", "launcher-cuda", "toolkit")) {
            descriptors += Files.readString(Path.of("..", module, "src/main/module/module-info.java"))
                    .replaceAll("\\s+", " ");
        }
        Path sources = Path.of("../core/src/main/java");
        try (Stream<Path> folders = Files.walk(sources.resolve("dev/streamgauge/internal"))) {
            assertThat(descriptors)
                    .contains(folders.filter(Files::isDirectory)
                            .map(folder -> "exports "
                                    + sources.relativize(folder).toString().replace('/', '.')
                                    + " to dev.streamgauge.toolkit;")
                            .toList());
        }
        assertThat(descriptors)
                .contains(TYPES.stream()
                        .map(type -> "exports " + type.getPackageName() + ";")
                        .distinct()
                        .toList());
    }
}

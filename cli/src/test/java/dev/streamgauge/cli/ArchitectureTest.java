package dev.streamgauge.cli;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.streamgauge.internal.SpecHolder;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** It is in the last module so that it sees all the others. docs/architecture.md gives the reasons for these rules. */
class ArchitectureTest {
    /** The packages of core in each layer, from the lowest layer to the highest. */
    private static final List<String> LAYERS = List.of(
            "internal|workload|result|load|internal\\.(setting|metric|plan|spec|dataset|trace|samples|steadystate|measure|protocol|reading|replies"
                    + "|http|check|control|supply|observer|servermetrics|run|store)",
            "spi|server|internal\\.(engine|process|deploy|monitor|fleet)",
            "sim|internal\\.simulator",
            "bench|junit|internal\\.(folder|compare|judge|scenario|sweep|search|tune)",
            "(rocm|cuda|toolkit|cli)(\\..*)?");

    private static final int MAX_FILES_IN_A_PACKAGE = 24;

    private static final JavaClasses ALL = new ClassFileImporter()
            .withImportOption(place -> !place.contains("/test-classes/") && !place.contains("-tests.jar"))
            .importPackages("dev.streamgauge");

    private static String packageOf(JavaClass type) {
        return type.getPackageName().replaceFirst("^dev\\.streamgauge\\.", "");
    }

    private static int layerOf(JavaClass type) {
        return IntStream.range(0, LAYERS.size())
                .filter(layer -> packageOf(type).matches(LAYERS.get(layer)))
                .findFirst()
                .orElseThrow(() -> new AssertionError(type.getName() + " is in no layer"));
    }

    private static boolean isOurs(JavaClass type) {
        return type.getPackageName().startsWith("dev.streamgauge");
    }

    @Test
    void noLayerUsesAHigherOne() {
        assertThat(ALL.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> isOurs(use.getTargetClass())
                                && layerOf(use.getTargetClass()) > layerOf(use.getOriginClass()))
                        .map(use -> use.getDescription()))
                .isEmpty();
    }

    /** Tests have every library on their class path, so they would not notice one that users lack. */
    @Test
    void onlyTheJUnitPackageUsesTestLibraries() {
        assertThat(ALL.stream()
                        .filter(type -> !type.getPackageName().equals("dev.streamgauge.junit"))
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use ->
                                use.getTargetClass().getPackageName().matches("org\\.(assertj|junit|opentest4j).*")))
                .isEmpty();
    }

    /** The one exception is that a public class calls its implementation, which takes and returns public types. */
    @Test
    void packagesFormNoCycle() {
        SlicesRuleDefinition.slices()
                .matching("dev.streamgauge.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(
                        JavaClass.Predicates.resideOutsideOfPackage("..internal.."),
                        JavaClass.Predicates.resideInAPackage("..internal.."))
                .check(ALL);
    }

    @Test
    void theLauncherModulesUseNothingInternalOfCore() {
        assertThat(ALL.stream()
                        .filter(type -> packageOf(type).matches("(rocm|cuda).*"))
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> packageOf(use.getTargetClass()).startsWith("internal"))
                        .map(use -> use.getDescription()))
                .isEmpty();
    }

    @Test
    void everyApiClassHasThePrivateConstructorThatWrapsItsSpec() {
        assertThat(ALL.stream()
                        .filter(type -> type.isAssignableTo(SpecHolder.class)
                                && !type.getModifiers().contains(JavaModifier.ABSTRACT))
                        .filter(type -> !packageOf(type).matches("rocm|cuda")))
                .hasSizeGreaterThan(20)
                .allMatch(type -> type.getConstructors().stream()
                        .anyMatch(made -> !made.getModifiers().contains(JavaModifier.PUBLIC)
                                && made.getRawParameterTypes().size() == 1
                                && made.getRawParameterTypes().get(0).isRecord()));
    }

    @Test
    void noPackageHasManyMoreThanTwentyFiles() {
        assertThat(ALL.stream()
                        .filter(type ->
                                type.isTopLevelClass() && !type.getSimpleName().matches("package-info|.*Builder"))
                        .collect(groupingBy(ArchitectureTest::packageOf, counting())))
                .allSatisfy((name, files) -> assertThat(files).as(name).isLessThanOrEqualTo(MAX_FILES_IN_A_PACKAGE));
    }
}

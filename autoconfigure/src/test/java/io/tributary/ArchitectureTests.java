package io.tributary;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTests {

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.tributary");

    @Test
    void featuresHaveNoCycles() {
        slices().matching("io.tributary.(*)..").should().beFreeOfCycles().check(CLASSES);
        slices().matching("io.tributary.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void eachStageImportsOnlyThoseBeforeIt() {
        List<String> stages = List.of(
                "plan", "path", "config", "clients", "records", "pacing", "task", "calls", "holding", "wiring", "shape",
                "deploy", "streams");
        for (int stage = 1; stage < stages.size(); stage++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(stagePackages(stages.subList(0, stage)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(stagePackages(stages.subList(stage, stages.size())))
                    .check(CLASSES);
        }
    }

    @Test
    void theSharedMechanismsKnowNoKindOfStep() {
        noClasses()
                .that()
                .resideInAnyPackage("io.tributary.internal..", "io.tributary.topology..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.tributary.join..",
                        "io.tributary.function..",
                        "io.tributary.aggregate..",
                        "io.tributary.command..",
                        "io.tributary.table..")
                .check(CLASSES);
    }

    @Test
    void noPackageHasOverFifteenClasses() {
        assertThat(CLASSES.stream()
                        .filter(type ->
                                type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                        .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting())))
                .allSatisfy((name, classes) -> assertThat(classes).as(name).isLessThanOrEqualTo(15));
    }

    @Test
    void noStateIsKeptInAThreadLocal() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ThreadLocal.class)
                .check(CLASSES);
    }

    @Test
    void nothingUsesKafkasInternals() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.kafka..internals..")
                .check(CLASSES);
    }

    @Test
    void theApiNamesNoMachinery() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..internal..", "..autoconfigure")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.tributary..internal..")
                .check(CLASSES);
    }

    @Test
    void whatAClientNeedsKnowsNothingOfStreams() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "io.tributary.internal..",
                        "io.tributary.serde..",
                        "io.tributary.command",
                        "io.tributary.command.internal",
                        "io.tributary.command.internal.client")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.kafka.streams..")
                .check(CLASSES);
    }

    @Test
    void onlyOperationsUseTheOptionalLibraries() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..operations..", "..autoconfigure")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.micrometer.core..",
                        "org.springframework.boot.actuate..",
                        "org.springframework.boot.health..")
                .check(CLASSES);
    }

    @Test
    void everyAttributeHasADefault() {
        assertThat(CLASSES.stream()
                        .filter(JavaClass::isAnnotation)
                        .flatMap(type -> Stream.of(type.reflect().getDeclaredMethods())))
                .isNotEmpty()
                .allMatch(attribute -> attribute.getDefaultValue() != null);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(CLASSES.stream().map(JavaClass::getPackage))
                .allMatch(found -> found.isAnnotatedWith(NullMarked.class));
    }

    private static String[] stagePackages(List<String> stages) {
        return stages.stream()
                .map(stage -> "io.tributary.topology.internal." + stage)
                .toArray(String[]::new);
    }
}

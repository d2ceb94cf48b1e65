package io.tributary;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.tributary.kafka.internal.ForwardingHandler;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTests {

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.tributary");
    private static final List<String> STAGES = List.of("internal", "kafka", "plan", "runtime", "topology", "streams");

    @Test
    void featuresHaveNoCycles() {
        slices().matching("io.tributary.(*)..").should().beFreeOfCycles().check(CLASSES);
        slices().matching("io.tributary.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void eachStageImportsOnlyThoseBeforeIt() {

        for (int stage = 1; stage < STAGES.size(); stage++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(stagePackages(STAGES.subList(0, stage)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(stagePackages(STAGES.subList(stage, STAGES.size())))
                    .check(CLASSES);
        }
    }

    @Test
    void theSharedMechanismsKnowNoKindOfStep() {
        noClasses()
                .that()
                .resideInAnyPackage(stagePackages(STAGES))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.tributary.join..",
                        "io.tributary.function..",
                        "io.tributary.aggregate..",
                        "io.tributary.command..",
                        "io.tributary.table..",
                        "io.tributary.view..")
                .check(CLASSES);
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
    void onlyOnePackageStandsInForKafkasClients() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.tributary.kafka.internal")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(java.lang.reflect.Proxy.class, ForwardingHandler.class)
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
        return stages.stream().map(stage -> "io.tributary." + stage + "..").toArray(String[]::new);
    }
}

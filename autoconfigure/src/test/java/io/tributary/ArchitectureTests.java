package io.tributary;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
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
                .resideInAPackage("io.tributary.*.internal..")
                .check(CLASSES);
    }

    @Test
    void whatAClientNeedsKnowsNothingOfStreams() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "io.tributary.internal",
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
    void everyPackageIsNullMarked() {
        assertThat(CLASSES.stream().map(JavaClass::getPackage))
                .allMatch(found -> found.isAnnotatedWith(NullMarked.class));
    }
}

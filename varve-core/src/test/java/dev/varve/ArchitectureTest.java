package dev.varve;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the table of packages in docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.varve");
    private static final List<String> LAYERS = List.of(
            "storage",
            "project",
            "table",
            "engine",
            "model",
            "plan",
            "ingest",
            "maintain",
            "run",
            "inspect",
            "scaffold");

    @ParameterizedTest
    @CsvSource({
        "value,''",
        "storage,''",
        "project,''",
        "table,storage",
        "engine,storage",
        "model,project",
        "plan,model project",
        "ingest,engine storage project",
        "maintain,table engine storage project",
        "scaffold,ingest engine project",
        "run,storage project table engine model plan ingest maintain",
        "inspect,storage project table engine model plan maintain run"
    })
    void aPackageUsesOnlyThoseBelowIt(String layer, String allowed) {
        String[] forbidden = Stream.concat(
                        Stream.of("dev.varve"),
                        LAYERS.stream()
                                .filter(other -> !other.equals(layer) && !allowed.contains(other))
                                .map(other -> "dev.varve." + other + ".."))
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("dev.varve." + layer + "..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(forbidden)
                .check(CLASSES);
    }

    @ParameterizedTest
    @CsvSource({
        "dev.varve.table.kernel,io.delta..",
        "dev.varve.engine.duckdb,org.duckdb..",
        "dev.varve.engine.duckdb,java.sql.."
    })
    void aDependencyStaysInItsPackage(String home, String dependency) {
        noClasses()
                .that()
                .resideOutsideOfPackage(home)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(dependency)
                .check(CLASSES);
    }

    @Test
    void planningReadsNeitherFilesNorTheClock() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.varve.plan", "dev.varve.model")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.nio.file..", "java.io..")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(LocalDate.class, "now", ZoneId.class)
                .check(CLASSES);
    }

    @Test
    void theApiShowsNoInnerType() {
        List<String> leaks = CLASSES.stream()
                .filter(type -> type.getPackageName().equals("dev.varve")
                        && !type.isEquivalentTo(Internals.class)
                        && Modifier.isPublic(type.reflect().getModifiers()))
                .flatMap(type -> Stream.of(type.reflect().getMethods()))
                .map(Method::toGenericString)
                .filter(signature -> signature.matches(".*dev\\.varve\\.[a-z].*"))
                .toList();
        assertThat(leaks).isEmpty();
    }
}

package dev.varve;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.varve.catalog.Catalog;
import dev.varve.catalog.Environment;
import dev.varve.catalog.Lakehouse;
import dev.varve.catalog.WriteSession;
import dev.varve.project.DeclaredKind;
import dev.varve.schema.TableName;
import dev.varve.spi.OptionalParts;
import dev.varve.storage.FileCache;
import dev.varve.storage.Storage;
import dev.varve.table.Commit;
import dev.varve.table.DeltaTable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Clock;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the table of packages in docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.varve");

    /** The shared values, lowest first. Each may use those before it, and every other package may use them all. */
    private static final List<String> VALUES = List.of("error", "text", "schema", "time", "sql", "receipt");

    /** The other packages, lowest first. */
    private static final List<String> LAYERS = List.of(
            "project",
            "model",
            "plan",
            "storage",
            "parquet",
            "landing",
            "table.kernel",
            "table",
            "engine",
            "engine.duckdb",
            "cluster",
            "ingest.workbook",
            "ingest.format",
            "ingest.records",
            "ingest.typing",
            "ingest",
            "spi",
            "catalog",
            "bind",
            "quality",
            "run.context",
            "commit",
            "load",
            "build",
            "run",
            "upkeep",
            "dml",
            "export",
            "publish",
            "verify",
            "erase",
            "query",
            "inspect",
            "environment",
            "check",
            "testing",
            "scaffold",
            "",
            "json");

    private static String[] packages(Stream<String> names) {
        return names.map(name -> name.isEmpty() ? "dev.varve" : "dev.varve." + name)
                .toArray(String[]::new);
    }

    @Test
    void everyPackageHasItsLayerAndUsesOnlyThoseBelowIt() {
        List<String> all = Stream.concat(VALUES.stream(), LAYERS.stream()).toList();
        classes().should().resideInAnyPackage(packages(all.stream())).check(CLASSES);
        for (int i = 0; i < all.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(Stream.of(all.get(i))))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(all.stream().skip(i + 1)))
                    .check(CLASSES);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "model,project",
        "plan,model project",
        "storage,''",
        "table,storage parquet table.kernel",
        "engine,storage parquet",
        "ingest,ingest.workbook ingest.format ingest.records ingest.typing cluster landing engine parquet storage project"
    })
    void aLowPackageUsesOnlyTheValuesAndThese(String layer, String allowed) {
        List<String> used = List.of((layer + " " + allowed).strip().split(" ", -1));
        noClasses()
                .that()
                .resideInAPackage("dev.varve." + layer)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(LAYERS.stream().filter(other -> !used.contains(other))))
                .check(CLASSES);
    }

    @Test
    void loadingAndBuildingDoNotKnowEachOther() {
        noClasses()
                .that()
                .resideInAPackage("dev.varve.build")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.varve.load", "dev.varve.landing", "dev.varve.ingest..")
                .check(CLASSES);
    }

    @Test
    void aTableIsWrittenOnlyThroughAWriteSession() {
        noClasses()
                .that()
                .areNotAssignableTo(Catalog.class)
                .should()
                .callMethod(DeltaTable.class, "commit", Commit.class, Consumer.class)
                .check(CLASSES);
        noClasses()
                .that()
                .doNotBelongToAnyOf(WriteSession.class)
                .should()
                .callMethod(Catalog.class, "commit", Commit.class)
                .orShould()
                .callMethod(Catalog.class, "drop", TableName.class)
                .check(CLASSES);
        noClasses()
                .that()
                .doNotBelongToAnyOf(Lakehouse.class)
                .should()
                .callConstructorWhere(target(owner(equivalentTo(WriteSession.class))))
                .check(CLASSES);
        noClasses()
                .that()
                .doNotBelongToAnyOf(Lakehouse.class, Environment.class)
                .should()
                .callMethod(Storage.class, "lease", Runnable.class)
                .check(CLASSES);
    }

    /** Anything else asks the kind what to do. */
    @Test
    void onlyTheProjectAndTheKindsTellOneKindFromAnother() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.varve.project", "dev.varve.model")
                .should()
                .accessFieldWhere(target(owner(equivalentTo(DeclaredKind.class))))
                .check(CLASSES);
    }

    @Test
    void everyPortThatAPartImplementsIsInOnePackage() {
        classes()
                .that()
                .haveSimpleNameEndingWith("Provider")
                .should()
                .resideInAPackage("dev.varve.spi")
                .check(CLASSES);
        noClasses()
                .that()
                .doNotBelongToAnyOf(OptionalParts.class)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(ServiceLoader.class)
                .check(CLASSES);
    }

    /** The file cache orders its files by their time on the disk, which no other clock may set. */
    @Test
    void theTimeComesFromTheClockThatVarveWasOpenedWith() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(FileCache.class)
                .should()
                .callMethodWhere(describe(
                        "reads the time",
                        call -> call.getTarget()
                                .getFullName()
                                .matches("java\\.(time\\.\\w+\\.now|lang\\.System\\.currentTimeMillis)\\(.*")))
                .check(CLASSES);
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.varve")
                .should()
                .callMethod(Clock.class, "systemUTC")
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
                .dependOnClassesThat()
                .belongToAnyOf(Clock.class)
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

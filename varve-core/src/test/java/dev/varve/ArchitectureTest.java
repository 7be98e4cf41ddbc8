package dev.varve;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.storage.FileCache;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DeltaTable;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.Services;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.project.DeclaredKind;
import dev.varve.project.SourceFormat;
import dev.varve.project.changelog.DebeziumFormat;
import dev.varve.project.changelog.DebeziumPlaceholders;
import dev.varve.project.changelog.DmsFormat;
import dev.varve.spi.OptionalParts;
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

    /** All packages, lowest first. */
    private static final List<String> LAYERS = List.of("""
            shared.error shared.text shared.schema shared.time shared.sql shared.receipt
            project.changelog project project.model
            lake.lock lake.storage lake.parquet lake.landing lake.table.kernel lake.table lake.engine lake.engine.duckdb lake.cluster
            lake.python spi lake.catalog lake.migration lake.workspace
            pipeline.plan pipeline.index
            pipeline.ingest.workbook pipeline.ingest.format pipeline.ingest.records pipeline.ingest.typing pipeline.ingest
            pipeline.bind pipeline.quality pipeline.execution pipeline.commit pipeline.load pipeline.build pipeline.run
            command.upkeep command.dml command.export command.publish command.verify command.query command.why command.restated command.close command.environment
            command.erase command.inspect command.check command.testing command.scaffold
            api json""".split("\\s+"));

    private static String[] packages(Stream<String> names) {
        return names.map(name -> name.equals("api") ? "dev.varve" : "dev.varve." + name)
                .toArray(String[]::new);
    }

    @Test
    void everyPackageHasItsLayerAndUsesOnlyThoseBelowIt() {

        classes().should().resideInAnyPackage(packages(LAYERS.stream())).check(CLASSES);
        for (int i = 0; i < LAYERS.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(Stream.of(LAYERS.get(i))))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.stream().skip(i + 1)))
                    .check(CLASSES);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "pipeline.plan,project.*",
        "lake.lock,''",
        "lake.storage,lake.lock",
        "lake.table,lake.(storage|parquet|table.kernel)",
        "lake.engine,lake.(storage|parquet)",
        "pipeline.ingest,pipeline.ingest.*|project(.changelog)?|lake.(cluster|landing|engine|parquet|storage)"
    })
    void aLowPackageUsesOnlyWhatIsSharedAndThese(String layer, String allowed) {
        noClasses()
                .that()
                .resideInAPackage("dev.varve." + layer)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(
                        LAYERS.stream().filter(other -> !other.equals(layer) && !other.matches("shared.*|" + allowed))))
                .check(CLASSES);
    }

    @Test
    void loadingAndBuildingDoNotKnowEachOther() {
        noClasses()
                .that()
                .resideInAPackage("..pipeline.build")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..pipeline.load", "..lake.landing", "..pipeline.ingest..")
                .check(CLASSES);
    }

    @Test
    void theStepsOfThePipelineAreGivenWhatTheyUseAndNoWorkspace() {
        noClasses()
                .that()
                .resideInAPackage("dev.varve.pipeline..")
                .and()
                .resideOutsideOfPackage("..pipeline.run")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Workspace.class, Lakehouse.class, Services.class)
                .check(CLASSES);
    }

    /** An erase has to clear them. */
    @Test
    void onlyTheApiAndEraseKnowOfEnvironments() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.varve", "..command.environment", "..command.erase")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..command.environment")
                .check(CLASSES);
    }

    @Test
    void onlyTheProjectAndItsReadersTellOneFormatOfChangeLogFromAnother() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.varve.project", "..project.changelog", "..pipeline.ingest..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(DmsFormat.class, DebeziumFormat.class, DebeziumPlaceholders.class)
                .orShould()
                .accessFieldWhere(target(owner(equivalentTo(SourceFormat.class))))
                .check(CLASSES);
    }

    @Test
    void theMigrationIsAppliedWhereALakeIsOpenedAndNowhereElse() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..lake.migration", "..lake.workspace")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..lake.migration")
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
                .and()
                .resideOutsideOfPackage("..lake.catalog")
                .should()
                .callMethodWhere(target(owner(assignableTo(Catalog.class))).and(target(nameMatching("commit|drop"))))
                .check(CLASSES);
        noClasses()
                .that()
                .areNotAssignableTo(Lakehouse.class)
                .should()
                .callMethodWhere(target(owner(equivalentTo(WriteSession.class))).and(target(nameMatching("underLock"))))
                .check(CLASSES);
    }

    /** Anything else asks the kind what to do. */
    @Test
    void onlyTheProjectAndTheKindsTellOneKindFromAnother() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.varve.project", "..project.model")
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

    /** The file cache orders its files by their time on the disk, and a lease runs out in real time. No other clock may set those. */
    @Test
    void theTimeComesFromTheClockThatVarveWasOpenedWith() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(FileCache.class)
                .and()
                .resideOutsideOfPackage("..lake.lock")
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
        "dev.varve.lake.table.kernel,io.delta..",
        "dev.varve.lake.engine.duckdb,org.duckdb..",
        "dev.varve.lake.engine.duckdb,java.sql.."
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
                .resideInAnyPackage("dev.varve.pipeline.plan", "dev.varve.project.model")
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

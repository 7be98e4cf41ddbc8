package dev.varve.server;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ServerArchitectureTest {
    /** It may also use the port that it implements, and the values that have no part in reading or writing a lake. */
    @Test
    void theServerReachesTheLakeOnlyThroughThePublicApi() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "dev\\.varve\\.(?!(server|sqlport|json|spi|shared\\.(error|text|schema|time|sql))\\.)[a-z].*")
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("dev.varve.server", "dev.varve.sqlport"));
    }
}

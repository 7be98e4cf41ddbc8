package dev.varve.lake.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.Varve;
import dev.varve.lake.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The short ways to read a log give what Delta Kernel gives. */
class LogReaderTest {
    @RegisterExtension
    final Story story = new Story();

    private TableFolder folder() {
        return new TableFolder(new LocalStorage(story.root().resolve("lake")), "bronze/t");
    }

    private void commits(int count, String value) {
        story.source("t", "key: id, change_feed: true");
        for (int i = 0; i < count; i++) {
            story.deliver(
                            "t",
                            "2020-06-0" + (1 + i % 4),
                            i < 6 ? "id,v" : "id,v,w",
                            i + "," + value + (i < 6 ? "" : ",x"))
                    .run();
        }
    }

    private void assertAgreesWithKernel(OptionalLong version) {
        assertThat(folder().reader()
                        .read(version, Optional.empty())
                        .orElseThrow()
                        .log())
                .usingRecursiveComparison()
                .ignoringCollectionOrder()
                .withEqualsForFields(Object::equals, "domains")
                .isEqualTo(folder().kernel().replay(version).orElseThrow());
    }

    @Test
    void everyVersionReadsAsInKernel() {
        commits(13, "a");
        assertThat(story.root().resolve("lake/bronze/t/_varve.cache")).exists();
        LongStream.range(0, 13).forEach(version -> assertAgreesWithKernel(OptionalLong.of(version)));
        assertAgreesWithKernel(OptionalLong.empty());
    }

    @Test
    @Tag("slow")
    void aCacheThatIsCutOffOrAnotherTablesIsPassedOver() throws IOException {
        commits(12, "a");
        Path cache = story.root().resolve("lake/bronze/t/_varve.cache");
        byte[] whole = Files.readAllBytes(cache);
        byte[] altered = whole.clone();
        altered[whole.length / 2]++;
        for (byte[] damaged : List.of(Arrays.copyOf(whole, whole.length - 1), altered, new byte[0])) {
            Files.write(cache, damaged);
            assertAgreesWithKernel(OptionalLong.empty());
        }
        story.delete("lake");
        story.delete("landing");
        commits(12, "b");
        Files.write(cache, whole);
        assertAgreesWithKernel(OptionalLong.empty());
    }

    @Test
    void aProcessNoticesATableThatWasMadeAgainUnderTheSameVersion() {
        story.rows("create table t as select 1 as n");
        assertThat(story.rows("from t")).containsExactly("1");
        try (Varve other = Varve.open(story.root())) {
            other.sql("drop table t").close();
            other.sql("create table t as select 2 as n").close();
        }
        assertThat(story.rows("from t")).containsExactly("2");
    }

    @Test
    void anEraseLeavesNoValueInTheCache() {
        commits(12, "secret");
        story.varve().upkeep().erase("bronze.t", "v", "secret", Upkeep.Mode.CARRY_OUT);
        assertThat(story.root().resolve("lake/bronze/t/_varve.cache"))
                .content(ISO_8859_1)
                .doesNotContain("secret");
    }
}

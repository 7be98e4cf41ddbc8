package dev.varve.lake.table;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ColumnInfo;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeclaredColumnsTest {
    @RegisterExtension
    final Story story = new Story().source("t", "").deliver("t", D23, "Unit Price,n", "1.5,3");

    private List<String> descriptions(String table) {
        return story.varve().describe(table).columns().stream()
                .map(ColumnInfo::description)
                .filter(text -> !text.isEmpty())
                .toList();
    }

    @Test
    void aTypeHoldsTheOutputAndRefusesToChangeAValue() {
        story.model(
                        "m",
                        "columns: {price: 'decimal(6,2)', N: {type: integer}}",
                        "select unit_price as price, sum(n) as n from bronze.t group by all")
                .run();
        assertThat(story.columns("m")).containsExactly("price decimal(6,2)", "n integer");

        story.deliver("t", D24, "Unit Price,n", "1.505,3");
        assertThat(story.failure()).contains("price is declared as decimal(6,2)", "1.505");
        story.model("m", "columns: {prize: double}", "select unit_price as price from bronze.t");
        assertThat(story.failure()).contains("line 2", "Did you mean price?");
    }

    @Test
    void aDescriptionComesAndGoesWithoutARebuild() throws IOException {
        story.model("m", "", "select n from bronze.t").run();
        story.source("t", "columns: {Unit Price: {description: In euros}}");
        story.model("m", "columns: {n: {description: Unlike _slice and unit_price}}", "select n from bronze.t");

        assertThat(story.run().isIdle()).isTrue();
        assertThat(descriptions("bronze.t")).containsExactly("In euros");
        assertThat(descriptions("m")).containsExactly("Unlike _slice and unit_price");
        assertThat(Files.readString(
                        story.files("lake/bronze/t/_delta_log", "json").get(1)))
                .contains("\\\"comment\\\":\\\"In euros\\\"");

        story.source("t", "");
        assertThat(story.run().isIdle()).isTrue();
        assertThat(Files.readString(
                        story.files("lake/bronze/t/_delta_log", "json").get(2)))
                .contains("schemaString")
                .doesNotContain("comment");
    }
}

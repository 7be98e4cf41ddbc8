package dev.varve.dbt;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ImportReport;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataTestsTest {
    @RegisterExtension
    final Story story = new Story();

    private final DbtProject dbt = new DbtProject(story)
            .seed("parents", "", "id", "1", "2")
            .seed("raw", "", "id,v", "1,1")
            .model("m", "view", "from @raw");

    private RunReport run(String rows) {
        story.write("seeds/raw.csv", "id,v\n" + rows.replace(' ', '\n') + "\n");
        return story.varve().run(RunRequest.all());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            not_null        | 'column_name': 'v'                                   |                       | from @m | 1,1 | 1,
            not_null        | 'column_name': 'v + id'                              | 'where': 'id > 1'     | from @m | 1, ,1 | 2,
            unique          | 'column_name': 'v'                                   |                       | from @m | 1, 2, 3,1 | 1,1 2,1
            unique          | 'column_name': 'v'                                   | 'where': 'id % 9 > 1' | from @m | 1,1 2,1 | 2,1 3,1
            accepted_values | 'column_name': 'v', 'values': [1, 2]                 |                       | from @m | 1, 2,2 | 1,3
            accepted_values | 'column_name': 'v', 'values': ['1+1'], 'quote': false |                      | from @m | 1,2 | 1,1
            relationships   | 'column_name': 'v', 'field': 'id'                    |                       | from @parents, @m | 1, 2,2 | 1,3
            relationships   | 'column_name': 'v', 'field': 'id'                    | 'where': 'id > 1'     | from @parents, @m | 1,9 2, | 2,9
            relationships   | 'column_name': 'v', 'field': 'id'                    |                       | from @m | 5,6 6, | 5,6
            not_null        | 'column_name': 'v'                                   | 'error_if': '>1'      | from @m where v is null | 1, | 1, 2,
            positive        |                                                      |                       | from @m where v < 0 -- Why. | 1, 2,0 | 1,-1
            small           | | 'fail_calc': 'sum(v)', 'error_if': '> 5', 'warn_if': '> 5'                 | from @m | 1,2 2,3 | 1,3 2,3
            """)
    void aTestPassesAndFailsAsInDbt(
            String generic, String arguments, String config, String sql, String good, String bad) {
        ImportReport report = dbt.test(
                        generic, "m", requireNonNullElse(arguments, ""), requireNonNullElse(config, ""), sql)
                .imported();
        assertThat(report.unconverted()).isEmpty();
        assertThat(report.checks()).isOne();
        assertThat(run(good).failed()).isEmpty();
        assertThat(run(bad).failed()).extracting(RunReport.Failed::table).containsExactly("shop.m");
    }

    @Test
    void uniqueAndNotNullMakeAKeyUnlessOneOnlyWarns() throws IOException {
        for (String generic : List.of("unique", "not_null")) {
            dbt.test(generic, "m", "'column_name': 'v'", generic.equals("unique") ? "'severity': 'WARN'" : "", "")
                    .test(generic, "m", "'column_name': 'ID'", "", "");
        }
        assertThat(dbt.imported().checks()).isEqualTo(4);
        assertThat(Files.readString(story.root().resolve("models/shop/m.sql")))
                .contains("kind: table\nkey: id\n")
                .doesNotContain("id is");
        assertThat(run("1,1 2,1"))
                .matches(RunReport::succeeded)
                .extracting(RunReport::warnings)
                .asString()
                .contains("v is unique");
    }

    @Test
    void aTestOfATableAgainstItsOwnReaderGoesToThatReader() {
        dbt.model("after", "table", "select id from @m where id < 5")
                .test(
                        "relationships",
                        "m",
                        "'column_name': 'id', 'field': 'id'",
                        "",
                        "from @m anti join @after using (id)")
                .imported();
        assertThat(run("1,1").failed()).isEmpty();
        assertThat(run("7,1").failed()).extracting(RunReport.Failed::table).containsExactly("shop.after");
    }
}

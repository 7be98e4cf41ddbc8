package dev.varve.dbt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Servers;
import dev.varve.Story;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With the real sqlglot. */
@Tag("slow")
class DialectTest {
    @RegisterExtension
    final Story story = new Story().withPython();

    private final DbtProject dbt = new DbtProject(story).seed("raw", "", "id,day", "7,2024-01-31");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            snowflake  | select iff(id > 1, dateadd(month, 1, day), null)::date as a, id / 2 as b from DB.MAIN.RAW | 2024-02-29 3.5
            bigquery   | select date_diff(day, date '2024-01-01', day) as a, safe_divide(id, 0) as b from `db`.`main`.`raw` | 30 null
            redshift   | select datediff(day, '2024-01-01'::date, r.day) as a, id / 2 as b from @raw r | 30 3
            postgres   | select id / 2 / 2 * 4 as a, id / 2.0 + id::float / 2 as b from @raw | 4 7.0
            databricks | select date_format(day, 'yyyy') as a, "text" as b from `db`.`main`.`raw` | 2024 text
            """)
    void aQueryKeepsItsMeaning(String dialect, String query, String row) {
        dbt.model("m", "table", "-- Kept.\n" + query)
                .test(
                        "not_null",
                        "m",
                        "'column_name': 'a'",
                        "'where': 'nvl(1, 2) = 1'"
                                .replace("nvl", dialect.matches("bigquery|postgres") ? "coalesce" : "nvl"),
                        "");
        assertThat(dbt.imported(dialect).unconverted())
                .allMatch(note -> note.reason().matches("(Its / has become //|Compiling has fixed).*"));
        story.run();
        assertThat(story.rows("select a, b from shop.m")).containsExactly(row);
        assertThat(story.root().resolve("models/shop/m.sql")).content().contains("Kept.");
    }

    @Test
    void whatCannotBeTranslatedIsListedAndAMissingSqlglotIsNamed() {
        assertThat(dbt.model("m", "table", "select (").imported("snowflake").unconverted())
                .singleElement()
                .asString()
                .contains("sqlglot cannot translate it");
        assertThatThrownBy(() -> dbt.imported("oracle")).hasMessageContaining("--dialect takes snowflake");
        story.set("python", "{command: ['" + Servers.program("python-with-arrow") + "', -S]}");
        assertThatThrownBy(() -> dbt.imported("snowflake")).hasMessageContaining("--dialect needs sqlglot");
    }
}

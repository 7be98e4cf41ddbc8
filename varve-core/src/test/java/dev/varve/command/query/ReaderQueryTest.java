package dev.varve.command.query;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.varve.SqlRequest;
import dev.varve.Story;
import dev.varve.VarveException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReaderQueryTest {
    private static final List<String> GRANTS = List.of("gold.*", "silver.staff");

    @RegisterExtension
    final Story story = new Story().set("vars", "{secret_rate: 7}").source("people", "key: id, on_bad_row: quarantine");

    @BeforeEach
    void build() {
        story.deliver("people", D23, "id,team,code", "1,a,10", "2,hidden,classified");
        story.write("macros/m.sql", "create macro secret_macro(x) as x * $secret_rate;");
        story.rows("create table secret_lookup as select 1 as id, 'one' as word");
        story.model("silver.staff", "kind: snapshot", "select id from bronze.people")
                .model(
                        "gold.team",
                        "kind: view",
                        "select secret_macro(id) as n, code, word, _file from bronze.people join secret_lookup using (id) where team || code like 'a%'")
                .run();
    }

    private List<String> read(String query, String... path) {
        return story.rows(SqlRequest.of(query).granting(GRANTS, List.of(path)));
    }

    private String refusal(SqlRequest request) {
        return catchThrowableOfType(VarveException.class, () -> story.rows(request.granting(GRANTS, List.of())))
                .getMessage();
    }

    @Test
    void aGrantedViewWorksWithoutItsInputsAndShowsNoProvenance() {
        assertThat(read("from gold.team where code::int = 10")).containsExactly("7 10 one");
        assertThat(read("select column_name from (describe silver.staff)"))
                .containsExactly("id", "_inserted_at", "_slice");
        assertThat(
                        read(
                                "select name from (select table_name || '.' || column_name as name from information_schema.columns) order by 1"))
                .containsExactly("staff._inserted_at", "staff._slice", "staff.id", "team.code", "team.n", "team.word");
        assertThat(read("show tables")).containsExactly("gold.team null", "silver.staff null");
        assertThat(read("with secret_lookup as (select 5) select * from secret_lookup, gold.team"))
                .containsExactly("5 7 10 one");
        assertThat(read("explain from silver.staff"))
                .isNotEmpty()
                .noneMatch(line -> line.contains(story.root().toString()));
    }

    @Test
    void nothingElseCanBeReachedOrLearnt() {
        for (String rest : List.of(
                "bronze.people",
                "secret_lookup",
                "varve.bronze.people",
                "(describe bronze.people)",
                "(summarize secret_lookup)",
                "(show all tables)",
                "(show allowed_paths)",
                "query_table('bronze.people')",
                "duckdb_views",
                "duckdb_settings()",
                "pg_catalog.pg_class",
                "system.information_schema.character_sets",
                "(with recursive duckdb_views as (from duckdb_views union all from duckdb_views where false) from duckdb_views)",
                "'varve.yaml'",
                "read_text('varve.yaml')",
                "glob('lake/**')",
                "(select current_setting('allowed_paths'))",
                "(select 'allowed_paths'.current_setting())",
                "(select current_query())",
                "(select stats(code) from gold.team)",
                "(select pg_get_viewdef(1))",
                "(select json_serialize_plan('from gold.team'))",
                "(select $secret_rate)",
                "(select secret_macr(1))",
                "(select _sources from silver.staff)",
                "peopl")) {
            String query = "from gold.team, " + rest;
            String message = refusal(SqlRequest.of(query));
            for (String secret : List.of(
                    "people",
                    "secret_lookup",
                    "secret_macro",
                    "classified",
                    "varve$",
                    story.root().toString())) {
                assertThat(query.contains(secret) || !message.contains(secret))
                        .as(query + ": " + message)
                        .isTrue();
            }
        }
        for (String statement : List.of(
                "delete from secret_lookup",
                "copy (select 1) to 'x.csv'",
                "with c as (copy (select 1) to 'x.csv') from c",
                "set threads = 1",
                "select 1; select 2",
                "explain from gold.team",
                "explain analyze from silver.staff")) {
            assertThat(refusal(SqlRequest.of(statement))).as(statement).containsAnyOf("A reader can", "one SELECT");
        }
    }

    @Test
    void aHiddenTableIsRefusedInTheWordsOfOneThatIsNotThere() {
        assertThat(refusal(SqlRequest.of("from bronze.people")).replace("people", "nobody"))
                .isEqualTo(refusal(SqlRequest.of("from bronze.nobody")));
        assertThat(refusal(SqlRequest.of("from gold.team").at("bronze.people=0")))
                .isEqualTo(refusal(SqlRequest.of("from gold.team").at("bronze.nobody=0")));
    }

    @Test
    void aDamagedInputIsNotNamed() {
        Map<Path, Integer> sizes = story.files("lake/bronze", "parquet").stream()
                .collect(Collectors.toMap(
                        file -> file, file -> (int) file.toFile().length()));
        story.files("lake/bronze", "parquet").forEach(file -> story.write(file.toString(), "not parquet at all"));
        assertThat(refusal(SqlRequest.of("from gold.team")))
                .startsWith("gold.team cannot be read")
                .doesNotContain("people");
        story.files("lake/bronze", "parquet")
                .forEach(file -> story.write(file.toString(), new byte[requireNonNull(sizes.get(file))]));
        assertThat(refusal(SqlRequest.of("from gold.team")))
                .isEqualTo("The lake could not be read. Try again, or tell its owner.");
        story.delete("lake/bronze");
        assertThat(refusal(SqlRequest.of("from gold.team")))
                .startsWith("gold.team cannot be read")
                .doesNotContain("people");
    }

    @Test
    void aNameWithoutASchemaIsNeverAGuess() {
        story.rows("create table gold.staff partitioned by (id) as select range as id, 'x' as v from range(8, 10)");
        assertThat(read("select n from team")).containsExactly("7");
        assertThat(refusal(SqlRequest.of("from staff")))
                .isEqualTo("staff may be any of gold.staff, silver.staff. Name its schema.");
        assertThat(read("select id from staff where id = 9", "gold", "silver")).containsExactly("9");
        assertThat(read("select count(*) from staff s, gold.staff g where s.id = 9", "gold"))
                .containsExactly("2");
        assertThat(read("select max(id) from staff", "silver", "gold")).containsExactly("2");
    }

    @Test
    void aGrantMustNameSomethingAndAStarLeavesRejectsOut() {
        story.deliver("people", D24, "id,team,code", "1,a,10", "too,many,fields,here")
                .run();
        assertThat(story.rows(
                        SqlRequest.of("select name from (select table_name as name from information_schema.tables)")
                                .granting(List.of("bronze.*"), List.of())))
                .containsExactly("people");
        assertThat(story.rows(SqlRequest.of("select count(*) from bronze.people__rejects")
                        .granting(List.of("bronze.people__rejects"), List.of())))
                .containsExactly("1");
        story.set("readers", "{analysts: {password: x, tables: [glod.*]}}");
        assertThatThrownBy(story.varve().project()::readers).hasMessageContaining("there is no table glod.*");
    }
}

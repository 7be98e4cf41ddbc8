package dev.varve.lake.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.LocalLocation;
import dev.varve.lake.storage.Location;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.workspace.Services;
import dev.varve.project.Project;
import dev.varve.project.ProjectReader;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What every {@link Engine} must do, and the part of SQL that Varve asks of it. */
public abstract class EngineContract {
    private static final Services SERVICES = new Services(Map.of(), Clock.systemUTC());
    private final Scratch scratch = Scratch.temporary();
    private final EngineSession session = open();

    protected abstract SqlDialect dialect();

    private EngineSession open() {
        Project project = ProjectReader.parse(Path.of(""), Map.of("varve.yaml", ""), Map.of(), SERVICES);
        return SERVICES.engine(dialect(), project).open(ZoneId.of("Europe/Berlin"));
    }

    @AfterAll
    static void stopTheEngine() {
        SERVICES.close();
    }

    @AfterEach
    void close() {
        session.close();
        scratch.close();
    }

    private ParquetOutput write(String select) {
        return session.write(session.prepare(select), scratch);
    }

    private List<String> rows(Relation relation) {
        return session.query(relation.select()).stream()
                .map(row -> row.values().toString())
                .sorted()
                .toList();
    }

    private QueryOutline outline(String query) {
        return SERVICES.outline(SqlText.query(query, dialect()));
    }

    @Test
    void anOutlineNamesEveryTableButNoCte() {
        QueryOutline.Select found = (QueryOutline.Select)
                outline(
                        "with a as (select * from x.a), b as (select * from a, c)\nselect (select 1 from default.d), $slice from b\nwhere exists (select 1 from x.e) -- from x.f");
        assertThat(found.tables())
                .extracting(table -> table.name() + "@" + table.line())
                .containsExactlyInAnyOrder("x.a@1", "c@1", "d@2", "x.e@3");
        assertThat(found.usesWholeRows()).isFalse();
        assertThat(((QueryOutline.Select) outline("select * from a natural join b")).usesWholeRows())
                .isTrue();
        assertThat(((QueryOutline.Select) outline("select * from read_files('x')")).outsideReads())
                .hasSize(1);
        assertThat(outline("select 1\nfrom a where ) x"))
                .isInstanceOfSatisfying(
                        QueryOutline.Invalid.class,
                        invalid -> assertThat(invalid.line()).isEqualTo(2));
        assertThat(outline("delete from a")).isInstanceOf(QueryOutline.Invalid.class);
    }

    @Test
    void sessionsGiveOneNameToDifferentRows() {
        TableName name = TableName.parse("bronze.t");
        try (EngineSession other = open()) {
            session.define(name, "SELECT 1 AS n");
            other.define(name, "SELECT 2 AS n");
            String query = Sql.userSql("select t.n + (select max(bronze.t.n) from bronze.t) from bronze.t t");
            assertThat(session.query(query).get(0).number(0)).isEqualTo(2);
            assertThat(other.query(query).get(0).number(0)).isEqualTo(4);
        }
    }

    @Test
    void namesAndTextsStayWhatTheyAre() {
        String odd = "a'b\"c`d\\e\\' ${x} /*given 1*/ -- \n\0ü";
        String name = "a\"b`c'd.e";
        Relation stored = session.scan(Scan.of(write("SELECT " + Sql.text(odd) + " AS " + Sql.name(name))));
        assertThat(stored.schema().names()).containsExactly(name);
        assertThat(session.query(stored.select()).get(0).text(0)).isEqualTo(odd);
        assertThat(session.query("SELECT "
                                + session.jsonField(
                                        Sql.text(Json.object().put(name, 7).toString()), name))
                        .get(0)
                        .text(0))
                .isEqualTo("7");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "boolean|true",
                "byte|-8",
                "short|300",
                "integer|7",
                "long|9007199254740993",
                "float|1.1",
                "double|0.1",
                "decimal(38,2)|123456789012345678901234567890.10",
                "date|0001-01-01",
                "timestamp|1500-03-01T10:00:00.123456Z",
                "string|ß"
            })
    void aValueComesBackAsItWasWritten(String type, String text) {
        ParquetOutput written = write("SELECT " + Sql.literal(text, ColumnType.parse(type)) + " AS v");
        assertThat(written.schema().type("v")).contains(ColumnType.parse(type));
        assertThat(rows(session.scan(Scan.of(written)))).containsExactly("[" + text + "]");
        try (EngineSession embedded = SERVICES.embedded().open(ZoneId.of("UTC"))) {
            assertThat(embedded.query(embedded.scan(Scan.of(written)).select())
                            .get(0)
                            .text(0))
                    .isEqualTo(text);
        }
    }

    @Test
    void aTimeWithoutAZoneIsInTheProjects() {
        assertThat(rows(session.prepare(Sql.userSql("select cast('2020-06-25 12:00:00' as "
                        + (dialect() == SqlDialect.SPARK ? "timestamp_ntz" : "timestamp") + ") as t"))))
                .containsExactly("[2020-06-25T10:00:00Z]");
        assertThat(session.query("SELECT %s < %s"
                                .formatted(
                                        Sql.literal(session.earliestDate(), Scalar.TIMESTAMP),
                                        Sql.literal("0001-01-01", Scalar.DATE)))
                        .get(0)
                        .text(0))
                .isEqualTo("true");
    }

    @Test
    void statisticsAreTrueOrAbsent() {
        ParquetFile file = write(
                        "SELECT n, CAST(row(t) AS STRUCT(\"t\" VARCHAR)) AS s, CAST(d AS DOUBLE) AS d FROM (VALUES (3, 'b', 'NaN'), (-1, NULL, '1'), (NULL, 'a', '2')) AS v(n, t, d) ORDER BY n")
                .files()
                .get(0);
        assertThat(file.rows()).isEqualTo(3);
        assertThat(file.size()).isEqualTo(new File(file.location().uri()).length());
        assertThat(file.statistics())
                .containsEntry(List.of("n"), new ParquetFile.Statistics(1, Optional.of("-1"), Optional.of("3")))
                .containsEntry(List.of("s", "t"), new ParquetFile.Statistics(1, Optional.of("a"), Optional.of("b")))
                .containsEntry(List.of("d"), new ParquetFile.Statistics(0, Optional.empty(), Optional.empty()));
        assertThat(write("SELECT 1 AS n WHERE false").files())
                .singleElement()
                .extracting(ParquetFile::rows)
                .isEqualTo(0L);
    }

    @Test
    void aScanGoesByNameAndKnowsEachFilesPartitionAndDeletedRows() throws IOException {
        Path folder = Files.createDirectories(scratch.newFile("d").resolve("day=x %41 [*]"));
        Path one = Files.move(
                Path.of(write("SELECT a FROM (VALUES (1), (2), (3)) AS v(a) ORDER BY a")
                        .files()
                        .get(0)
                        .location()
                        .uri()),
                folder.resolve("a+b.parquet"));
        Location two = write("SELECT 'x' AS b, 4 AS a").files().get(0).location();
        Scan scan = new Scan(
                Schema.of(
                        new Column("a", Scalar.INTEGER),
                        new Column("day", Scalar.DATE),
                        new Column("b", Scalar.STRING)),
                List.of("day"),
                List.of(
                        new Scan.File(new LocalLocation(one), 0, Map.of("day", "2020-06-25"), List.of(1L), false),
                        new Scan.File(two, Map.of())));
        assertThat(rows(session.scanNumbered(scan)))
                .containsExactly("[1, 2020-06-25, null, 0, 0]", "[3, 2020-06-25, null, 0, 2]", "[4, null, x, 1, 0]");
    }

    @Test
    void partsAreCutIntoRangesThatDoNotOverlap() {
        Relation numbers = session.prepare("SELECT (n * 7) % 10 AS n FROM range(10) AS t(n)");
        Map<Long, ParquetOutput> parts =
                session.writeParts(numbers, numbers.schema(), new FileSplit("n % 2", List.of("n"), 3), scratch);
        assertThat(parts).containsOnlyKeys(0L, 1L);
        assertThat(parts.get(1L).files())
                .map(file -> file.statistics().get(List.of("n")))
                .map(range -> range.min().orElseThrow() + ".." + range.max().orElseThrow())
                .containsExactlyInAnyOrder("1..5", "7..9");
    }

    @Test
    void aCastChangesNoValueAndPairsFieldsByName() {
        Relation nested = session.prepare(
                "SELECT CAST(list_value(row(1, 2)) AS STRUCT(\"a\" INTEGER, \"b\" INTEGER)[]) AS v, CAST(1.5 AS DOUBLE) AS d");
        for (String leaf : List.of("integer", "long")) {
            assertThat(rows(nested.as(Schema.of(
                            new Column("v", ColumnType.parse("array<struct<c:string,b:" + leaf + ",a:integer>>"))))))
                    .containsExactly("[[{c=null, b=2, a=1}]]");
        }
        assertThatThrownBy(() -> rows(nested.as(Schema.of(new Column("d", Scalar.LONG)))))
                .isInstanceOf(QueryFailure.class)
                .hasMessage("d, as long, would change the value 1.5");
    }

    @Test
    void anErrorNamesItsLineOrItsTable() {
        assertThatThrownBy(() -> session.prepare(Sql.userSql("select 1 as a,\n\nnothing from range(1)")))
                .isInstanceOfSatisfying(
                        QueryFailure.class,
                        failure -> assertThat(failure.line()).hasValue(3));
        assertThatThrownBy(() -> session.prepare(Sql.userSql("select * from nowhere")))
                .isInstanceOfSatisfying(
                        QueryFailure.class,
                        failure -> assertThat(failure.missingTable()).contains("nowhere"));
        assertThatThrownBy(() -> session.prepare("SELECT 1 AS a, 2 AS A")).hasMessageContaining("two columns named");
    }
}

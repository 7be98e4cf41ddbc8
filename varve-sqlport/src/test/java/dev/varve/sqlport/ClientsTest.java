package dev.varve.sqlport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.ColumnInfo;
import dev.varve.QueryResult;
import dev.varve.Servers;
import dev.varve.json.JsonText;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.ValueText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** psql, and SQLAlchemy with pandas. */
@Tag("slow")
class ClientsTest {
    @RegisterExtension
    final Port port = new Port();

    private String run(String program, String... arguments) throws IOException {
        Map<String, String> environment = Map.of(
                "PGHOST",
                "127.0.0.1",
                "PGPORT",
                String.valueOf(port.number()),
                "PGUSER",
                "analysts",
                "PGPASSWORD",
                Port.PASSWORD,
                "PGDATABASE",
                "varve");
        Process client = Servers.start(
                program,
                environment,
                Stream.concat(Stream.of(Servers.program(program).toString()), Stream.of(arguments))
                        .toList());
        int code = client.onExit().join().exitValue();
        String output = Files.readString(Path.of("target", program + ".log"));
        assertThat(code).as(output).isZero();
        return output;
    }

    private String psql(String command) throws IOException {
        return run("psql", "-XAt", "-v", "ON_ERROR_STOP=1", "-v", "FETCH_COUNT=3", "-P", "null=NULL", "-c", command);
    }

    @Test
    void psqlListsAndDescribesTheGrantedTables() throws IOException {
        port.hr();
        assertThat(psql("\\dt")).isEqualTo("silver|staff|table|analysts\n");
        assertThat(psql("\\dt bronze.*")).doesNotContain("employees");
        assertThat(psql("\\d+")).contains("gold|it|view", "Who works where").hasLineCount(2);
        assertThat(psql("\\d silver.staff"))
                .startsWith("id|bigint|")
                .contains("_slice|date|")
                .hasLineCount(4);
        assertThat(psql("\\d+ staff")).contains("The department's");
        assertThat(psql("\\d+ gold.it")).startsWith("id|bigint|").doesNotContain("employees");
        assertThat(psql("\\dn")).isEqualTo("gold|analysts\nsilver|analysts\n");
        assertThat(psql("\\l")).startsWith("varve|");
    }

    @Test
    void psqlShowsEveryTypeAsVarveSqlHasIt() throws IOException {
        port.everyType();
        for (String table : List.of("gold.types", "gold.local")) {
            for (ColumnInfo column : port.story.varve().describe(table).columns()) {
                String query = "select %s from %s order by id".formatted(column.name(), table);
                String[] shown =
                        run("psql", "-XAt0", "-P", "null=NULL", "-c", query).split("\0", -1);
                try (QueryResult expected = port.story.varve().sql(query)) {
                    int row = 0;
                    for (List<Object> values : expected) {
                        assertThat(plain(shown[row++], column.type()))
                                .as(column.name())
                                .isEqualTo(values.get(0) == null ? "NULL" : ValueText.text(values.get(0)));
                    }
                }
            }
        }
    }

    private static String plain(String shown, String type) {
        return shown.equals("NULL")
                ? shown
                : switch (type) {
                    case "boolean" -> String.valueOf(shown.equals("t"));
                    case "float", "double" -> ValueText.text(Double.valueOf(shown));
                    case "binary" -> ValueText.text(HexFormat.of().parseHex(shown.substring(2)));
                    case "timestamp" ->
                        OffsetDateTime.parse(shown.replace(' ', 'T').replaceFirst("[+-]\\d\\d$", "$0:00"))
                                .toInstant()
                                .toString();
                    case "timestamp_ntz" -> shown.replace(' ', 'T');
                    default -> shown;
                };
    }

    @ParameterizedTest
    @ValueSource(strings = {"psycopg2", "psycopg"})
    void sqlAlchemyReflectsTheTablesAndPandasReadsThem(String driver) throws IOException {
        port.hr().everyType().granting("gold.*, silver.staff");
        ObjectNode expected = Json.object();
        for (String table : List.of("types", "local")) {
            try (QueryResult rows = port.story.varve().sql("from gold." + table + " order by id")) {
                expected.put(table, JsonText.of(rows));
            }
        }
        String script = """
                import base64, datetime, decimal, json, sys
                import pandas, sqlalchemy
                engine = sqlalchemy.create_engine(f"postgresql+{sys.argv[1]}://")
                lake = sqlalchemy.inspect(engine)
                print(lake.get_schema_names(), sorted(lake.get_table_names("gold")), lake.get_view_names("gold"))
                print(lake.has_table("staff", "silver"), lake.has_table("employees", "bronze"), lake.get_table_comment("staff", "silver"))
                print([(c["name"], str(c["type"]), c["comment"]) for c in lake.get_columns("staff", "silver")][:2])
                print(lake.get_pk_constraint("staff", "silver")["constrained_columns"], lake.get_foreign_keys("staff", "silver"), lake.get_indexes("staff", "silver"))
                every = sqlalchemy.MetaData()
                every.reflect(engine, schema="gold", views=True)
                print([str(column.type) for column in every.tables["gold.types"].columns])

                def same(got, wanted):
                    if isinstance(got, (bytes, memoryview)):
                        return bytes(got) == base64.b64decode(wanted)
                    if isinstance(got, datetime.datetime) and got.tzinfo:
                        got = got.astimezone(datetime.UTC)
                    if isinstance(got, datetime.date):
                        return got == type(got).fromisoformat(wanted)
                    return got == wanted

                with engine.connect() as connection:
                    for table, text in json.loads(sys.argv[2]).items():
                        exact, rows = json.loads(text, parse_float=decimal.Decimal), json.loads(text)
                        found = connection.execute(every.tables["gold." + table].select().order_by("id")).mappings().all()
                        for got, plain, digits in zip(found, rows, exact, strict=True):
                            for name, value in got.items():
                                assert same(value, (digits if isinstance(value, decimal.Decimal) else plain)[name]), (name, value)
                    query = sqlalchemy.text("select count(*) as n from silver.staff where _slice = :day and id > :id and name like :name")
                    print(pandas.read_sql(query, connection, params={"day": datetime.date(2020, 6, 25), "id": 1, "name": "%e%"}).n[0])
                    streaming = connection.execution_options(stream_results=True)
                    print([len(part) for part in pandas.read_sql("select * from silver.staff", streaming, chunksize=5)])
                print(pandas.read_sql_table("types", engine, schema="gold").shape)
                """;
        assertThat(run("python", "-c", script, driver, expected.toString()).lines())
                .containsExactly(
                        "['gold', 'silver'] ['local', 'types'] ['it']",
                        "True False {'text': 'Who works where'}",
                        "[('id', 'BIGINT', None), ('name', 'TEXT', \"The department's\")]",
                        "[] [] []",
                        "['INTEGER', 'BOOLEAN', 'SMALLINT', 'SMALLINT', 'INTEGER', 'BIGINT', 'REAL', 'DOUBLE PRECISION', 'NUMERIC(12, 2)', 'NUMERIC(38, 10)', "
                                + "'TEXT', 'BYTEA', 'DATE', 'TIMESTAMP', 'JSON', 'JSON', 'JSON']",
                        "1",
                        "[5, 3]",
                        "(4, 17)");
    }

    private String resource(String name) throws IOException {
        return IOUtils.resourceToString("/dev/varve/sqlport/clients/" + name, UTF_8);
    }

    private void orders() {
        port.story.timezone("Europe/Berlin").rows("""
        create table gold.orders as from (values (1::bigint, 'a_b', 4.00::decimal(10,2), 0.12345678::double, date '2020-06-24', timestamptz '2020-06-24 10:00Z'),
        (2, 'Ann', 10.55, 0.5, date '2020-06-25', timestamptz '2020-06-25 10:00Z'), (3, null, null, null, date '2020-07-01', timestamptz '2020-06-30 23:00Z')) t(id, name, amount, rate, day, placed)""");
        port.story.rows("create table secret as select 1 as n");
        port.granting("gold.*");
    }

    @Test
    void asyncpgSendsEachParameterInItsOwnType() throws IOException {
        orders();

        assertThat(run("python-with-drivers", "-c", resource("with_asyncpg.py")).lines())
                .containsExactly(
                        "['int8', 'numeric', 'date', 'timestamptz', 'text', 'float8']",
                        "[2]",
                        "[1, 3]",
                        "8.00 3 1 day, 0:00:00 [1, 2, 3]",
                        "3");
    }

    @Test
    void psqlOdbcListsTablesAndComparesWithoutRounding() throws IOException {
        orders();

        assertThat(run("python-with-drivers", "-c", resource("with_odbc.py")).lines())
                .containsExactly(
                        "[('gold', 'orders')]",
                        "['int8', 'text', 'numeric', 'float8', 'date', 'timestamptz']",
                        "[] [] [] []",
                        "[2]",
                        "2020-06-26 00:00:00 0.62345678");
    }

    @Test
    void nodePostgresLeavesItsParametersUntyped() throws IOException {
        orders();

        assertThat(run("node-with-pg", "-e", resource("with_node.js")).lines())
                .containsExactly(
                        "[{\"count\":\"1\"}]",
                        "[{\"id\":\"1\",\"due\":\"4.760\"},{\"id\":\"3\",\"due\":null}]",
                        "[{\"id\":\"3\"}]");
    }

    @Test
    void supersetChartsATableWithATimeFilter() throws IOException {
        orders();

        assertThat(run(
                                "python-with-superset",
                                "-c",
                                resource("with_superset.py"),
                                port.story.root().toString())
                        .lines()
                        .filter(line -> line.startsWith("chart ")))
                .containsExactly("chart day [('2020-06-25', 10.55)]", "chart placed [('2020-06-25', 10.55)]");
    }
}

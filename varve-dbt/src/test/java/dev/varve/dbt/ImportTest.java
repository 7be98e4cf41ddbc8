package dev.varve.dbt;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.ImportReport;
import dev.varve.InvalidRequestException;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportTest {
    @RegisterExtension
    final Story story = new Story();

    private final DbtProject dbt = new DbtProject(story).seed("raw", "", "id,tier", "1,a", "2,b");

    private String text(String file) throws IOException {
        return Files.readString(story.root().resolve(file));
    }

    @Test
    void aModelReadsAsAPersonWouldHaveWrittenIt() throws IOException {
        String copy = " __dbt__cte__base as (\nselect id from @raw\n)";
        dbt.model("base", "ephemeral", "select id from @raw")
                .model("plain", "incremental", "with" + copy + " select __dbt__cte__base.id from __dbt__cte__base");
        dbt.node(
                "model",
                "long_name",
                "-- Why.\n\n\n\nwith" + copy
                        + ",  raw as (select 7 as id)   \nselect '@' as s, id from raw, (from __dbt__cte__base) b(n), @raw r(m)",
                """
                'alias': 'order', 'schema': 'Marts', 'description': 'All: of it', 'tags': ['daily', 'a,b'], 'columns': {'id': {'description': 'Its id'}},
                'config': {'materialized': 'table', 'group': 'g', 'meta': {'varve': {'cluster_by': ['id']}}}""");
        dbt.manifest.set("groups", DbtProject.json("{'group.g': {'name': 'g', 'owner': {'name': 'Finance'}}}"));

        assertThat(dbt.imported())
                .extracting(ImportReport::models, ImportReport::sources)
                .containsExactly(3, 1);
        assertThat(text("models/shop/base.sql")).isEqualTo("/*---\nkind: view\n---*/\nselect id from shop.raw\n");
        assertThat(text("models/shop/plain.sql"))
                .isEqualTo("/*---\nkind: table\n---*/\nselect base.id from shop.base\n");
        assertThat(text("models/marts/order.sql")).isEqualTo("""
                /*---
                kind: table
                description: 'All: of it'
                owner: Finance
                tags: [daily, a b]
                columns:
                  id: {description: Its id}
                cluster_by: [id]
                ---*/
                -- Why.

                with raw as (select 7 as id)
                select '@' as s, id from raw, (from shop.base) b(n), shop.raw r(m)
                """);
        story.run();
        assertThat(story.count("marts.order")).isEqualTo(4);
    }

    @Test
    void aSeedHasTheNamesAndTypesThatDbtGivesIt() {
        dbt.manifest.withObjectProperty("metadata").put("adapter_type", "postgres");
        dbt.seed(
                        "all",
                        "'delimiter': ';', 'column_types': {'zip': 'varchar(5)', 'price': 'numeric(5, 2)', 'r': 'real'}",
                        "id;_id;zip;code;whole;part;big;day;at;zoned;fine;flag;none;word;price;r",
                        "1;x;007;007;1.0;1.5;1,200;2024-01-31;2024-01-31 10:00:00;2024-01-31T10:00:00+01:00;2024-01-31 10:00:00.5;TRUE;;yes;1.5;0.5",
                        "2;y;;NULL;2;2;3;;;;;false;;null;;")
                .imported();
        story.run();
        assertThat(story.columns("shop.all"))
                .containsExactly(
                        "id long",
                        "zip string",
                        "code long",
                        "whole long",
                        "part double",
                        "big long",
                        "day date",
                        "at timestamp_ntz",
                        "zoned timestamp",
                        "fine string",
                        "flag boolean",
                        "none long",
                        "word string",
                        "price decimal(5,2)",
                        "r float");
        assertThat(story.rows("select _id, zip, code, big, word, price from shop.all order by id"))
                .containsExactly("x 007 7 1200 yes 1.50", "y null null 3 null null");
    }

    @Test
    void whatTheDatabaseDidToASeedAViewDoes() {
        dbt.seed(
                        "odd",
                        "'column_types': {'ok': 'boolean', 'price': 'numeric'}",
                        "Order ID,ok,price,share\r",
                        "1,t,28.8404,5%")
                .imported();
        story.run();
        assertThat(story.rows("select \"Order ID\", ok, price, share from shop.odd"))
                .containsExactly("1 true 28.840 5");
    }

    @Test
    void aSourceTakesItsSettingsOrWaitsForThem() {
        dbt.node(
                "source",
                "orders",
                "",
                "'source_name': 'app', 'loaded_at_field': 'at', 'meta': {'varve': {'files': 'landing/orders_{date}.csv'}}");
        dbt.node("source", "users", "", "'source_name': 'app'");
        dbt.node("source", "same", "", "'source_name': 'app', 'identifier': 'raw'");
        ImportReport report =
                dbt.model("m", "table", "select id, _loaded from @orders").imported();
        assertThat(report.unconverted())
                .extracting(ImportReport.Unconverted::name)
                .containsExactly("app.users");
        assertThat(report.slices()).singleElement().asString().contains("shop.orders", "watermark: {column: at}");
        story.deliver("orders", "2020-06-23", "id,_loaded", "1,x").run("+shop.m");
        assertThat(story.rows("select id, _loaded from shop.m")).containsExactly("1 x");
    }

    @Test
    void aSnapshotKeepsAHistoryThatItsReadersSeeInDbtsColumns() {
        dbt.model("stored", "table", "from @raw")
                .model(
                        "now",
                        "table",
                        "select id, tier, dbt_valid_from::date as since from @snap where dbt_valid_to is null");
        dbt.node(
                "snapshot",
                "snap",
                "from @stored",
                "'config': {'materialized': 'snapshot', 'unique_key': 'id || ^x^', 'check_cols': 'all'}");
        assertThat(dbt.imported().unconverted())
                .singleElement()
                .asString()
                .contains("snap", "under history", "key that is gone");
        story.runOn("2020-06-23");
        story.write("seeds/raw.csv", "id,tier\n1,c\n2,b\n");
        assertThat(story.runOn("2020-06-26").warnings()).isEmpty();
        assertThat(story.count("shop.snap")).isEqualTo(3);
        assertThat(story.rows("select id, tier, since from shop.now order by 1"))
                .containsExactly("1 c 2020-06-26", "2 b 2020-06-23");
    }

    @Test
    void namesAndDescriptionsStayText() {
        String hostile = "---*/ select 1; ${HOME} \"\n# x: [";
        dbt.node(
                        "model",
                        "m",
                        "select 1 as a",
                        "'alias': '../../x; drop', 'schema': '../up', 'config': {'materialized': 'table'}")
                .put("description", hostile);
        dbt.node("model", "v", "select 1 as a", "")
                .putObject("columns")
                .putObject("a")
                .put("description", hostile);
        ((ObjectNode) dbt.manifest.at("/nodes/raw")).put("description", hostile);
        assertThat(dbt.imported().written()).contains("models/up/x_drop.sql");
        story.run();
        assertThat(Stream.of("up.x_drop", "shop.raw")
                        .map(table -> story.varve().describe(table).description()))
                .containsOnly(hostile);
        assertThat(story.rows("select a from shop.v")).containsExactly("1");
    }

    @Test
    void aSecondImportRewritesOnlyWhatNobodyHasEdited() throws IOException {
        story.write("varve.yaml", "# Ours.\nsources:\n    # Mine.\n    own: {files: own.csv}\n\ntimezone: UTC\n");
        Stream.of("a", "b", "c", "d").forEach(name -> dbt.model(name, "table", "select 1 as v"));
        dbt.seed("edited", "", "id", "1").seed("gone", "", "id", "1").imported();
        assertThat(dbt.imported().written()).isEmpty();

        story.write("models/shop/a.sql", "select 5 as v");
        story.write("models/shop/sub/d.sql", text("models/shop/d.sql"));
        story.delete("models/shop/d.sql");
        story.write("varve.yaml", text("varve.yaml").replace("seeds/edited.csv", "other.csv"));
        Stream.of("a", "b", "d").forEach(name -> dbt.model(name, "table", "select 2 as v"));
        dbt.manifest.withObjectProperty("nodes").remove(List.of("c", "gone"));
        ImportReport report = dbt.seed("raw", "", "id,more", "1,x")
                .seed("later", "", "id", "1")
                .imported();

        assertThat(report.kept())
                .containsExactly("models/shop/a.sql", "models/shop/sub/d.sql", "varve.yaml: shop.edited");
        assertThat(report.unconverted())
                .extracting(ImportReport.Unconverted::name)
                .containsExactly("a", "d");
        assertThat(report.written())
                .containsExactly("models/shop/b.sql", "varve.yaml: shop.later", "varve.yaml: shop.raw");
        assertThat(report.removed()).containsExactly("models/shop/c.sql", "varve.yaml: shop.gone");
        assertThat(text("varve.yaml"))
                .startsWith("# Ours.\nsources:\n    # Mine.\n    own: {files: own.csv}\n")
                .contains("other.csv", "more: string")
                .endsWith("\ntimezone: UTC\n");
        assertThat(story.varve().tables())
                .containsExactly("own", "shop.a", "shop.b", "shop.d", "shop.edited", "shop.later", "shop.raw");
    }

    @Test
    void nothingIsDroppedInSilence() {
        dbt.node("operation", "on-run-end-0", "vacuum", "");
        dbt.node("model", "py", "", "'language': 'python'");
        dbt.node("model", "hooked", "select 1", "'config': {'post-hook': [{'sql': 'analyze'}]}");
        dbt.node("model", "inc", "from @raw", "'config': {'materialized': 'incremental', 'unique_key': 'id'}");
        dbt.node("model", "written", "select '2024-01-01'", "'raw_code': '2024-01-01'");
        dbt.node("model", "moody", "select 1", "'raw_code': '{% if flags.WHICH %}'");
        dbt.model("clock", "view", "select current_date")
                .model("fixed", "view", "select '2024-01-01'")
                .model("spine", "view", "select 1 as generated_number")
                .model("foreign", "view", "from other.t")
                .model("broken", "view", "select top 1 a b c");
        dbt.manifest.set("exposures", DbtProject.json("{'e': {'name': 'board'}}"));
        Map<String, String> reasons = dbt.imported().unconverted().stream()
                .collect(toMap(ImportReport.Unconverted::name, ImportReport.Unconverted::reason));
        Map<String, String> expected = Map.of(
                "on-run-end-0",
                "no hooks",
                "py",
                "models/shop/py.py",
                "hooked",
                "post-hook",
                "inc",
                "The kind merge would fit",
                "clock",
                "current_date",
                "fixed",
                "2024-01-01",
                "spine",
                "generate_series",
                "foreign",
                "other.t",
                "broken",
                "cannot parse",
                "board",
                "no exposures");
        assertThat(reasons.remove("moody")).contains("after dbt build --full-refresh");
        assertThat(reasons).containsOnlyKeys(expected.keySet());
        expected.forEach((name, words) -> assertThat(reasons.get(name)).contains(words));
    }

    @ParameterizedTest
    @CsvSource({
        "old,Compile it with dbt 1.7 or later",
        "new,Upgrade Varve",
        "cut,is cut off",
        "other,is not a manifest",
        "parsed,has no compiled query for m",
        "itself,compiled without --full-refresh",
        "results,compiled without --full-refresh",
        "within,Name another folder"
    })
    void aManifestThatWillNotDoWritesNothing(String fault, String message) {
        ObjectNode model = dbt.node(
                "model",
                "m",
                fault.equals("parsed") ? "" : fault.equals("itself") ? "from @m" : "from @raw",
                "'config': {'materialized': 'incremental'}, 'original_file_path': 'models/m.sql'");
        if (fault.equals("results")) {
            model.put("raw_code", "{% if is_incremental() %}");
            story.write("target/run_results.json", "{\"metadata\": {\"invocation_id\": \"one\"}, \"args\": {}}");
        } else if (fault.equals("within")) {
            Stream.of("dbt_project.yml", "models/m.sql").forEach(file -> story.write(file, "x"));
        }
        String json = dbt.manifest.toString();
        Path file = story.write(
                "target/manifest.json",
                Map.of(
                                "old",
                                json.replace("v12", "v10"),
                                "new",
                                json.replace("v12", "v13"),
                                "cut",
                                json.substring(0, 300),
                                "other",
                                "[]")
                        .getOrDefault(fault, json));
        assertThatThrownBy(() -> story.varve().importDbt(file, null))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(message);
        assertThat(story.files("", "lock")).isEmpty();
        assertThat(story.root().resolve("models/shop")).doesNotExist();
        assertThat(story.root().resolve("varve.yaml")).isEmptyFile();
    }
}

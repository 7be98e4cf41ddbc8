package dev.varve;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** delta-rs, through its Python package, as another reader and writer. */
@Tag("slow")
class DeltaRsTest {
    @RegisterExtension
    final Story story = new Story();

    /** Runs a script in which {@code path} is the table's folder, and returns the lines that it prints. */
    private List<String> python(String table, String script) throws IOException {
        Process python = Servers.start(
                "delta-rs",
                Map.of(),
                List.of(
                        Servers.program("python").toString(),
                        "-u",
                        "-c",
                        "import os, sys, pyarrow as pa\nfrom deltalake import DeltaTable, write_deltalake\npath = sys.argv[1]\n"
                                + script + "\nos._exit(0)",
                        story.root().resolve("lake/default/" + table).toString()));
        int exit = python.onExit().join().exitValue();
        List<String> lines = Files.readAllLines(Path.of("target/delta-rs.log"));
        assertThat(exit).as(String.join("\n", lines)).isZero();
        return lines;
    }

    @ParameterizedTest
    @ValueSource(strings = {"'nan'", "1/0", "-1/0"})
    void aFileWithANumberThatHasNoBoundHidesNoRows(String odd) throws IOException {
        story.source("t", "")
                .deliver("t", D23, "id", "1", "2")
                .model("m", "kind: snapshot", "select id, if(id = 1, (" + odd + ")::double, 5) as x from bronze.t")
                .run();

        assertThat(python("m", """
                for test in [("x", "=", 5.0), ("id", "=", 2)]:
                    print(DeltaTable(path).to_pyarrow_table(filters=[test])["id"].to_pylist())""")).containsExactly("[2]", "[2]");
    }

    @Test
    void aLoadedTableStaysOpenToItAndRemembersItsFiles() throws IOException {
        List<Path> file = List.of(story.write("a.csv", "id\n1\n"));
        story.varve().load("t", file, LoadMode.APPEND);
        python(
                "t",
                "write_deltalake(path, pa.table({'id': [2]}), mode='append')\nDeltaTable(path).create_checkpoint()");

        assertThat(story.varve().load("t", file, LoadMode.APPEND).warnings())
                .singleElement()
                .asString()
                .contains("appended before");
        assertThat(story.rows("select id from t order by id")).containsExactly("1", "2");
        assertThat(story.varve().describe("t").properties()).isEmpty();
    }

    @Test
    void arraysAndMapsThatItDeclaresWithoutNullsStaySo() throws IOException {
        python("t", """
                item = pa.field("element", pa.int64(), nullable=False)
                schema = pa.schema([("a", pa.list_(item)), ("s", pa.struct([("m", pa.map_(pa.string(), item.with_name("value")))]))])
                write_deltalake(path, pa.table({"a": [[1]], "s": [None]}, schema))""");

        assertThatThrownBy(() -> story.rows("insert into t (a) values ([2, null])"))
                .hasMessageContaining("in a hold no nulls");
        assertThatThrownBy(() -> story.rows("update t set s = {m: map {'k': null}}"))
                .hasMessageContaining("in s hold no nulls");
        story.varve().load("t", List.of(story.write("a.json", "{\"a\": [3], \"added\": 1}")), LoadMode.APPEND);
        assertThat(python("t", """
                print(DeltaTable(path).schema().fields[0].type.contains_null)
                print(sorted(DeltaTable(path).to_pyarrow_table()["a"].to_pylist()))""")).containsExactly("False", "[[1], [3]]");
    }

    @Test
    void aNanThatItWritesIsFound() throws IOException {
        python("t", "write_deltalake(path, pa.table({'x': [1.0, float('nan'), 1.0]}))");

        assertThat(story.rows("select x from t where isnan(x) union all select x from t where x <> 1"))
                .containsExactly("NaN", "NaN");
    }
}

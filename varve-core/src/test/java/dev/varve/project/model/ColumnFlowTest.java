package dev.varve.project.model;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.ColumnLineage;
import dev.varve.Story;
import dev.varve.law.Readers;
import dev.varve.law.SmallValues;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ColumnFlowTest {
    private static final List<Readers.Reader> READERS =
            Stream.concat(Readers.COMMON.stream(), Readers.DUCKDB.stream()).toList();
    private static final Story ALL = SmallValues.define(new Story(), "table");

    @RegisterExtension
    final Story story = new Story();

    /** Each reader is a view, of which a model takes the whole row. */
    @BeforeAll
    static void defineReaders() {
        IntStream.range(0, READERS.size())
                .forEach(i -> ALL.model("v" + i, "kind: view", READERS.get(i).query())
                        .model("r" + i, "", "select hash(q) as h from v" + i + " q"));
    }

    @AfterAll
    static void close() {
        ALL.close();
    }

    static IntStream readers() {
        return IntStream.range(0, READERS.size());
    }

    @ParameterizedTest
    @MethodSource("readers")
    void aQueryUsesTheseColumns(int number) {
        assertThat(ALL.varve().columnInputs("r" + number, "h").inputs())
                .extracting(ColumnLineage::column)
                .as(READERS.get(number).query())
                .containsExactlyInAnyOrderElementsOf(READERS.get(number).columns());
    }

    private static Stream<String> lines(ColumnLineage node, String indent) {
        return Stream.concat(
                Stream.of((indent + node.table() + " " + node.column() + " " + node.how() + " "
                                + String.join(",", node.headers()))
                        .stripTrailing()),
                (node.inputs() == null ? node.readers() : node.inputs())
                        .stream().flatMap(next -> lines(next, indent + " ")));
    }

    @Test
    void aColumnIsFollowedToItsHeadersAndToItsUsers() {
        story.source("t", "delivery: delta, key: id, columns: {pay: {was: salary}}")
                .deliver("t", D23, "ID,Team,Pay,Mail", "1,a,10,x")
                .model("people", "kind: view", "select * from bronze.t")
                .model("pay", "", "select p.team, sum(pay) as pay from people p group by 1")
                .model("top", "expect: [{check: team <> '', else: drop}]", "select pay, team from pay")
                .run();
        assertThat(lines(story.varve().columnInputs("top", "PAY"), ""))
                .containsExactly(
                        "top pay null",
                        " pay pay copy",
                        "  bronze.t pay derive Pay,salary",
                        "  bronze.t id filter ID",
                        "  bronze.t team filter Team",
                        " pay team filter",
                        "  bronze.t team copy Team",
                        "  bronze.t id filter ID");
        assertThat(lines(story.varve().columnReaders("bronze.t", "pay"), ""))
                .containsExactly("bronze.t pay null Pay,salary", " pay pay derive", "  top pay copy");
        assertThat(story.varve().columnReaders("bronze.t", "mail").readers()).isEmpty();
        assertThatThrownBy(() -> story.varve().columnInputs("top", "tema")).hasMessageContaining("team");
    }
}

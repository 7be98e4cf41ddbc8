package dev.varve.pipeline.ingest.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvParserTest {
    private static List<GridRow> parse(String text) throws IOException {
        List<GridRow> rows = new ArrayList<>();
        try (CsvParser parser = new CsvParser(new StringReader(text), CsvDialect.STANDARD)) {
            for (GridRow row = parser.next(); row != null; row = parser.next()) {
                rows.add(row);
            }
        }
        return rows;
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void aQuotedFieldKeepsItsLineBreakAndTheNextRecordKnowsItsLine(String end) throws IOException {
        List<GridRow> rows = parse("1,\"a," + end + "\"\"b\"\"\"" + end + "2,");
        assertThat(rows).map(GridRow::texts).containsExactly(List.of("1", "a," + end + "\"b\""), List.of("2", ""));
        assertThat(rows).map(GridRow::line).containsExactly(1L, 3L);
    }

    @Test
    void aStrayQuoteSpoilsOnlyItsOwnRecordWhoseTextIsKept() throws IOException {
        List<GridRow> rows = parse("1,\"5\" nail\n2,screw\n");
        assertThat(rows.get(0).problem()).contains("text follows a closing quote");
        assertThat(rows.get(0).raw().get()).isEqualTo("1,\"5\" nail");
        assertThat(rows.get(1).problem()).isNull();
    }

    @Test
    void aQuoteThatIsNeverClosedIsReportedWithItsLine() {
        assertThatThrownBy(() -> parse("1,a\n2,\"b\n3,c\n")).hasMessageContaining("opens in line 2");
    }
}

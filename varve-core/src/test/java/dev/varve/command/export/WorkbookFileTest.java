package dev.varve.command.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.QueryResult;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WorkbookFileTest {
    @RegisterExtension
    final Story story = new Story().timezone("Europe/Berlin");

    @Test
    void textStaysTextAndNoDigitIsLost() throws IOException {
        Path file = story.root().resolve("x.xlsx");
        try (QueryResult rows = story.varve().sql("""
                select '=1+1', '007', ' a ', 'a' || chr(1) || chr(13) || '_x000D_😀', 123456789012345, 1234567890123456789, 2.50, 'nan'::double, true,
                       date '2020-06-25', date '1899-12-31', timestamptz '2020-06-25 10:00:00Z', [1, 2]""")) {
            assertThat(rows.writeWorkbook(file)).isEqualTo(1);
        }

        List<Object> values = new ArrayList<>();
        try (XSSFWorkbook book = new XSSFWorkbook(Files.newInputStream(file))) {
            for (Cell cell : book.getSheetAt(0).getRow(1)) {
                values.add(
                        switch (cell.getCellType()) {
                            case STRING -> cell.getStringCellValue();
                            case BOOLEAN -> cell.getBooleanCellValue();
                            default ->
                                cell.getCellStyle().getDataFormatString().contains("yy")
                                        ? cell.getLocalDateTimeCellValue()
                                        : (Object) cell.getNumericCellValue();
                        });
            }
        }
        assertThat(values)
                .containsExactly(
                        "=1+1",
                        "007",
                        " a ",
                        "a\u0001\r_x000D_😀",
                        123456789012345.0,
                        "1234567890123456789",
                        2.5,
                        "NaN",
                        true,
                        LocalDateTime.parse("2020-06-25T00:00"),
                        "1899-12-31",
                        LocalDateTime.parse("2020-06-25T12:00"),
                        "[1,2]");
    }

    @Test
    void moreRowsThanASheetHoldsAreRefused() {
        try (QueryResult rows = story.varve().sql("select null::int as n from range(1048576)")) {
            assertThatThrownBy(() -> rows.writeWorkbook(story.root().resolve("x.xlsx")))
                    .hasMessageContaining("1,048,575 rows");
        }
        assertThat(story.root().resolve("x.xlsx")).doesNotExist();
    }
}

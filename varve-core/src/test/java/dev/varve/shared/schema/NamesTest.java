package dev.varve.shared.schema;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
    @ParameterizedTest
    @CsvSource({"Province/State,province_state", "' Größe (m²) ',größe_m", "Long_,long", "%,''"})
    void aHeaderBecomesAPlainName(String header, String name) {
        assertThat(ColumnNames.normalize(header)).isEqualTo(name);
    }

    @Test
    void headersMatchByTheirLettersAndDigitsHoweverAccentsAreEncoded() {
        assertThat(ColumnNames.fold("Cafe\u0301 No. 2")).isEqualTo(ColumnNames.fold("café_no2"));
    }

    @Test
    void aTableNameIgnoresCaseAndTheDefaultSchema() {
        assertThat(TableName.parse("Default.Staff"))
                .isEqualTo(TableName.parse("staff"))
                .hasToString("staff");
        assertThat(TableName.parse("silver.staff").rejects().owner()).hasToString("silver.staff");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.b.c", "../etc", "a/b", "_varve", "a.", ""})
    void aNameThatIsUnsafeAsAFolderIsNoTableName(String text) {
        assertThat(TableName.tryParse(text)).isEmpty();
    }
}

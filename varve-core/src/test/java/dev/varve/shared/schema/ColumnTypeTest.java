package dev.varve.shared.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnTypeTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "BIGINT|long",
                "decimal(10, 2)|decimal(10,2)",
                "map<text, array<int>>|map<string,array<integer>>",
                "struct<a: date, b: bool>|struct<a:date,b:boolean>"
            })
    void aTypeMayBeWrittenInTheUsualWays(String written, String shown) {
        assertThat(ColumnType.parse(written)).hasToString(shown);
    }

    @ParameterizedTest
    @ValueSource(strings = {"strng", "decimal(39,0)", "decimal(2,3)", "array<long", "long long"})
    void whatIsNoTypeIsRefused(String text) {
        assertThatThrownBy(() -> ColumnType.parse(text)).hasMessageContaining("is not a type");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "array<struct<a:long,b:date>>|array<struct<a:long>>|true",
                "struct<a:long>|struct<a:long,b:date>|false",
                "double|long|false"
            })
    void oldFilesStayOnlyIfAStructHasGainedAField(String type, String written, boolean stay) {
        assertThat(ColumnType.parse(type).reads(ColumnType.parse(written))).isEqualTo(stay);
    }
}

package dev.varve.pipeline.ingest.typing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.shared.schema.SettledType.DecimalMark;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParsedNumberTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1,234.5|POINT|1234.5",
                "1.234,5|COMMA|1234.5",
                "12,34,567|POINT|1234567",
                "−1’000|POINT|-1000",
                ".5|POINT|0.5"
            })
    void groupsAndMarksAreTakenOut(String text, DecimalMark mark, String plain) {
        assertThat(ParsedNumber.parse(text, mark).plain()).isEqualTo(plain);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1,23", "1,234,5", "1.2.3", "-", "1 2", "0x1F"})
    void aTextWithIrregularGroupsIsNoNumber(String text) {
        assertThat(ParsedNumber.parse(text, DecimalMark.POINT)).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "007,CODE",
        "+49170,SIGNED",
        "+491701234567,CODE",
        "99999999999999999999,CODE",
        "1e3,DOUBTFUL",
        "555 123,DOUBTFUL",
        "0.5,PLAIN"
    })
    void aSpellingMayShowThatNoQuantityIsMeant(String text, ParsedNumber.Spelling spelling) {
        assertThat(ParsedNumber.parse(text, DecimalMark.POINT).spelling()).isEqualTo(spelling);
    }

    @ParameterizedTest
    @CsvSource({"0.1,true", "0.30000000000000004,true", "9007199254740993,false", "1e999,false"})
    void aNumberFitsADoubleOnlyIfItComesBackTheSame(String text, boolean fits) {
        assertThat(ParsedNumber.ofNumber(text).fitsDouble()).isEqualTo(fits);
    }
}

package dev.varve.shared.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WordsTest {
    private static final List<String> NAMES =
            List.of("follows", "cron", "key", "silver.staff", "gold.staff", "silver.sales", "Europe/Berlin");

    @ParameterizedTest
    @CsvSource({
        "corn,cron",
        "keys,key",
        "FOLLOW,follows",
        "silver.staf,silver.staff",
        "gld.staff,gold.staff",
        "sales,silver.sales",
        "berlin,Europe/Berlin"
    })
    void aSlipGetsTheNameThatWasMeant(String typed, String meant) {
        assertThat(Words.suggest(typed, NAMES)).isEqualTo(" Did you mean " + meant + "?");
    }

    @ParameterizedTest
    @CsvSource({"columns", "silver.orders", "id"})
    void anotherWordGetsNoSuggestion(String typed) {
        assertThat(Words.suggest(typed, NAMES)).isEmpty();
    }

    @Test
    void withoutACloseNameTheChoicesAreListed() {
        assertThat(Words.suggestOrList("columns", List.of("key", "follows"))).isEqualTo(" Choose from follows, key.");
    }
}

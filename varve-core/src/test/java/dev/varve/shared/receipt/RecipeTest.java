package dev.varve.shared.receipt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RecipeTest {
    private static Recipe recipe(String query, String key) {
        return Recipe.of(Map.of("query", query, "key", key), Json.object());
    }

    @Test
    void reformattingAQueryChangesNoHash() {
        assertThat(recipe("select a -- the id\nfrom t", "a").hash())
                .isEqualTo(recipe("select a from t;", "a").hash());
    }

    @Test
    void aChangeIsFoundInThePartThatHasIt() {
        Recipe before = recipe("from t", "a");
        Recipe after = recipe("from  t", "b");
        assertThat(after.hash()).isNotEqualTo(before.hash());
        assertThat(after.differences(before)).containsExactly("key");
    }

    @Test
    void textThatMovesFromOnePartToAnotherChangesTheHash() {
        assertThat(Digest.of("ab", "c")).isNotEqualTo(Digest.of("a", "bc"));
    }
}

package dev.varve.shared.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class SqlTextTest {
    @Test
    void aParameterInAStringOrACommentIsLeftAlone() {
        SqlText query =
                new SqlText("select $slice, '$slice', $$ $slice $$, \"$slice\" -- $slice\n/* /* $slice */ $slice */;");
        assertThat(query.parameters()).hasSize(1);
        assertThat(query.bind(Map.of("slice", "1"))).startsWith("select 1, '$slice'");
    }

    @Test
    void commentsAndSpacingDoNotChangeAQuerysMeaning() {
        assertThat(new SqlText("select a,b -- why\nfrom  t;").normalized())
                .isEqualTo(new SqlText("select a , b /* */ from t").normalized());
        assertThat(new SqlText("select 'a  b'").normalized()).isNotEqualTo(new SqlText("select 'a b'").normalized());
    }

    @Test
    void aBackslashEscapesAQuoteOnlyInSparksDialect() {
        String query = "select 'a\\', $slice, '";
        assertThat(new SqlText(query, SqlDialect.DUCKDB).parameters()).hasSize(1);
        assertThat(new SqlText(query, SqlDialect.SPARK).parameters()).isEmpty();
    }

    @Test
    void quotedTextStaysOneToken() {
        String hostile = "x'; drop table t; -- \"";
        assertThat(new SqlText(Sql.text(hostile) + " " + Sql.name(hostile)).tokens())
                .extracting(SqlText.Token::type)
                .containsExactly(SqlText.TokenType.STRING, SqlText.TokenType.QUOTED_NAME);
    }
}

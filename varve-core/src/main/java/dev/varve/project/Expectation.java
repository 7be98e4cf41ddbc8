package dev.varve.project;

import dev.varve.error.UserError;
import dev.varve.sql.Sql;
import dev.varve.sql.SqlDialect;
import dev.varve.sql.SqlText;
import dev.varve.text.Words;
import java.util.List;

/** @param check an SQL condition that each row should meet */
public record Expectation(String name, String check, Action action) {
    public enum Action {
        FAIL,
        WARN,
        DROP,
        QUARANTINE
    }

    static Expectation read(YamlValue item, SqlDialect dialect) {
        item.allow(List.of("name", "check", "else"));
        String check = item.get("check").as(text -> condition(text, dialect));
        return new Expectation(
                item.get("name").optional().orElse(check),
                check,
                item.get("else").choice(Action.FAIL));
    }

    /** A condition goes into a query between brackets, so it must not be able to leave them. */
    static String condition(String text, SqlDialect dialect) {
        int depth = 0;
        List<SqlText.Token> tokens = new SqlText(Sql.group(text), dialect).tokens();
        for (int i = 0; i < tokens.size(); i++) {
            SqlText.Token token = tokens.get(i);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (token.is(";") || (depth == 0) != (i == tokens.size() - 1) || tokens.size() < 3) {
                throw new UserError(Words.quote(text) + " is not one SQL condition. Check its brackets and quotes.");
            }
            if (token.is("select")) {
                throw new UserError(
                        "a condition sees one row at a time, and takes no subquery. Join in a model instead.");
            }
        }
        return text;
    }
}

package dev.varve.pipeline.build;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.project.TableRules;
import dev.varve.shared.error.Failure;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.TextOrder;
import java.util.List;
import java.util.stream.IntStream;

/** Makes sure that the text by which a model orders its rows is written in one way, and so has an order. */
final class TextOrderCheck {
    private TextOrderCheck() {}

    static void of(Relation query, TableRules rules, EngineSession session) {
        for (String column : rules.orderBy()) {
            if (TextOrder.applies(column, query.schema(), rules.alphabetical())) {
                check(column, query, session);
            }
        }
    }

    private static void check(String column, Relation query, EngineSession session) {
        String value = Sql.name(column);
        for (Row first :
                session.query("SELECT %s FROM %s WHERE %1$s IS NOT NULL LIMIT 1".formatted(value, query.from()))) {
            List<String> spellings = TextOrder.spellingsOf(first.text(0));
            if (spellings.isEmpty()) {
                throw new Failure(TextOrder.refusal(column, List.of(first.text(0))));
            }
            Row misfits = session.query(spellings.stream()
                            .map(spelling ->
                                    "min(CASE WHEN NOT %s THEN %s END)".formatted(Sql.matches(value, spelling), value))
                            .collect(joining(", ", "SELECT ", " FROM " + query.from())))
                    .get(0);
            if (IntStream.range(0, spellings.size()).noneMatch(misfits::isNull)) {
                throw new Failure(TextOrder.refusal(column, List.of(first.text(0), misfits.text(0))));
            }
        }
    }
}

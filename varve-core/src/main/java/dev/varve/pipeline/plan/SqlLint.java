package dev.varve.pipeline.plan;

import dev.varve.project.Expectation;
import dev.varve.project.ModelQuery;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlText;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds names that SQL resolves without an error, and not to what their authors meant. */
record SqlLint(ResolvedModel resolved, Function<TableName, Schema> columns) {
    private static final Pattern LOOKUP = Pattern.compile(
            "(?i)\\bin \\( select (?:distinct )?([a-z_]\\w*) from (\\w+(?: \\. \\w+)?) (?:\\)|where\\b)");

    Stream<String> all() {
        List<ModelQuery> checks = resolved.model().rules().checks().stream()
                .map(Expectation.Check::condition)
                .toList();
        return Stream.concat(
                        checks.stream().flatMap(this::ofShadowedRow),
                        Stream.concat(Stream.of(resolved.model().query()), checks.stream())
                                .map(ModelQuery::sql)
                                .flatMap(sql -> Stream.concat(ofLookups(sql), ofQuotedParameters(sql))))
                .distinct();
    }

    /** A subquery's table without an alias takes the name by which a check knows its row. */
    private Stream<String> ofShadowedRow(ModelQuery check) {
        String name = Pattern.quote(resolved.name().table());
        String sql = check.sql().normalized();
        boolean shadows = Pattern.compile("(?i)\\b(from|join) (\\w+ \\. )?" + name + " where\\b")
                .matcher(sql)
                .find();
        boolean compares = Pattern.compile("(?i)[=<>] " + name + " \\. |\\b" + name + " \\. \\w+ [=<>]")
                .matcher(sql)
                .find();
        return shadows && compares
                ? Stream.of(
                        "In a check of %s, \"%s\" stands for the subquery's table, and not for the row that is being checked. Give that table an alias."
                                .formatted(resolved.name(), resolved.name().table()))
                : Stream.empty();
    }

    private Stream<String> ofLookups(SqlText sql) {
        return LOOKUP.matcher(sql.normalized())
                .results()
                .flatMap(found -> TableName.tryParse(found.group(2).replace(" ", ""))
                        .filter(table -> resolved.model().reads().inputs().contains(table)
                                && !SystemColumns.includes(found.group(1)))
                        .filter(table -> !columns.apply(table).columns().isEmpty()
                                && !columns.apply(table).has(found.group(1)))
                        .map(table ->
                                "%s looks up %s in %s, which has no such column. SQL then takes the outer row's own, so every row is found."
                                        .formatted(resolved.name(), found.group(1), table))
                        .stream());
    }

    private Stream<String> ofQuotedParameters(SqlText sql) {
        return sql.tokens().stream()
                .filter(token ->
                        token.type() == SqlText.TokenType.STRING && token.name().matches("\\$(slice|start|end|today)"))
                .map(token -> "%s has %s in quotes, where it is plain text. Remove the quotes."
                        .formatted(resolved.name(), token.name()));
    }
}

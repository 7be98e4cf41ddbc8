package dev.varve.dbt;

import static java.util.stream.Collectors.toMap;

import dev.varve.pipeline.plan.VolatileFunctions;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.SqlParser;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Lists what an import does not bring over, or brings over with another meaning, each with the next step. */
record Leftovers(Manifest manifest, Tables tables, SqlParser parser, Notes notes) {
    private static final Pattern DATE = Pattern.compile("'(\\d{4}-\\d\\d-\\d\\d)[^']*'");
    private static final String AFTER_A_RUN = "Run what it did before or after varve run, in your scheduler.";
    private static final String NO_SEMANTICS =
            "Varve has no semantic layer. Point yours at Varve's tables, or write it as a model.";

    void ofProject() {
        manifest.nodes("operation").forEach(hook -> notes.add(hook, "Varve has no hooks. " + AFTER_A_RUN));
        manifest.nodes("analysis")
                .forEach(node -> notes.add(node, "An analysis builds nothing. Run its query with varve sql."));
        new TreeMap<>(Map.of(
                        "exposures",
                        "Varve has no exposures. Point this one at the SQL port, or at a target under publish.",
                        "unit_tests",
                        "Write this unit test anew in tests/, for varve test.",
                        "functions",
                        "Write this function as a macro in macros/.",
                        "metrics",
                        NO_SEMANTICS,
                        "semantic_models",
                        NO_SEMANTICS,
                        "saved_queries",
                        NO_SEMANTICS))
                .forEach((section, advice) -> manifest.all(section).forEach(node -> notes.add(node, advice)));
    }

    /** Parsing is most of an import's time, so the queries are parsed side by side. */
    void ofTables() {
        Map<Table, Optional<String>> problems = tables.all().parallelStream()
                .filter(table -> !table.sql.isEmpty())
                .collect(toMap(table -> table, table -> QueryProblems.of(table.sql, parser, tables)));
        for (Table table : tables.all()) {
            problems.getOrDefault(table, Optional.empty())
                    .ifPresent(problem -> notes.add(
                            table.node,
                            "It will not run, since %s. Correct %s.".formatted(problem, ModelFile.pathOf(table))));
            of(table);
        }
    }

    private void of(Table table) {
        Node node = table.node;
        Map<String, String> settings = new TreeMap<>(Map.of(
                "pre-hook",
                "Its pre-hook is left out. " + AFTER_A_RUN,
                "post-hook",
                "Its post-hook is left out. " + AFTER_A_RUN,
                "sql_header",
                "Its sql_header is left out. Put functions into macros/, and settings into varve.yaml.",
                "grants",
                "Its grants are left out. Give access under readers in varve.yaml."));
        settings.forEach((setting, advice) -> {
            if (Node.isSet(node.config(setting))) {
                notes.add(node, advice);
            }
        });
        if (node.config("contract").path("enforced").asBoolean()) {
            notes.add(node, "Its contract is left out. Put its types under columns, and its constraints under expect.");
        }
        if (node.json().at("/freshness/error_after/count").isNumber()
                || node.json().at("/freshness/warn_after/count").isNumber()) {
            notes.add(node, "Its freshness is left out. Once its deliveries have dates, set fresh_within.");
        }
        if (node.isPython()) {
            notes.add(
                    node,
                    "A Python model is left out, and its readers wait for it. Write models/%s/%s.py, with def model(inputs, context)."
                            .formatted(table.name.schema(), table.name.table()));
        } else if (!table.isSource()) {
            ofQuery(table);
        }
    }

    private void ofQuery(Table table) {
        Node node = table.node;
        SqlText sql = new SqlText(table.sql);
        if (table.inputs.contains(table)) {
            notes.add(
                    node,
                    "It reads itself. For a running total, give it slices, and read: {%s: previous}."
                            .formatted(table.name));
        }
        if (node.materialized().equals("incremental") && !node.meta("varve").has("kind")) {
            notes.add(
                    node,
                    "It is built in full from today's inputs, so old rows that those no longer have are gone. The kind %s would fit."
                            .formatted(SliceAdvice.kindFor(node)));
        } else if (node.is("model") && !node.materialized().matches("table|view|ephemeral|incremental")) {
            notes.add(node, "It was materialized as %s, and is a table here.".formatted(node.materialized()));
        }
        if (node.text("raw_code").contains("flags.WHICH") && !manifest.isOfABuild()) {
            notes.add(
                    node,
                    "Its template gives another query under dbt compile than under dbt build. Import again after dbt build --full-refresh.");
        }
        if (node.text("raw_code").matches("(?s).*(run_query|get_single_value|get_column_values|call statement).*")) {
            notes.add(
                    node,
                    "Its template asked the database, and compiling has fixed the answer. Import again when that changes, or write a subquery.");
        }
        Set<String> calls = VolatileFunctions.in(List.of(sql));
        if (!calls.isEmpty()) {
            notes.add(
                    node,
                    "It uses %s, so nothing tells when it is stale. For the run's date, write $today."
                            .formatted(Words.list(calls)));
        }
        List<String> dates = sql.tokens().stream()
                .flatMap(token -> DATE.matcher(token.text()).results())
                .map(date -> date.group(1))
                .filter(date -> !node.text("raw_code").contains(date))
                .distinct()
                .toList();
        if (!dates.isEmpty()) {
            notes.add(
                    node,
                    "Compiling has fixed %s in it. If that is to move, write $today, or a variable."
                            .formatted(Words.list(dates)));
        }
        if (sql.hasAny("generated_number")) {
            notes.add(
                    node,
                    "Compiling has fixed the length of its date spine or series. If that is to grow, write it as generate_series(FIRST, $today, interval 1 day).");
        }
        List<String> reserved = sql.tokens().stream()
                .filter(token -> token.type() != SqlText.TokenType.STRING && SystemColumns.includes(token.name()))
                .map(SqlText.Token::name)
                .distinct()
                .toList();
        if (!reserved.isEmpty() && !Node.isSet(node.meta("varve"))) {
            notes.add(
                    node,
                    "It names %s, which in Varve is a system column. A source's own column of that name loses its underscore."
                            .formatted(Words.list(reserved)));
        }
    }
}

package dev.varve.command.dml;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.table.BookkeepingUpdate;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.commit.SchemaChange;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** {@code CREATE [OR REPLACE] TABLE [IF NOT EXISTS] name [(column type, …)] [PARTITIONED BY (…)] [TBLPROPERTIES (…)] [AS query]}. */
record CreateTable(
        TableName table,
        IfExists ifExists,
        Map<String, String> columns,
        List<String> partitionBy,
        Map<String, String> properties,
        Optional<String> query)
        implements Statement {
    enum IfExists {
        FAIL,
        REPLACE,
        SKIP
    }

    static CreateTable parse(StatementTokens tokens) {
        boolean replace = tokens.take("or", "replace");
        tokens.expect("table");
        IfExists ifExists =
                tokens.take("if", "not", "exists") ? IfExists.SKIP : replace ? IfExists.REPLACE : IfExists.FAIL;
        TableName table = tokens.table();
        Map<String, String> columns = new LinkedHashMap<>();
        // As in Hive, a partition column may be given its type where it is listed.
        Supplier<String> column = () -> {
            String name = tokens.name();
            if (!tokens.sees(",") && !tokens.sees(")") && columns.put(name, tokens.type()) != null) {
                throw new UserError("The column " + name + " is given twice.");
            }
            return name;
        };
        if (tokens.sees("(") && tokens.list(column).size() > columns.size()) {
            throw new UserError("Give each column a type, such as (id long, name string).");
        }
        tokens.take("using", "delta");
        List<String> partitionBy = tokens.take("partitioned", "by") ? tokens.list(column) : List.of();
        Map<String, String> properties = tokens.take("tblproperties") ? AlterTable.properties(tokens) : Map.of();
        Optional<String> query = tokens.take("as") ? Optional.of(tokens.rest()) : Optional.empty();
        if (query.isEmpty() && columns.isEmpty()) {
            throw tokens.wrong("a list of columns, or AS and a query");
        }
        tokens.expectEnd();
        return new CreateTable(table, ifExists, columns, partitionBy, properties, query);
    }

    @Override
    public boolean needsTable() {
        return false;
    }

    @Override
    public Effect run(WriteSession writer, QueryContext context, TableSnapshot stored) {
        if (stored.exists() && ifExists == IfExists.FAIL) {
            throw new Failure(table + " exists already. Use CREATE OR REPLACE TABLE, or INSERT.");
        }
        if (stored.exists() && ifExists == IfExists.SKIP) {
            return new Effect("CREATE TABLE", table, stored.version(), 0);
        }
        Schema declared = new Schema(columns.entrySet().stream()
                .map(column -> new Column(column.getKey(), type(context.session(), column.getValue())))
                .toList());
        if (declared.hasZonelessTimes()) {
            context.embedded().keepZonelessTimes();
        }
        Relation given = query.map(context.session()::prepare)
                .orElseGet(() -> context.session().prepare(Sql.noRows(declared)));
        Relation rows = (declared.columns().isEmpty()
                        ? given
                        : Insert.byPosition(given, declared).as(declared))
                .storable();
        TableMetadata metadata = AlterTable.checked(
                new TableMetadata(rows.schema(), rows.schema().spell(partitionBy), properties, ""));
        List<PartitionFiles> parts = context.arrange(context.write(rows), metadata.partitionColumns(), List.of());
        String operation =
                (stored.exists() ? "REPLACE TABLE" : "CREATE TABLE") + (query.isPresent() ? " AS SELECT" : "");
        Commit commit = new SchemaChange(context, stored, Map.of())
                .apply(
                        writer.begin(stored, operation).bookkeeping(BookkeepingUpdate::forgetLoads),
                        metadata,
                        List.of(),
                        parts);
        return new Effect(operation, table, writer.commit(commit).version(), PartitionFiles.rows(parts));
    }

    /** Parses a type, spelled as {@code describe} shows it or as DuckDB does. */
    private static ColumnType type(EngineSession session, String text) {
        if (text.matches("(?is).*\\b(not\\s+null|primary|unique|default|references|check)\\b.*")) {
            throw new UserError(
                    Words.quote(text)
                            + " has a constraint, and a free table keeps none. To enforce one, write a model with key or expect.");
        }
        try {
            return ColumnType.parse(text).stored();
        } catch (UserError e) {
            return session.prepare("SELECT CAST(NULL AS " + text + ")")
                    .schema()
                    .columns()
                    .get(0)
                    .type();
        }
    }
}

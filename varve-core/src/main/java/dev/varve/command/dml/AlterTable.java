package dev.varve.command.dml;

import dev.varve.command.upkeep.Optimizer;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** {@code ALTER TABLE name SET TBLPROPERTIES (name = value, …)} or {@code UNSET TBLPROPERTIES (name, …)}. */
record AlterTable(TableName table, Map<String, String> set, List<String> unset) implements Statement {
    private static final String FLAG = "true|false";
    private static final String INTERVAL = "an interval";
    private static final String COUNT = "[1-9]\\d{0,8}";

    /** The properties that Varve honours, or that ask nothing of it, with the values that each takes. */
    private static final Map<String, String> KNOWN = Map.of(
            TableMetadata.CHANGE_FEED,
            FLAG,
            TableMetadata.APPEND_ONLY,
            FLAG,
            TableMetadata.CHECKPOINT_INTERVAL,
            COUNT,
            TableMetadata.LOG_RETENTION,
            INTERVAL,
            TableMetadata.FILE_RETENTION,
            INTERVAL,
            TableMetadata.CLUSTER_BY,
            "[^,]+(,[^,]+){0,3}",
            "delta.dataSkippingNumIndexedCols",
            "-1|\\d{1,8}",
            "delta.enableExpiredLogCleanup",
            FLAG,
            "delta.autoOptimize.optimizeWrite",
            FLAG,
            "delta.autoOptimize.autoCompact",
            FLAG);

    static AlterTable parse(StatementTokens tokens) {
        tokens.expect("table");
        TableName table = tokens.table();
        AlterTable statement;
        if (tokens.take("unset", "tblproperties")) {
            tokens.take("if", "exists");
            statement = new AlterTable(table, Map.of(), tokens.list(() -> spell(tokens.path())));
        } else {
            tokens.expect("set", "tblproperties");
            statement = new AlterTable(table, properties(tokens), List.of());
        }
        tokens.expectEnd();
        return statement;
    }

    private static String spell(String name) {
        return KNOWN.keySet().stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .orElse(name);
    }

    static Map<String, String> properties(StatementTokens tokens) {
        Map<String, String> properties = new TreeMap<>();
        tokens.list(() -> {
            String name = spell(tokens.path());
            tokens.expect("=");
            String value = tokens.name().strip();
            String pattern = KNOWN.get(name);
            if (pattern == null && name.matches("(?i)(delta|varve)\\..*")) {
                throw new UserError("Varve cannot write a table with the property %s. It knows %s."
                        .formatted(name, String.join(", ", new TreeSet<>(KNOWN.keySet()))));
            }
            if (pattern != null
                    && !(pattern.equals(INTERVAL)
                            ? TableMetadata.isDuration(value)
                            : value.matches("(?i)" + pattern))) {
                throw new UserError(
                        "%s is not a value of %s. A flag is 'true' or 'false', a time is like 'interval 30 days', and columns are up to 4 names with commas between."
                                .formatted(Words.quote(value), name));
            }
            properties.put(name, FLAG.equals(pattern) ? value.toLowerCase(Locale.ROOT) : value);
            return name;
        });
        return properties;
    }

    /** Refuses properties that do not suit the columns. */
    static TableMetadata checked(TableMetadata metadata) {
        Optimizer.checkColumns(metadata, metadata.clusterBy());
        if (metadata.hasChangeFeed()
                && Stream.of("_change_type", "_commit_version", "_commit_timestamp")
                        .anyMatch(metadata.schema()::has)) {
            throw new Failure(
                    "A table with a change feed cannot have a column _change_type, _commit_version or _commit_timestamp.");
        }
        return metadata;
    }

    @Override
    public Effect run(WriteSession writer, QueryContext context, TableSnapshot stored) {
        TableMetadata old = stored.metadata();
        Map<String, String> properties = new TreeMap<>(old.properties());
        properties.putAll(set);
        unset.forEach(properties::remove);
        String operation = unset.isEmpty() ? "SET TBLPROPERTIES" : "UNSET TBLPROPERTIES";
        Commit commit = writer.begin(stored, operation)
                .define(checked(new TableMetadata(old.schema(), old.partitionColumns(), properties, old.description())))
                .parameter("properties", unset.isEmpty() ? Json.object(set).toString() : String.join(", ", unset));
        return new Effect(operation, table, writer.commit(commit).version(), 0);
    }
}

package dev.varve.command.environment;

import static java.util.stream.Collectors.toMap;

import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.BorrowedLocation;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table as an environment has it. It began as one version of production's, whose files it still names wherever it has not written its own. It has no
 * history: each commit replaces it, under the number that production's next version would have had.
 *
 * @param table absent if the environment has dropped it
 */
public record Fork(TableSnapshot table, Base base, TableFolder folder) {
    /** Begins the path of each file that the environment has written. */
    static final String OWN = "_env/";

    /**
     * What production's table was when the fork began.
     *
     * @param generation a digest of the ids of its column types
     * @param columns a digest of what intake had settled
     */
    public record Base(String id, long version, String generation, String columns) {
        public static Base of(TableSnapshot table) {
            return new Base(table.id(), table.version(), table.typeIdsDigest(), table.settledColumnsDigest());
        }

        public Commit begin(TableSnapshot table, String operation, Instant time) {
            return new Commit(table, operation, time, version + 1, OWN);
        }
    }

    public boolean isBehind(TableSnapshot production) {
        return !base.id.equals(production.id()) || base.version != production.version();
    }

    /** Returns whether the environment has dropped this very table, and has perhaps made another in its place. */
    public boolean replaces(TableSnapshot production) {
        return production.exists()
                && base.id.equals(production.id())
                && !table.id().equals(base.id);
    }

    /** Returns whether the environment itself has loaded or built the slice. */
    public boolean owns(Receipt receipt) {
        return receipt.version() > base.version;
    }

    /** Returns whether the fork has this very build of a slice. */
    boolean gave(Receipt receipt) {
        return table.state()
                .receipt(receipt.slice())
                .filter(own -> own.buildId().equals(receipt.buildId()))
                .isPresent();
    }

    public Fork with(TableSnapshot other) {
        return new Fork(other, base, folder);
    }

    /** Returns some of its files, ready to be added to another table, or to a later fork. */
    public ParquetOutput lend(Collection<DataFile> files) {
        Schema schema = table.metadata().fileSchema();
        return new ParquetOutput(
                schema,
                files.stream()
                        .map(file -> new ParquetFile(
                                new BorrowedLocation(folder.locate(file.key())),
                                schema,
                                file.rows(),
                                file.size(),
                                emptyColumns(file, schema),
                                Optional.of(new ParquetFile.Logged(file.path(), file.statistics()))))
                        .toList());
    }

    /** Statistics count the nulls of every plain column that a file has. */
    private static Map<List<String>, ParquetFile.Statistics> emptyColumns(DataFile file, Schema schema) {
        ParquetFile.Statistics empty = new ParquetFile.Statistics(file.rows(), Optional.empty(), Optional.empty());
        return schema.columns().stream()
                .filter(column -> !column.type().isNested() && file.presence(column.name()) != DataFile.Presence.VALUES)
                .collect(toMap(column -> List.of(column.name()), column -> empty));
    }
}

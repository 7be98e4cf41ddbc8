package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.command.export.WorkbookFile;
import dev.varve.command.query.QueryWatch;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.RowIterator;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.error.Failure;
import dev.varve.shared.sql.Relation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rows, which stream from the engine and can be gone through once. A value is null, a {@code String}, {@code Boolean}, {@code Long},
 * {@code Double}, {@code BigDecimal}, {@code LocalDate}, {@code Instant}, {@code LocalDateTime} (for {@code timestamp_ntz}) or {@code byte[]}, or a {@code List} or {@code Map} of these.
 */
public final class QueryResult implements AutoCloseable, Iterable<List<@Nullable Object>> {
    private final EngineSession session;
    private final Relation relation;
    private final QueryWatch watch;
    private final Runnable afterClose;
    private EngineSession.@Nullable Rows rows;

    QueryResult(EngineSession session, Relation relation) {
        this(session, relation, () -> {});
    }

    QueryResult(EngineSession session, Relation relation, Runnable afterClose) {
        this(session, relation, new QueryWatch(session, Optional.empty(), problem -> problem), afterClose);
    }

    QueryResult(EngineSession session, Relation relation, QueryWatch watch, Runnable afterClose) {
        this.watch = watch;
        this.afterClose = afterClose;
        this.session = session;
        this.relation = relation;
    }

    /** Creates a result that closes its session. If creating it fails, the session is closed here. */
    static <T> T owning(EmbeddedSession session, Function<EmbeddedSession, T> make) {
        try {
            return make.apply(session);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    public List<ColumnInfo> columns() {
        return ColumnInfo.of(relation.schema(), Map.of());
    }

    @Override
    public Iterator<List<@Nullable Object>> iterator() {
        if (rows != null) {
            throw new IllegalStateException("The rows have been read already");
        }
        EngineSession.Rows open = VarveException.translating(() -> watch.over(() -> session.stream(relation)));
        rows = open;
        return new RowIterator(
                () -> VarveException.translating(() -> watch.over(() -> Optional.ofNullable(open.next()))));
    }

    /** All rows, in memory. */
    public List<List<@Nullable Object>> toList() {
        List<List<@Nullable Object>> all = new ArrayList<>();
        forEach(all::add);
        return all;
    }

    /** Has the engine write the rows to a Parquet file, and gives their number. */
    public long writeParquet(Path file) {
        return VarveException.translating(() -> {
            try (Scratch scratch =
                    Scratch.within(requireNonNull(file.toAbsolutePath().getParent()))) {
                if (Files.exists(file) && !Files.isRegularFile(file)) {
                    throw new Failure(file + " is not a plain file.");
                }
                ParquetOutput written = watch.over(() -> session.write(relation, scratch));
                Files.move(Path.of(written.files().get(0).location().uri()), file, StandardCopyOption.ATOMIC_MOVE);
                return written.rows();
            } catch (IOException e) {
                throw Failure.cannot("write " + file, e);
            }
        });
    }

    /** Writes the rows as an Excel workbook, and gives their number. Text stays text, and times are in the project's zone. It refuses more than a sheet holds. */
    public long writeWorkbook(Path file) {
        return VarveException.translating(
                () -> WorkbookFile.write(relation.schema().names(), iterator(), session.zone(), file));
    }

    @Override
    public void close() {
        watch.close();
        try (session) {
            if (rows != null) {
                rows.close();
            }
        } finally {
            afterClose.run();
        }
    }
}

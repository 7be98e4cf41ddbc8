package dev.varve.sqlport.session;

import dev.varve.QueryResult;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.dialect.PortQuery;
import dev.varve.sqlport.types.BinaryValues;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.TextValues;
import dev.varve.sqlport.wire.Connection;
import dev.varve.sqlport.wire.Formats;
import dev.varve.sqlport.wire.Replies;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A query that has been bound, and whose rows go to the client as it asks for them. */
final class OpenResult implements AutoCloseable {
    /** The protocol counts columns in 16 bits, which some clients read with a sign. */
    private static final int MOST_COLUMNS = Short.MAX_VALUE;

    private static final int LARGE_BATCH = 500;

    private final QueryResult result;
    private final Stopwatch watch;
    private final ZoneId zone;
    private final Connection connection;
    private final long opened = System.nanoTime();
    private final List<PortQuery.Column> columns;
    private final List<Integer> parameterTypes;
    private Optional<Iterator<List<@Nullable Object>>> rows = Optional.empty();
    private final ReadAhead ahead = new ReadAhead();
    private long sent;
    private boolean closed;

    OpenResult(QueryResult result, PortQuery query, Stopwatch watch, ZoneId zone, Connection connection) {
        this.result = result;
        this.watch = watch;
        this.zone = zone;
        this.connection = connection;
        this.columns = query.columns(result.columns());
        this.parameterTypes = query.parameterTypes();
    }

    List<Integer> parameterTypes() {
        return parameterTypes;
    }

    List<Replies.Field> fields(Formats formats) {
        if (columns.size() > MOST_COLUMNS) {
            throw new UserError(
                    SqlState.PROGRAM_LIMIT_EXCEEDED,
                    "A result may have up to " + Words.count(MOST_COLUMNS, "column") + ".");
        }
        formats.require(columns.size());
        return IntStream.range(0, columns.size())
                .mapToObj(i -> {
                    PgType type = columns.get(i).type();
                    return new Replies.Field(
                            columns.get(i).name(), type.oid(), type.size(), type.modifier(), formats.isBinary(i));
                })
                .toList();
    }

    /** Sends up to so many rows, and returns their number. After the last, it lets go of the engine. */
    long send(long most, Formats formats) {
        List<BiConsumer<Object, ByteBuf>> encoders = encoders(formats);
        long ready = closed ? 0 : ahead.moveTo(connection.replies(), most);
        long count = closed || ready == most ? ready : ready + watch.over(() -> stream(most - ready, encoders));
        sent += count;
        if (count < most) {
            close();
        }
        return count;
    }

    /** Makes the next rows ready, until the client speaks. Only a client that has fetched several large batches is likely to go on. */
    void readAhead(long batch, Formats formats) {
        if (closed || batch < LARGE_BATCH || sent <= batch) {
            return;
        }
        List<BiConsumer<Object, ByteBuf>> encoders = encoders(formats);
        Iterator<List<@Nullable Object>> next = rows.orElseThrow();
        try {
            watch.over(() -> {
                ahead.fill(batch, replies -> {
                    boolean goesOn = !connection.hasMessage() && next.hasNext();
                    if (goesOn) {
                        replies.row(next.next(), encoders);
                    }
                    return goesOn;
                });
                return ahead;
            });
        } catch (RuntimeException e) {
            ahead.fail(e);
        }
    }

    private List<BiConsumer<Object, ByteBuf>> encoders(Formats formats) {
        formats.require(columns.size());
        return IntStream.range(0, columns.size())
                .mapToObj(i -> formats.isBinary(i)
                        ? BinaryValues.encoder(columns.get(i).type())
                        : new TextValues(zone).encoder(columns.get(i).type()))
                .toList();
    }

    private long stream(long most, List<BiConsumer<Object, ByteBuf>> encoders) {
        Iterator<List<@Nullable Object>> next = rows.orElseGet(result::iterator);
        rows = Optional.of(next);
        Replies replies = connection.replies();
        long count = 0;
        for (; count < most && next.hasNext(); count++) {
            replies.row(next.next(), encoders);
            if (replies.size() >= Connection.BATCH) {
                connection.flush(watch::pause);
                watch.resume();
            }
        }
        return count;
    }

    /** Returns whether it still has a database of its own. */
    boolean isOpen() {
        return !closed;
    }

    boolean isOlderThan(Duration age) {
        return System.nanoTime() - opened > age.toNanos();
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            result.close();
        }
    }
}

package dev.varve.jdbc;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.StagedRows;
import dev.varve.project.Feed;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.spi.FeedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a table's rows with one query, so that they are of one moment. They stream to a Parquet file, which intake reads like any other. */
public final class JdbcFeedReader implements FeedReader {
    private static final int FETCH = 10_000;
    private final Request request;
    private boolean taken;

    public static final class Plugin implements FeedReader.Provider {
        @Override
        public Feed.Type type() {
            return Feed.Type.JDBC;
        }

        @Override
        public FeedReader open(Request request) {
            return new JdbcFeedReader(request);
        }
    }

    private JdbcFeedReader(Request request) {
        this.request = request;
    }

    @Override
    public Optional<Batch> next(EngineSession session, Scratch scratch) throws IOException {
        if (taken) {
            return Optional.empty();
        }
        taken = true;
        try (Connection connection = Drivers.connect(request.feed(), request.root())) {

            // Outside a transaction, PostgreSQL's driver fetches all rows at once.
            connection.setAutoCommit(false);
            Batch batch = take(connection, session, scratch);
            connection.rollback();
            return Optional.of(batch);
        } catch (SQLException e) {
            throw new Failure(Failure.messageOf(e).lines().findFirst().orElse(""), e);
        }
    }

    private Batch take(Connection connection, EngineSession session, Scratch scratch) throws SQLException, IOException {
        String quote = connection.getMetaData().getIdentifierQuoteString().strip();
        UnaryOperator<String> name = identifier -> quote + identifier.replace(quote, quote + quote) + quote;
        Optional<HighWaterMark> mark = request.feed().watermark().map(setting -> new HighWaterMark(setting, request));
        String table =
                Stream.of(request.feed().name().split("\\.", -1)).map(name).collect(joining("."));
        String url = request.feed().settings().getOrDefault(Feed.URL, "");
        boolean ofMySql = MySql.serves(url);
        List<SqlColumn> described = ofMySql ? describeMySql(connection, table) : List.of();
        mark.filter(any -> ofMySql).ifPresent(water -> water.positionIn(schemaOf(described)));
        if (mark.isPresent() && !mark.get().isTime()) {
            checkGreatest(
                    connection,
                    "SELECT max(%s) FROM %s".formatted(name.apply(mark.get().column()), table),
                    mark.get());
        }
        Optional<Object> since =
                mark.flatMap(HighWaterMark::since).map(value -> ofMySql ? MySql.parameter(value) : value);
        // Rows that share the greatest value may still be coming, and one without a value can never pass it.
        String query = "SELECT %s FROM %s"
                        .formatted(
                                ofMySql
                                        ? described.stream()
                                                .map(column -> column.select(name))
                                                .collect(joining(", "))
                                        : "*",
                                table)
                + mark.map(water -> (since.isPresent()
                                        ? " WHERE %s >= ? OR " + lacksAValue(url, water) + " ORDER BY %1$s"
                                        : " ORDER BY %s")
                                .formatted(name.apply(water.column())))
                        .orElse("");
        try (PreparedStatement statement = connection.prepareStatement(query)) {
            statement.setFetchSize(ofMySql ? MySql.fetchSize(connection, FETCH) : FETCH);
            if (since.isPresent()) {
                statement.setObject(1, since.get());
            }
            try (ResultSet rows = statement.executeQuery()) {
                return spool(
                        rows,
                        ofMySql ? described : SqlColumn.of(rows.getMetaData(), false, request.columns()),
                        mark,
                        session,
                        scratch);
            }
        }
    }

    /** Returns a condition on the column {@code %1$s}. A zero date and minus infinity stand for no time, as null does. */
    private static String lacksAValue(String url, HighWaterMark mark) {
        // MySQL finds no TIMESTAMP below a time that such a column cannot hold.
        String first = MySql.serves(url)
                ? mark.isInstant() ? "1970-01-01 00:00:01" : "0001-01-02"
                : url.startsWith("jdbc:postgresql:") ? "0001-01-02" : "";
        return "%1$s IS NULL" + (mark.isTime() && !first.isEmpty() ? " OR %1$s < '" + first + "'" : "");
    }

    private static void checkGreatest(Connection connection, String query, HighWaterMark mark) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet greatest = statement.executeQuery(query)) {
            Optional.ofNullable(greatest.next() ? greatest.getString(1) : null)
                    .filter(number -> number.matches("-?[\\d.]+"))
                    .map(BigDecimal::new)
                    .ifPresent(mark::forgetUnlessReachedBy);
        }
    }

    private List<SqlColumn> describeMySql(Connection connection, String table) throws SQLException {
        MySql.useUtc(connection);
        try (Statement statement = connection.createStatement();
                ResultSet none = statement.executeQuery("SELECT * FROM " + table + " LIMIT 0")) {
            return SqlColumn.of(none.getMetaData(), true, request.columns());
        }
    }

    private static Schema schemaOf(List<SqlColumn> columns) {
        return new Schema(columns.stream().map(SqlColumn::column).toList());
    }

    private Batch spool(
            ResultSet rows,
            List<SqlColumn> columns,
            Optional<HighWaterMark> mark,
            EngineSession session,
            Scratch scratch)
            throws SQLException, IOException {
        Supplier<Schema> schema = () -> schemaOf(columns);
        int marked = mark.map(water -> water.positionIn(schema.get())).orElse(-1);
        mark.ifPresent(any -> columns.get(marked).useAsWatermark());
        long content = Digest.additive(schema.get().toString());
        try (StagedRows staged = new StagedRows(scratch, schema.get())) {
            while (rows.next()) {
                @Nullable Object[] values = new Object[columns.size()];
                for (int i = 0; i < values.length; i++) {
                    values[i] = columns.get(i).read(rows, i + 1);
                }
                staged.add(values);
                if (mark.isEmpty()) {
                    content += Digest.additive(Stream.of(values)
                            .map(value -> value == null ? "" : "=" + value)
                            .toArray(String[]::new));
                } else if (values[marked] instanceof String value) {
                    mark.get().pass(value);
                }
            }
            columns.stream()
                    .filter(SqlColumn::hasCutATime)
                    .forEach(column -> request.warnings()
                            .accept(
                                    "%s has times that are finer than the microseconds that a timestamp holds, so they are cut."
                                            .formatted(column.column().name())));
            Path file = Path.of(session.write(staged.rows(schema.get()), scratch)
                    .files()
                    .get(0)
                    .location()
                    .uri());
            return new Batch(
                    new TreeMap<>(Map.of(request.feed().name(), file)),
                    mark.isPresent() ? mark.get().position() : Json.object().put("content", Long.toHexString(content)));
        }
    }

    @Override
    public void close() {}
}

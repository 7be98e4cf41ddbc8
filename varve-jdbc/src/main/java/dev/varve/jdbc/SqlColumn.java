package dev.varve.jdbc;

import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.TableColumns;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One column of a result: reads its values as text without loss, and says which type holds them. What has no counterpart stays the database's own text. */
final class SqlColumn {
    /** For a number without a stated precision: room for most, so that its type seldom has to widen. */
    private static final int USUAL_SCALE = 9;

    private static final int MOST = ColumnType.Decimal.MAX_PRECISION;
    private static final Map<String, ColumnType> ELEMENTS = Map.of(
            "_int2",
            Scalar.LONG,
            "_int4",
            Scalar.LONG,
            "_int8",
            Scalar.LONG,
            "_bool",
            Scalar.BOOLEAN,
            "_float8",
            Scalar.DOUBLE,
            "_text",
            Scalar.STRING,
            "_varchar",
            Scalar.STRING,
            "_uuid",
            Scalar.STRING);

    /** The names of types that are instants, whatever their drivers call them in JDBC's terms. */
    private static final Pattern ZONED =
            Pattern.compile("datetimeoffset|timestamp_?l?tz|timestamp.* with (local )?time zone");

    private final String name;
    private final ColumnType type;
    private final boolean open;
    private final boolean spelled;
    private final boolean recast;
    private final boolean isFloat;
    private final boolean isBits;
    private final boolean isStoredAsText;
    private boolean hasCutATime;
    private boolean isMark;
    private int whole;
    private int scale;

    private SqlColumn(ResultSetMetaData columns, int number, boolean ofMySql, TableColumns known) throws SQLException {
        this.name = columns.getColumnLabel(number);
        int precision = columns.getPrecision(number);
        this.open = precision < 1
                || precision > MOST
                || columns.getScale(number) < 0
                || columns.getScale(number) > precision;
        String own = columns.getColumnTypeName(number).toLowerCase(Locale.ROOT);
        ColumnType wanted = known.typeOf(name);
        this.isStoredAsText = wanted == Scalar.STRING;
        // A table that has such a column as its database's text goes on that way.
        boolean isZoned = ZONED.matcher(own).matches() && !isStoredAsText;
        this.spelled = ofMySql && MySql.spells(own);
        this.isFloat = ofMySql && own.startsWith("float");
        this.isBits = ofMySql && own.equals("bit") && precision == Long.SIZE;
        this.recast = ofMySql
                && ((own.startsWith("tinyint") && wanted == Scalar.BOOLEAN)
                        || (own.equals("year") && wanted == Scalar.DATE));
        this.type = recast
                ? wanted
                : isZoned
                        ? Scalar.TIMESTAMP
                        : ofMySql && own.equals("year")
                                ? Scalar.LONG
                                : switch (columns.getColumnType(number)) {
                                    case Types.BOOLEAN -> Scalar.BOOLEAN;
                                    case Types.BIT -> precision <= 1 ? Scalar.BOOLEAN : Scalar.STRING;
                                    case Types.TINYINT, Types.SMALLINT, Types.INTEGER -> Scalar.LONG;
                                    case Types.BIGINT ->
                                        own.contains("unsigned") ? new ColumnType.Decimal(20, 0) : Scalar.LONG;
                                    case Types.REAL, Types.FLOAT, Types.DOUBLE ->
                                        own.equals("money") ? Scalar.STRING : Scalar.DOUBLE;
                                    case Types.NUMERIC, Types.DECIMAL ->
                                        open
                                                ? new ColumnType.Decimal(MOST, USUAL_SCALE)
                                                : new ColumnType.Decimal(precision, columns.getScale(number));
                                    case Types.DATE -> Scalar.DATE;
                                    case Types.TIMESTAMP ->
                                        own.equals(ofMySql ? "timestamp" : "timestamptz")
                                                ? Scalar.TIMESTAMP
                                                : Scalar.TIMESTAMP_NTZ;
                                    case Types.TIMESTAMP_WITH_TIMEZONE -> Scalar.TIMESTAMP;
                                    case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                                        own.equals("uuid") ? Scalar.STRING : Scalar.BINARY;
                                    case Types.ARRAY ->
                                        Optional.ofNullable(ELEMENTS.get(own))
                                                .<ColumnType>map(ColumnType.Array::new)
                                                .orElse(Scalar.STRING);
                                    default -> Scalar.STRING;
                                };
    }

    static List<SqlColumn> of(ResultSetMetaData columns, boolean ofMySql, TableColumns known) throws SQLException {
        List<SqlColumn> all = new ArrayList<>();
        for (int number = 1; number <= columns.getColumnCount(); number++) {
            all.add(new SqlColumn(columns, number, ofMySql, known));
        }
        return all;
    }

    /** Returns the expression by which to ask for it. */
    String select(UnaryOperator<String> quoted) {
        // MySQL prints only six digits of a FLOAT, and its driver gives the last of 64 bits a sign.
        return (spelled ? "CAST(%s AS CHAR)" : isFloat ? "%s + 0e0" : isBits ? "CAST(%s + 0 AS CHAR)" : "%s")
                .formatted(quoted.apply(name));
    }

    /** Returns the column's type, given the values read so far. If a value does not fit, the column is text, and intake checks each row. */
    Column column() {
        if (whole + scale > MOST) {
            return new Column(name, Scalar.STRING);
        }
        return new Column(
                name,
                open && type instanceof ColumnType.Decimal
                        ? new ColumnType.Decimal(MOST, Math.max(scale, Math.min(USUAL_SCALE, MOST - whole)))
                        : type);
    }

    @Nullable
    Object read(ResultSet row, int number) throws SQLException {
        if (spelled || recast) {
            String text = row.getString(number);
            return text == null || (isMark && text.startsWith("0000-00-00"))
                    ? null
                    : recast ? recast(text) : type.isTime() ? spelledTime(text) : text;
        }
        if (type instanceof ColumnType.Array) {
            Array array = row.getArray(number);
            return array == null
                    ? null
                    : Stream.of((Object[]) array.getArray()).map(this::element).toList();
        }
        if (type instanceof ColumnType.Decimal) {
            return decimal(row.getString(number));
        }
        Object value = switch ((Scalar) type) {
            case BOOLEAN -> row.getBoolean(number);
            case LONG -> row.getLong(number);
            case DATE -> row.getObject(number, LocalDate.class);
            case TIMESTAMP -> row.getObject(number, OffsetDateTime.class);
            case TIMESTAMP_NTZ -> row.getObject(number, LocalDateTime.class);
            case BINARY -> row.getBytes(number);
            default -> isFloat ? Float.toString((float) row.getDouble(number)) : row.getString(number);
        };
        return value == null || row.wasNull()
                ? null
                : value instanceof TemporalAccessor time
                        ? time(time)
                        : value instanceof byte[] bytes
                                ? HexFormat.of().withPrefix("\\x").formatHex(bytes)
                                : value.toString();
    }

    /** The table holds a TINYINT as a boolean, or a YEAR as its first day. */
    private String recast(String number) {
        if (type == Scalar.DATE ? Integer.parseInt(number) == 0 : !number.matches("[01]")) {
            throw new Failure("%s has the value %s, which is no %s. Declare it with columns: {%s: {type: long}}."
                    .formatted(name, number, type, ColumnNames.normalize(name)));
        }
        return type == Scalar.DATE ? number + "-01-01" : String.valueOf(number.equals("1"));
    }

    /** A date with a zero in place of its year, month or day stays as it is, and makes the column text. */
    private String spelledTime(String text) {
        try {
            if (type == Scalar.DATE) {
                return time(LocalDate.parse(text));
            }
            LocalDateTime local = LocalDateTime.parse(text.replace(' ', 'T'));
            return time(type == Scalar.TIMESTAMP ? local.atOffset(ZoneOffset.UTC) : local);
        } catch (DateTimeParseException e) {
            whole = MOST + 1;
            return text;
        }
    }

    private @Nullable String element(@Nullable Object value) {
        if (value instanceof Object[]) {
            throw new Failure(name + " holds an array of several dimensions. Read a view in which it is cast to text.");
        }
        return value == null ? null : value.toString();
    }

    private @Nullable String decimal(@Nullable String text) {
        if (text == null || !text.matches("[-+]?[\\d.].*")) {
            whole = text == null ? whole : MOST + 1;
            return text;
        }
        BigDecimal number = new BigDecimal(text).stripTrailingZeros();
        whole = Math.max(whole, number.precision() - number.scale());
        scale = Math.max(scale, number.scale());
        return number.toPlainString();
    }

    /** Makes a zero date null, as it stands for a row that has never been changed. The column must stay a time to be a watermark. */
    void useAsWatermark() {
        isMark = !isStoredAsText;
    }

    boolean hasCutATime() {
        return hasCutATime;
    }

    private String time(TemporalAccessor given) {
        int year = given.get(ChronoField.YEAR);
        boolean isTooFine =
                given.isSupported(ChronoField.NANO_OF_SECOND) && given.get(ChronoField.NANO_OF_SECOND) % 1000 != 0;
        if (year < 1 || year > 9999 || (isTooFine && isStoredAsText)) {
            whole = MOST + 1;
        }
        boolean cuts = isTooFine && !isStoredAsText && Math.abs(year) != Year.MAX_VALUE;
        hasCutATime |= cuts;
        TemporalAccessor time = cuts
                ? ((Temporal) given).with(ChronoField.MICRO_OF_SECOND, given.get(ChronoField.MICRO_OF_SECOND))
                : given;
        if (Math.abs(year) == Year.MAX_VALUE) {
            return year < 0 ? "-infinity" : "infinity";
        }
        return time instanceof OffsetDateTime instant
                ? instant.toInstant().toString()
                : time instanceof LocalDateTime local
                        ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local)
                        : time.toString();
    }
}

package dev.varve.shared.schema;

import java.util.Locale;
import java.util.Set;

/** The columns that Varve adds to what a file or a query gives. */
public final class SystemColumns {
    public static final String SLICE = "_slice";
    public static final Column INSERTED_AT = new Column("_inserted_at", Scalar.TIMESTAMP);
    public static final Column FILE = new Column("_file", Scalar.STRING);
    public static final Column ROW = new Column("_row", Scalar.LONG);
    public static final Column OP = new Column("_op", Scalar.STRING);
    /** Under {@code absent: keep}, the columns that a change sets to null, each between commas. Its other nulls stand for fields that it lacks. */
    public static final Column GIVEN_NULLS = new Column("_given_nulls", Scalar.STRING);

    /** True for a row that Debezium has read in a snapshot, whose position is not that of a change. */
    public static final Column OF_SNAPSHOT = new Column("_of_snapshot", Scalar.BOOLEAN);

    public static final Column SOURCES = new Column(
            "_sources",
            new ColumnType.Array(new ColumnType.Struct(Schema.of(
                    new Column("source", Scalar.STRING),
                    new Column("slice", Scalar.STRING),
                    new Column("version", Scalar.LONG)))));

    /** An scd2 adds these. To its readers they are columns like any other. */
    public static final String VALID_FROM = "_valid_from";

    public static final String VALID_TO = "_valid_to";

    /** A source adds this for the fields that have no column. To its readers it is a column like any other. */
    public static final Column RESCUED = new Column("_rescued", Scalar.STRING);

    /** The columns of a {@code __rejects} table, besides {@code _slice}. */
    public static final Schema REJECTS =
            Schema.of(FILE, ROW, new Column("reason", Scalar.STRING), new Column("raw", Scalar.STRING));

    /** Stands between a system column's name and a number, where a query gives that column more than once. */
    public static final String REPEAT = ":";

    public static final Set<String> NAMES = Set.of(
            SLICE,
            INSERTED_AT.name(),
            FILE.name(),
            ROW.name(),
            OP.name(),
            GIVEN_NULLS.name(),
            OF_SNAPSHOT.name(),
            SOURCES.name());

    private SystemColumns() {}

    public static boolean includes(String name) {
        int repeat = name.indexOf(REPEAT);
        return NAMES.contains((repeat < 0 ? name : name.substring(0, repeat)).toLowerCase(Locale.ROOT));
    }

    /** Returns whether Varve may add a column of this name, even one that readers see as any other. */
    public static boolean isReserved(String name) {
        return includes(name) || Set.of(VALID_FROM, VALID_TO, RESCUED.name()).contains(name);
    }
}

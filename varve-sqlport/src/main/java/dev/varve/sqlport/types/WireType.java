package dev.varve.sqlport.types;

import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Words;
import java.util.Optional;
import java.util.stream.Stream;

/** The types of PostgreSQL that are sent or taken. A constant's name is that in {@code pg_type}. */
public enum WireType {
    BOOL(16, 1000, 1, "boolean", 'B', "BOOLEAN"),
    BYTEA(17, 1001, -1, "bytea", 'U', "BLOB"),
    NAME(19, 1003, 64, "name", 'S', ""),
    INT8(20, 1016, 8, "bigint", 'N', "BIGINT"),
    INT2(21, 1005, 2, "smallint", 'N', "SMALLINT"),
    INT4(23, 1007, 4, "integer", 'N', "INTEGER"),
    TEXT(25, 1009, -1, "text", 'S', ""),
    OID(26, 1028, 4, "oid", 'N', "UINTEGER"),
    JSON(114, 199, -1, "json", 'U', ""),
    FLOAT4(700, 1021, 4, "real", 'N', "FLOAT"),
    FLOAT8(701, 1022, 8, "double precision", 'N', "DOUBLE"),
    BPCHAR(1042, 1014, -1, "character", 'S', ""),
    VARCHAR(1043, 1015, -1, "character varying", 'S', ""),
    DATE(1082, 1182, 4, "date", 'D', "DATE"),
    TIME(1083, 1183, 8, "time without time zone", 'D', "TIME"),
    TIMESTAMP(1114, 1115, 8, "timestamp without time zone", 'D', "TIMESTAMP"),
    TIMESTAMPTZ(1184, 1185, 8, "timestamp with time zone", 'D', "TIMESTAMP WITH TIME ZONE"),
    INTERVAL(1186, 1187, 16, "interval", 'T', "INTERVAL"),
    NUMERIC(1700, 1231, -1, "numeric", 'N', "DECIMAL"),
    UUID(2950, 2951, 16, "uuid", 'U', "");

    private final int oid;
    private final int arrayOid;
    private final int size;
    private final String sqlName;
    private final char category;
    private final String engineType;

    WireType(int oid, int arrayOid, int size, String sqlName, char category, String engineType) {
        this.oid = oid;
        this.arrayOid = arrayOid;
        this.size = size;
        this.sqlName = sqlName;
        this.category = category;
        this.engineType = engineType;
    }

    /** Returns the type in which a column is sent. */
    public static WireType of(ColumnType type) {
        if (!(type instanceof Scalar scalar)) {
            return type.isNested() ? JSON : NUMERIC;
        }
        return switch (scalar) {
            case STRING, UNKNOWN -> TEXT;
            case BOOLEAN -> BOOL;
            case BYTE, SHORT -> INT2;
            case INTEGER -> INT4;
            case LONG -> INT8;
            case FLOAT -> FLOAT4;
            case DOUBLE -> FLOAT8;
            case DATE -> DATE;
            case TIMESTAMP -> TIMESTAMPTZ;
            case TIMESTAMP_NTZ -> TIMESTAMP;
            case BINARY -> BYTEA;
        };
    }

    /** Returns the type that a name in lower case means, as PostgreSQL's grammar or DuckDB's parser spells it. */
    public static Optional<WireType> named(String name) {
        String own = switch (name) {
            case "int" -> "int4";
            case "decimal" -> "numeric";
            case "double" -> "float8";
            case "blob" -> "bytea";
            case "jsonb" -> "json";
            default -> name;
        };
        return Stream.of(values())
                .filter(type -> type.sqlName.equals(own) || Words.of(type).equals(own))
                .findFirst();
    }

    public int oid() {
        return oid;
    }

    public int arrayOid() {
        return arrayOid;
    }

    /** Returns the bytes of its binary form, or -1 if they vary. */
    public int size() {
        return size;
    }

    public String sqlName() {
        return sqlName;
    }

    public char category() {
        return category;
    }

    /** Returns DuckDB's name for it, or nothing if its values are texts there. */
    String engineType() {
        return engineType;
    }
}

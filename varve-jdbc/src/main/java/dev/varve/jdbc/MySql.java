package dev.varve.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Set;

/** What MySQL and MariaDB need, so that their drivers hand over each value as the database has it. */
final class MySql {
    /** Without these, every TINYINT(1) but 0 is true, and a YEAR is a date. */
    static final Map<String, String> SETTINGS = Map.of("tinyInt1isBit", "false", "yearIsDateType", "false");

    /** The drivers move these between zones, drop a sign, or refuse a zero date. So the database spells them. */
    private static final Set<String> SPELLED = Set.of("date", "datetime", "timestamp", "time");

    private MySql() {}

    static boolean serves(String url) {
        return url.matches("jdbc:(\\w[\\w-]*:)?(mysql|mariadb)[:+].*");
    }

    /** A TIMESTAMP is sent, and compared, in the session's zone. */
    static void useUtc(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET time_zone = '+00:00'");
        }
    }

    /** Connector/J streams rows only at this size. MariaDB's driver takes an ordinary one. */
    static int fetchSize(Connection connection, int usual) throws SQLException {
        return connection.getMetaData().getDriverName().startsWith("MySQL") ? Integer.MIN_VALUE : usual;
    }

    static boolean spells(String type) {
        return SPELLED.contains(type);
    }

    /** Returns a watermark as the session is to read it. */
    static Object parameter(Object since) {
        Object local = since instanceof OffsetDateTime instant
                ? instant.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()
                : since;
        return local instanceof LocalDateTime time
                ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time.truncatedTo(ChronoUnit.MICROS))
                : local instanceof LocalDate ? local.toString() : local;
    }
}

package dev.varve.sqlport.session;

import static java.util.stream.Collectors.joining;

import dev.varve.InvalidRequestException;
import dev.varve.SqlRequest;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.catalog.PgCatalog;
import dev.varve.sqlport.wire.Replies;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A session's settings. One that would change a result is either followed or refused, and never ignored. */
final class Settings implements PgCatalog.Session {
    private static final String DIALECT = "varve.dialect";
    private static final String AS_OF = "varve.as_of";
    private static final String AT = "varve.at";
    private static final String SEARCH_PATH = "search_path";
    private static final String TIMEOUT = "statement_timeout";
    private static final String ZONE = "TimeZone";
    private static final String ENCODING = "client_encoding";
    private static final int LONGEST_VALUE = 1_000;

    private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) *(ms|s|min|h|)");
    private static final Pattern OPTION = Pattern.compile("(?:-c\\s*|--)([^=\\s]+)=((?:[^\\s\\\\]|\\\\.)*+)");

    /** Those of which a client is told at the start, and at each change. */
    private static final List<String> REPORTED = List.of(
            "server_version",
            "server_encoding",
            ENCODING,
            "application_name",
            "DateStyle",
            "IntervalStyle",
            ZONE,
            "integer_datetimes",
            "standard_conforming_strings",
            "is_superuser",
            "session_authorization");

    /** Those that change nothing here. Clients set them out of habit. */
    private static final Map<String, String> HARMLESS = Map.ofEntries(
            Map.entry("application_name", ""),
            Map.entry("client_min_messages", "notice"),
            Map.entry("default_transaction_isolation", "read committed"),
            Map.entry("default_transaction_read_only", "off"),
            Map.entry("extra_float_digits", "1"),
            Map.entry("idle_in_transaction_session_timeout", "0"),
            Map.entry("jit", "off"),
            Map.entry("lock_timeout", "0"),
            Map.entry("transaction_isolation", "read committed"),
            Map.entry("transaction_read_only", "on"));

    /** Those that cannot change, with the spellings that may be given for them all the same. */
    private record Fixed(String value, String spellings) {
        Fixed(String value) {
            this(value, Pattern.quote(value));
        }
    }

    private final String user;
    private final int process;
    private final Map<String, Fixed> fixed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, String> local = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, String> defaults = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, String> reported = new HashMap<>();

    /** @param startup what the client has sent with its name */
    Settings(String user, int process, ZoneId zone, Map<String, String> startup) {
        this.user = user;
        this.process = process;
        fixed.put("server_version", new Fixed("14.0"));
        fixed.put("server_version_num", new Fixed("140000"));
        fixed.put("server_encoding", new Fixed("UTF8"));
        fixed.put(ENCODING, new Fixed("UTF8", "'?(utf-?8|unicode|sql_ascii)'?"));
        fixed.put("DateStyle", new Fixed("ISO, YMD", "iso\\b.*"));
        fixed.put(
                ZONE,
                zone.normalized().equals(ZoneOffset.UTC)
                        ? new Fixed("UTC", "(etc/)?(utc|gmt)")
                        : new Fixed(zone.getId()));
        fixed.put("IntervalStyle", new Fixed("postgres"));
        fixed.put("integer_datetimes", new Fixed("on"));
        fixed.put("standard_conforming_strings", new Fixed("on", "on|true"));
        fixed.put("bytea_output", new Fixed("hex"));
        fixed.put("is_superuser", new Fixed("off"));
        fixed.put("session_authorization", new Fixed(user));
        fixed.put("max_identifier_length", new Fixed("255"));
        fixed.put("max_index_keys", new Fixed("32"));
        fixed.put("default_table_access_method", new Fixed("heap"));
        fixed.forEach((name, setting) -> values.put(name, setting.value));
        values.putAll(HARMLESS);
        values.putAll(Map.of(DIALECT, "postgres", AS_OF, "", AT, "", SEARCH_PATH, "", TIMEOUT, "0"));
        // JDBC always sends its own machine's zone. The client is told the one that holds.
        startup.forEach((name, value) -> {
            if (!name.matches("(?i)user|database|options|timezone|_pq_\\..*")) {
                set(name, value, false);
            }
        });
        String options = startup.getOrDefault("options", "");
        if (options.length() > LONGEST_VALUE
                || !OPTION.matcher(options).replaceAll("").isBlank()) {
            throw new UserError(SqlState.INVALID_PARAMETER_VALUE, "Write each of the options as -c NAME=VALUE.");
        }
        OPTION.matcher(options)
                .results()
                .forEach(option -> set(option.group(1), option.group(2).replaceAll("\\\\(.)", "$1"), false));
        defaults.putAll(values);
    }

    String get(String name) {
        String value = local.getOrDefault(name, values.get(name));
        if (value == null) {
            throw new UserError(
                    SqlState.UNDEFINED_OBJECT,
                    "There is no setting " + Words.quote(name) + "." + Words.suggest(name, values.keySet()));
        }
        return value;
    }

    /** @param forTransaction whether it holds only until the transaction ends */
    void set(String name, String value, boolean forTransaction) {
        get(name);
        Fixed setting = fixed.get(name);
        if (setting != null && !value.equals(setting.value) && !value.matches("(?i)" + setting.spellings)) {
            throw new UserError(
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "%s is always %s here.%s"
                            .formatted(
                                    name,
                                    setting.value,
                                    name.equalsIgnoreCase(ZONE) ? " For another zone, use AT TIME ZONE." : ""));
        }
        if (value.length() > LONGEST_VALUE
                || (name.equalsIgnoreCase("extra_float_digits") && !value.matches("[1-3]"))
                || (name.equalsIgnoreCase(TIMEOUT) && !DURATION.matcher(value).matches())) {
            throw new UserError(
                    SqlState.INVALID_PARAMETER_VALUE, Words.quote(value) + " is no value for " + name + ".");
        }
        if (name.equalsIgnoreCase(DIALECT) && !value.matches("(?i)postgres(ql)?|duckdb")) {
            throw new UserError(SqlState.INVALID_PARAMETER_VALUE, DIALECT + " is postgres or duckdb.");
        }
        if (setting == null) {
            local.remove(name);
            (forTransaction ? local : values).put(name, value);
        }
    }

    String initial(String name) {
        return defaults.getOrDefault(name, get(name));
    }

    void resetAll() {
        local.clear();
        values.putAll(defaults);
    }

    void endTransaction() {
        local.clear();
    }

    static boolean travels(String name) {
        return name.equalsIgnoreCase(AS_OF) || name.equalsIgnoreCase(AT);
    }

    boolean isTravelling() {
        return !get(AS_OF).isBlank() || !get(AT).isBlank();
    }

    /** Returns a request that reads the lake at the time that is set. */
    SqlRequest applyTo(SqlRequest given) {
        SqlRequest request = given;
        try {
            request = get(AS_OF).isBlank() ? request : request.asOf(get(AS_OF).strip());
        } catch (InvalidRequestException e) {
            throw new UserError(SqlState.INVALID_PARAMETER_VALUE, Failure.messageOf(e));
        }
        for (String moment : items(AT)) {
            request = request.at(moment);
        }
        return request;
    }

    /** A lake has no schema public, which tools name by habit. The default schema stands in for it. */
    List<String> searchPath() {
        return items(SEARCH_PATH).stream()
                .map(schema -> schema.replace("\"", "").toLowerCase(Locale.ROOT))
                .filter(schema -> !schema.equals("$user") && !schema.equals("pg_catalog"))
                .flatMap(schema ->
                        schema.equals("public") ? Stream.of(schema, TableName.DEFAULT_SCHEMA) : Stream.of(schema))
                .toList();
    }

    private List<String> items(String name) {
        return Stream.of(get(name).split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** Returns the time that a query may take, which a client can only shorten. */
    Duration timeLimit(Duration most) {
        Matcher given = DURATION.matcher(get(TIMEOUT));
        Duration own = !given.matches()
                ? Duration.ZERO
                : Duration.of(
                        Long.parseLong(given.group(1)),
                        switch (given.group(2)) {
                            case "s" -> ChronoUnit.SECONDS;
                            case "min" -> ChronoUnit.MINUTES;
                            case "h" -> ChronoUnit.HOURS;
                            default -> ChronoUnit.MILLIS;
                        });
        return own.isZero() || own.compareTo(most) > 0 ? most : own;
    }

    /** Tells the client of those that it has not heard. */
    void report(Replies replies) {
        for (String name : REPORTED) {
            if (!get(name).equals(reported.put(name, get(name)))) {
                replies.parameterStatus(name, get(name));
            }
        }
    }

    @Override
    public boolean followsPostgres() {
        return !get(DIALECT).equalsIgnoreCase("duckdb");
    }

    @Override
    public Optional<String> valueOf(String function) {
        return switch (function) {
            case "current_user", "session_user", "current_role", "user" -> Optional.of(user);
            case "current_catalog", "current_database" -> Optional.of("varve");
            case "current_schema" ->
                Optional.of(searchPath().stream().findFirst().orElse(TableName.DEFAULT_SCHEMA));
            default -> Optional.empty();
        };
    }

    @Override
    public Map<String, String> literals() {
        return Map.of(
                "pg_user",
                Sql.text(user),
                "pg_process",
                String.valueOf(process),
                "pg_path",
                "(CAST([" + Sql.texts(searchPath()) + "] AS VARCHAR[]))",
                "pg_settings",
                values.keySet().stream()
                        .map(name -> "("
                                + Sql.texts(List.of(
                                        name,
                                        name.equals(SEARCH_PATH) && get(name).isEmpty()
                                                ? Sql.name(TableName.DEFAULT_SCHEMA)
                                                : get(name)))
                                + ")")
                        .collect(joining(", ", "(VALUES ", ")")));
    }
}

package dev.varve.sqlport.session;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.SqlText;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Tells the statements that concern the session from queries. */
record CommandParser(SqlText statement) {
    private static final Set<String> WRITING = Set.of(
            "insert",
            "update",
            "delete",
            "merge",
            "truncate",
            "create",
            "alter",
            "drop",
            "grant",
            "revoke",
            "comment",
            "vacuum");
    private static final Set<String> LISTINGS = Set.of("", "tables", "schemas", "databases");

    Command parse() {
        String first = word(0);
        if (WRITING.contains(first)) {
            throw new UserError(
                    SqlState.READ_ONLY_SQL_TRANSACTION, "A reader can only read, and cannot " + upper(first) + ".");
        }
        return switch (first) {
            case "" -> size() == 0 ? new Command.Empty() : new Command.Query(statement);
            case "begin", "start" ->
                new Command.Transaction(first.equals("begin") ? "BEGIN" : "START TRANSACTION", true);
            case "commit", "end" -> new Command.Transaction("COMMIT", statement.has(size() - 2, "and", "chain"));
            case "rollback", "abort" ->
                statement.hasAny("to")
                        ? new Command.Nothing("ROLLBACK")
                        : new Command.Transaction("ROLLBACK", statement.has(size() - 2, "and", "chain"));
            case "savepoint", "release", "unlisten" -> new Command.Nothing(upper(first));
            case "set" -> set();
            case "reset" ->
                word(1).equals("all")
                        ? new Command.Reset("RESET", false)
                        : new Command.Set("RESET", setting(1, size()), Optional.empty(), false);
            case "discard" ->
                word(1).equals("all") ? new Command.Reset("DISCARD ALL", true) : new Command.Nothing("DISCARD");
            case "show" -> show();
            case "deallocate" -> new Command.Deallocate(lastUnlessAll());
            case "declare" -> declare();
            case "fetch" -> fetch();
            case "close" -> new Command.Close(lastUnlessAll());
            case "copy" ->
                throw new UserError(
                        SqlState.FEATURE_NOT_SUPPORTED,
                        "There is no COPY here. In psql, use --csv with -o FILE, or \\g (format=csv) FILE.");
            case "prepare", "execute", "move", "listen", "notify", "lock" ->
                throw new UserError(SqlState.FEATURE_NOT_SUPPORTED, "There is no " + upper(first) + " here.");
            default -> new Command.Query(statement);
        };
    }

    private Command set() {
        boolean local = word(1).equals("local");
        int at = local || (word(1).equals("session") && !word(2).equals("authorization")) ? 2 : 1;
        // Npgsql resets the user in this way before it lends a connection out again.
        if (word(at).equals("transaction")
                || word(at).equals("characteristics")
                || statement.has(at, "session", "authorization", "default")) {
            return new Command.Nothing("SET");
        }
        int sign = IntStream.range(at, size())
                .filter(i -> statement.has(i, "=") || statement.has(i, "to"))
                .findFirst()
                .orElse(-1);
        int end = sign >= 0
                ? sign
                : statement.has(at, "time", "zone") ? at + 2 : word(at).matches("names|schema") ? at + 1 : size();
        int from = sign >= 0 ? sign + 1 : end;
        if (from >= size()) {
            throw new UserError(SqlState.SYNTAX_ERROR, "Write SET NAME = 'VALUE'.");
        }
        boolean initial = from == size() - 1 && word(from).matches("default|local");
        String value = statement.tokens().subList(from, size()).stream()
                .map(token -> token.type() == SqlText.TokenType.STRING
                        ? unquoted(token)
                        : token.is(",") ? ", " : token.text())
                .collect(joining());
        return new Command.Set("SET", setting(at, end), initial ? Optional.empty() : Optional.of(value), local);
    }

    private static String unquoted(SqlText.Token token) {
        String text = token.text();
        if (!text.startsWith("'") || text.length() < 2 || !text.endsWith("'")) {
            throw new UserError(SqlState.SYNTAX_ERROR, "Put a setting's value between single quotes.");
        }
        return text.substring(1, text.length() - 1).replace("''", "'");
    }

    /** Returns the name of the setting that some tokens spell. SQL has phrases for a few. */
    private String setting(int from, int to) {
        String name = statement.tokens().subList(Math.min(from, to), to).stream()
                .map(SqlText.Token::name)
                .collect(joining());
        return switch (name) {
            case "names" -> "client_encoding";
            case "schema" -> "search_path";
            case "transactionisolationlevel" -> "transaction_isolation";
            case "sessionauthorization" -> "session_authorization";
            default -> name;
        };
    }

    private Command show() {
        String name = setting(1, size());
        if (name.equals("all")) {
            return new Command.Query(new SqlText("SELECT name, setting FROM pg_catalog.pg_settings"));
        }
        boolean isQuery =
                LISTINGS.contains(word(1)) || word(1).equals("all") || (name.contains(".") && !word(1).equals("varve"));
        return isQuery ? new Command.Query(statement) : new Command.Show(name);
    }

    private Command declare() {
        int at = IntStream.range(2, size())
                .filter(i -> statement.has(i, "for"))
                .findFirst()
                .orElseThrow(
                        () -> new UserError(SqlState.SYNTAX_ERROR, "Write DECLARE NAME CURSOR FOR, and then a query."));
        if (word(2).equals("binary")) {
            throw new UserError(SqlState.FEATURE_NOT_SUPPORTED, "A cursor cannot be declared BINARY here.");
        }
        return new Command.Declare(name(1), statement.from(at + 1), statement.has(at - 2, "with", "hold"));
    }

    private Command fetch() {
        String direction = IntStream.range(1, size() - 1)
                .mapToObj(at -> statement.tokens().get(at).name())
                .filter(word -> !word.matches("forward|next|from|in"))
                .collect(joining(" "));
        if (size() < 2 || !direction.matches("|all|[1-9]\\d{0,17}")) {
            throw new UserError(
                    SqlState.FEATURE_NOT_SUPPORTED, "A cursor only goes forward here: FETCH 100 FROM NAME.");
        }
        return new Command.Fetch(
                name(size() - 1),
                direction.isEmpty() ? 1 : direction.equals("all") ? Long.MAX_VALUE : Long.parseLong(direction));
    }

    private Optional<String> lastUnlessAll() {
        return word(size() - 1).equals("all") ? Optional.empty() : Optional.of(name(size() - 1));
    }

    /** Returns a name, whose case counts if it is quoted. */
    private String name(int position) {
        SqlText.Token token = statement.tokens().get(position);
        return token.type() == SqlText.TokenType.QUOTED_NAME && token.text().length() > 1
                ? token.text().substring(1, token.text().length() - 1).replace("\"\"", "\"")
                : token.name();
    }

    /** Returns the keyword at a position, in lower case, or nothing. */
    private String word(int position) {
        return position < size() && statement.tokens().get(position).type() == SqlText.TokenType.WORD
                ? statement.tokens().get(position).name()
                : "";
    }

    private int size() {
        return statement.tokens().size();
    }

    private static String upper(String word) {
        return word.toUpperCase(Locale.ROOT);
    }
}

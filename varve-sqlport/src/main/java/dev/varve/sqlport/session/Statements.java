package dev.varve.sqlport.session;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A session's prepared statements and portals, within limits on the memory that they take. The one without a name is replaced by the next. */
final class Statements implements AutoCloseable {
    private static final int MOST = 1_000;
    private static final int MOST_CHARACTERS = 16 << 20;
    private static final int MOST_OPEN = 4;

    private final Map<String, Prepared> prepared = new HashMap<>();
    private final Map<String, Portal> portals = new HashMap<>();

    void add(String name, Prepared statement) {
        if (!name.isEmpty() && prepared.containsKey(name)) {
            throw new UserError(
                    SqlState.DUPLICATE_PREPARED_STATEMENT,
                    "There is a prepared statement " + Words.quote(name) + " already.");
        }
        prepared.remove(name);
        requireRoom(name.length() + statement.length());
        prepared.put(name, statement);
    }

    void add(String name, Portal portal) {
        if (!name.isEmpty() && portals.containsKey(name)) {
            throw new UserError(SqlState.DUPLICATE_CURSOR, "There is a cursor " + Words.quote(name) + " already.");
        }
        closePortal(name);
        requireRoom(name.length() + portal.length());
        portals.put(name, portal);
    }

    private void requireRoom(int more) {
        long characters = more
                + prepared.entrySet().stream()
                        .mapToLong(one ->
                                one.getKey().length() + (long) one.getValue().length())
                        .sum()
                + portals.entrySet().stream()
                        .mapToLong(one ->
                                one.getKey().length() + (long) one.getValue().length())
                        .sum();
        if (prepared.size() + portals.size() >= MOST || characters > MOST_CHARACTERS) {
            throw new UserError(
                    SqlState.CONFIGURATION_LIMIT_EXCEEDED,
                    "A connection may keep %s and portals, of %s MB in all. Close some."
                            .formatted(Words.count(MOST, "statement"), MOST_CHARACTERS >> 20));
        }
    }

    /** Each open result has a database of its own. */
    void requireRoomForResult() {
        if (portals.values().stream().filter(Portal::isOpen).count() >= MOST_OPEN) {
            throw new UserError(
                    SqlState.CONFIGURATION_LIMIT_EXCEEDED,
                    "A connection may have %s open. Close one.".formatted(Words.count(MOST_OPEN, "result")));
        }
    }

    Prepared prepared(String name) {
        return Optional.ofNullable(prepared.get(name))
                .orElseThrow(() -> new UserError(
                        SqlState.INVALID_SQL_STATEMENT_NAME,
                        "There is no prepared statement " + Words.quote(name) + "."));
    }

    Portal portal(String name) {
        return Optional.ofNullable(portals.get(name))
                .orElseThrow(() -> new UserError(
                        SqlState.INVALID_CURSOR_NAME,
                        "There is no cursor " + Words.quote(name) + ". One ends with its transaction."));
    }

    /** @param name empty for all that have a name */
    void deallocate(Optional<String> name) {
        prepared.keySet().removeIf(other -> name.map(other::equals).orElse(!other.isEmpty()));
    }

    void closePortal(String name) {
        Optional.ofNullable(portals.remove(name)).ifPresent(Portal::close);
    }

    void closePortals(Predicate<Portal> which) {
        List.copyOf(portals.keySet()).stream()
                .filter(name -> which.test(portal(name)))
                .forEach(this::closePortal);
    }

    void expireAfter(Duration age) {
        portals.values().forEach(portal -> portal.expireAfter(age));
    }

    @Override
    public void close() {
        closePortals(any -> true);
    }
}

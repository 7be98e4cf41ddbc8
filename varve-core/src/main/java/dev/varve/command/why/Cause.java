package dev.varve.command.why;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.TextOrder;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One thing that has happened between two states, such as the correction of a file or the edit of a query. */
public final class Cause {
    public enum Kind {
        ARRIVED,
        CORRECTED,
        WITHDRAWN,
        CHANGED,
        EDITED
    }

    /**
     * Tells one cause from another, on whatever path it is found.
     *
     * @param table empty for a macro or a variable, which several may use
     * @param detail says what it is, where the table and the file do not
     */
    record Subject(Optional<TableName> table, Slice slice, String file, String detail) {
        static Subject of(TableName table, String detail) {
            return new Subject(Optional.of(table), Slice.WHOLE, "", detail);
        }
    }

    /** A text that an edit has changed, such as a query. A side that lacks it is empty. */
    record Edit(String label, String before, String after) {}

    /** Stored rows of one table, before and after. */
    record ChangedRows(TableChange table, List<Part> before, List<Part> after) {}

    /** By the run that committed them. Within one, data comes before edits, files before all else, and then names decide. */
    static final Comparator<Cause> COMMIT_ORDER = Comparator.comparing(Cause::run)
            .thenComparing(cause -> cause.kind == Kind.EDITED)
            .thenComparing(cause -> cause.table.toString())
            .thenComparing(cause -> cause.subject.file.isEmpty())
            .thenComparing(cause -> cause.subject.file, TextOrder.FILES)
            .thenComparing(cause -> cause.subject.slice)
            .thenComparing(cause -> cause.subject.detail);

    private final int number;
    private final Subject subject;
    private final Kind kind;
    private final TableName table;
    private final Supplier<Instant> findRun;
    private final Set<String> companions = new TreeSet<>();
    private final Map<String, Edit> edits = new TreeMap<>();
    private @Nullable ChangedRows rows;
    private @Nullable Instant run;

    /** @param findRun is asked once, and only if the cause comes to be ordered */
    Cause(int number, Subject subject, Kind kind, TableName table, Supplier<Instant> findRun) {
        this.number = number;
        this.subject = subject;
        this.kind = kind;
        this.table = table;
        this.findRun = findRun;
    }

    /** Its place in the sets of causes. */
    int number() {
        return number;
    }

    Subject subject() {
        return subject;
    }

    Kind kind() {
        return kind;
    }

    TableName table() {
        return table;
    }

    boolean isIn(BitSet causes) {
        return causes.get(number);
    }

    Instant run() {
        if (run == null) {
            run = findRun.get();
        }
        return run;
    }

    /** What cannot be told apart from it. */
    Set<String> companions() {
        return companions;
    }

    Collection<Edit> edits() {
        return edits.values();
    }

    void add(Edit edit) {
        edits.putIfAbsent(edit.label, edit);
    }

    Optional<ChangedRows> rows() {
        return Optional.ofNullable(rows);
    }

    /** Keeps the rows of the first two versions between which it is found. */
    void add(ChangedRows more) {
        if (rows == null) {
            rows = new ChangedRows(more.table, new ArrayList<>(), new ArrayList<>());
        }
        if (rows.table.equals(more.table)) {
            rows.before.addAll(more.before);
            rows.after.addAll(more.after);
        }
    }

    @Override
    public String toString() {
        String name = subject.file.isEmpty() ? subject.slice.in(table) : subject.file;
        return subject.detail.isEmpty() ? name : subject.detail + " of " + name;
    }
}

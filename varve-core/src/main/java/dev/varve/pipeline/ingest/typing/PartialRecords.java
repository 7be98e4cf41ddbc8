package dev.varve.pipeline.ingest.typing;

import static java.util.stream.Collectors.toSet;

import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.project.Source;
import dev.varve.project.SourceFormat;
import dev.varve.shared.sql.SqlText;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Notes which columns the records of a change log leave out. */
final class PartialRecords implements Serializable {
    private final boolean matters;

    /** A record that has no other columns than these is most likely a delete. */
    private final Set<String> ofDeletes = new HashSet<>(Set.of("op"));

    private boolean hasKeys;
    private @Nullable Set<String> inAll;

    PartialRecords(Source source) {
        this.matters = source.deliversChanges()
                && source.intake().changes().absent().isEmpty()
                && !source.is(SourceFormat.DEBEZIUM);
        ofDeletes.addAll(source.rules().key());
        ofDeletes.addAll(source.rules().orderBy());
        source.rules().deleteWhen().ifPresent(condition -> ofDeletes.addAll(new SqlText(condition).names()));
    }

    /** Says that each record names its own fields. */
    void expect() {
        hasKeys = true;
    }

    void observe(List<String> columns, FileRow row) {
        if (matters && hasKeys && !row.removes() && !ofDeletes.containsAll(columns)) {
            narrow(columns);
        }
    }

    private void narrow(Collection<String> columns) {
        inAll = inAll == null ? new HashSet<>(columns) : inAll;
        inAll.retainAll(Set.copyOf(columns));
    }

    void absorb(PartialRecords other) {
        if (other.inAll != null) {
            narrow(other.inAll);
        }
    }

    Set<String> absentAmong(List<String> columns) {
        return columns.stream()
                .filter(column -> inAll != null && !inAll.contains(column) && !ofDeletes.contains(column))
                .collect(toSet());
    }
}

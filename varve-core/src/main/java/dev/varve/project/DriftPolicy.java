package dev.varve.project;

import dev.varve.shared.text.Words;
import java.util.Map;

/** What a source does with a file whose columns or rows are not as expected. */
public record DriftPolicy(OnNewColumn onNewColumn, OnMissingColumn onMissingColumn, OnBadRow onBadRow, Ragged ragged) {
    public enum OnNewColumn {
        ADD,
        FAIL,
        IGNORE,
        RESCUE
    }

    public enum OnMissingColumn {
        FILL,
        FAIL
    }

    public enum OnBadRow {
        FAIL,
        QUARANTINE
    }

    public enum Ragged {
        BAD,
        ALLOW
    }

    static DriftPolicy read(YamlValue source) {
        return new DriftPolicy(
                source.get("on_new_column").choice(OnNewColumn.ADD),
                source.get("on_missing_column").choice(OnMissingColumn.FILL),
                source.get("on_bad_row").choice(OnBadRow.FAIL),
                source.get("ragged").choice(Ragged.BAD));
    }

    DriftPolicy fillingMissingColumns() {
        return new DriftPolicy(onNewColumn, OnMissingColumn.FILL, onBadRow, ragged);
    }

    public boolean quarantinesBadRows() {
        return onBadRow == OnBadRow.QUARANTINE;
    }

    public boolean allowsRaggedRows() {
        return ragged == Ragged.ALLOW;
    }

    /** Returns whether the table has the column {@code _rescued}. */
    public boolean rescues() {
        return onNewColumn == OnNewColumn.RESCUE || allowsRaggedRows();
    }

    Map<String, String> hashedSettings() {
        return Map.of(
                "on_new_column", onNewColumn == OnNewColumn.ADD ? "" : Words.of(onNewColumn),
                "on_missing_column", onMissingColumn == OnMissingColumn.FILL ? "" : Words.of(onMissingColumn),
                "on_bad_row", quarantinesBadRows() ? Words.of(onBadRow) : "",
                "ragged", allowsRaggedRows() ? Words.of(ragged) : "");
    }
}

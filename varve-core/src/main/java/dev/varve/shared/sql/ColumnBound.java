package dev.varve.shared.sql;

import dev.varve.shared.schema.TableName;
import java.util.List;

/**
 * A range of one column outside which a table's rows cannot affect a query. It lets a scan skip files.
 *
 * @param lowest SQL constants, of which the column must reach one; none if it may be as low as it likes
 * @param highest likewise. Where both are given, they pair up as ranges
 * @param textual whether the constants are strings, which compare in order with a column of any type
 */
public record ColumnBound(TableName table, String column, List<String> lowest, List<String> highest, boolean textual) {}

package dev.varve.value;

import java.util.List;

/**
 * A condition that every row of a table must meet to matter to a query.
 *
 * @param lowest SQL constants, of which the column must reach one; none if it may be as low as it likes
 * @param highest likewise. Where both are given, they pair up as ranges
 * @param textual whether the constants are strings, which compare in order with a column of any type
 */
public record Bound(TableName table, String column, List<String> lowest, List<String> highest, boolean textual) {}

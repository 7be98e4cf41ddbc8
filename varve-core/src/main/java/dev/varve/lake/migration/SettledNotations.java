package dev.varve.lake.migration;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SettledType;
import java.util.List;
import java.util.Set;

/** Format 1 kept a source's decimal marks and date orders with its columns, for all deliveries together. Each delivery's receipt has its own now. */
final class SettledNotations {
    private SettledNotations() {}

    static TableSnapshot moveToReceipts(TableSnapshot table) {
        List<SettledColumn> columns = table.settledColumns().orElse(List.of());
        Set<ColumnNotation> notations = ColumnNotation.in(columns);
        return notations.isEmpty()
                ? table
                : table.edited(update -> table.state()
                        .changedReceipts(receipt -> receipt.notations().isEmpty() ? with(notations, receipt) : receipt)
                        .forEach(update.settleColumns(withoutNotations(columns))::put));
    }

    private static Receipt with(Set<ColumnNotation> notations, Receipt receipt) {
        return receipt.withOrigin(
                receipt.origin() instanceof Receipt.Delivered delivered
                        ? new Receipt.Delivered(delivered.settings(), delivered.files(), notations, delivered.checked())
                        : new Receipt.Dropped(notations));
    }

    private static List<SettledColumn> withoutNotations(List<SettledColumn> columns) {
        return columns.stream()
                .map(column -> new SettledColumn(
                        column.name(), column.header(), column.was(), withoutNotations(column.type())))
                .toList();
    }

    private static SettledType withoutNotations(SettledType type) {
        if (type instanceof SettledType.Struct struct) {
            return new SettledType.Struct(withoutNotations(struct.fields()));
        }
        if (type instanceof SettledType.Array array) {
            return new SettledType.Array(withoutNotations(array.items()));
        }
        if (type instanceof SettledType.MapOf map) {
            return new SettledType.MapOf(withoutNotations(map.keys()), withoutNotations(map.items()));
        }
        SettledType.Single single = (SettledType.Single) type;
        return new SettledType.Single(single.type(), Set.of(), Set.of(), single.sortsAs(), single.currency());
    }
}

package dev.varve.lake.table;

import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.Map;
import java.util.Optional;

/** The receipts of another version of a table. One whose text has stayed the same need not be parsed again. */
record ParsedReceipts(Map<String, String> domains, Map<Slice, Receipt> receipts) {
    static final ParsedReceipts NONE = new ParsedReceipts(Map.of(), Map.of());

    Optional<Receipt> find(Slice slice, String domain, String text) {
        return text.equals(domains.get(domain)) ? Optional.ofNullable(receipts.get(slice)) : Optional.empty();
    }
}

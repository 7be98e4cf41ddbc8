package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import java.math.BigDecimal;

/** A number or a share of rows, as {@code max_rejects} and {@code max_drop} give one. */
public record RowLimit(BigDecimal amount, boolean percent) {
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);
    private static final String SHARE = "(100|\\d\\d?(\\.\\d{1,9})?) ?%";

    static RowLimit parse(String text) {
        if (text.matches("\\d{1,18}")) {
            return new RowLimit(new BigDecimal(text), false);
        }
        if (text.matches(SHARE)) {
            return new RowLimit(new BigDecimal(text.replace("%", "").strip()), true);
        }
        throw new UserError(Words.quote(text) + " is neither a number of rows, such as 10, nor a share, such as 0.5%.");
    }

    static RowLimit parseShare(String text) {
        if (!text.matches(SHARE)) {
            throw new UserError(Words.quote(text) + " is not a share, such as 20%.");
        }
        return parse(text);
    }

    /** @param all the rows of which a share is taken */
    public boolean isExceededBy(long rows, long all) {
        BigDecimal allowed = percent ? amount.multiply(BigDecimal.valueOf(all)).divide(HUNDRED) : amount;
        return BigDecimal.valueOf(rows).compareTo(allowed) > 0;
    }

    @Override
    public String toString() {
        return amount.toPlainString() + (percent ? "%" : "");
    }
}

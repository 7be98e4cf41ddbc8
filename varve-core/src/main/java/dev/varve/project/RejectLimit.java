package dev.varve.project;

import dev.varve.error.UserError;
import dev.varve.text.Words;
import java.math.BigDecimal;

/** {@code max_rejects}: how many of a delivery's records may be quarantined before the delivery fails. */
public record RejectLimit(BigDecimal amount, boolean percent) {
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    static RejectLimit parse(String text) {
        if (text.matches("\\d{1,18}")) {
            return new RejectLimit(new BigDecimal(text), false);
        }
        if (text.matches("(100|\\d\\d?(\\.\\d{1,9})?) ?%")) {
            return new RejectLimit(new BigDecimal(text.replace("%", "").strip()), true);
        }
        throw new UserError(Words.quote(text) + " is neither a number of rows, such as 10, nor a share, such as 0.5%.");
    }

    /** @param records those that were loaded and those that were rejected */
    public boolean isExceededBy(long rejected, long records) {
        BigDecimal allowed =
                percent ? amount.multiply(BigDecimal.valueOf(records)).divide(HUNDRED) : amount;
        return BigDecimal.valueOf(rejected).compareTo(allowed) > 0;
    }

    @Override
    public String toString() {
        return amount.toPlainString() + (percent ? "%" : "");
    }
}

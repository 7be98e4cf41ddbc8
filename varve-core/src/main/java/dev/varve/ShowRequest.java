package dev.varve;

import static dev.varve.VarveException.translating;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Slice;
import java.time.LocalDate;
import java.util.Optional;

/** What {@link Varve#show} is asked for. It is immutable; each method gives a new request. */
public final class ShowRequest {
    final TableName model;
    final Optional<Slice> slice;
    final Optional<String> unmet;
    final Optional<LocalDate> date;
    final long limit;

    private ShowRequest(
            TableName model, Optional<Slice> slice, Optional<String> unmet, Optional<LocalDate> date, long limit) {
        this.model = model;
        this.slice = slice;
        this.unmet = unmet;
        this.date = date;
        this.limit = limit;
    }

    /** Asks for all rows of a model's newest slice. */
    public static ShowRequest of(String model) {
        return new ShowRequest(
                translating(() -> TableName.parse(model)),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Long.MAX_VALUE);
    }

    public ShowRequest slice(String other) {
        return new ShowRequest(
                model, Optional.of(translating(() -> BusinessCalendar.USUAL.parse(other))), unmet, date, limit);
    }

    /** Asks for the rows that do not meet the expectation of this name. */
    public ShowRequest unmet(String expectation) {
        return new ShowRequest(model, slice, Optional.of(expectation), date, limit);
    }

    /** Sets the value of {@code $today}, which by default is today in the project's zone. */
    public ShowRequest date(LocalDate today) {
        return new ShowRequest(model, slice, unmet, Optional.of(today), limit);
    }

    public ShowRequest limit(long rows) {
        return translating(() -> {
            if (rows < 0) {
                throw new UserError("The limit must be a number of rows, from 0.");
            }
            return new ShowRequest(model, slice, unmet, date, rows);
        });
    }
}

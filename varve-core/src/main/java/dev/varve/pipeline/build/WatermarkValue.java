package dev.varve.pipeline.build;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.project.Model;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.TimeSpan;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.function.UnaryOperator;

/** The value of {@code $watermark}. */
record WatermarkValue(Model.Watermark setting, ZoneId zone, String earliestDate) {
    static final String PARAMETER = "watermark";

    /** Returns a literal that is lower than any value of the column. */
    String beginning(Schema output) {
        ColumnType type = type(output);
        if (type instanceof ColumnType.Decimal decimal) {
            return Sql.literal(
                    "-" + "9".repeat(decimal.precision() - decimal.scale()) + "." + "9".repeat(decimal.scale()), type);
        }
        return switch ((Scalar) type) {
            case DATE, TIMESTAMP -> Sql.literal(earliestDate, type);
            case FLOAT, DOUBLE -> Sql.literal("-infinity", type);
            case BYTE, SHORT, INTEGER, LONG -> Sql.literal(String.valueOf(Long.MIN_VALUE), Scalar.LONG);
            default -> Sql.text("");
        };
    }

    /** The column's greatest stored value, less the lookback. */
    String after(QueryContext context, TableSnapshot table) {
        ColumnType type = type(table.schema());
        Object greatest = context.session()
                .query("SELECT max(%s) FROM %s"
                        .formatted(
                                Sql.name(setting.column()),
                                context.scan(table, table.filesWithGreatest(setting.column()))
                                        .from()))
                .get(0)
                .values()
                .get(0);
        if (greatest == null) {
            return beginning(table.schema());
        }
        if (greatest instanceof Number number) {
            return "("
                    + new BigDecimal(number.toString())
                            .subtract(new BigDecimal(setting.lookback().orElse("0")))
                            .toPlainString()
                    + ")";
        }
        UnaryOperator<Instant> back = time -> setting.lookback()
                .map(span -> TimeSpan.parse(span).before(time, zone))
                .orElse(time);
        if (greatest instanceof LocalDate day) {
            return Sql.literal(
                    LocalDate.ofInstant(back.apply(day.atStartOfDay(zone).toInstant()), zone)
                            .toString(),
                    type);
        }
        return greatest instanceof Instant time ? Sql.literal(back.apply(time)) : Sql.text(greatest.toString());
    }

    private ColumnType type(Schema output) {
        ColumnType type = output.require(setting.column(), "watermark");
        boolean time = type == Scalar.DATE || type == Scalar.TIMESTAMP;
        boolean suits = setting.lookback()
                .map(lookback -> type != Scalar.STRING && lookback.matches("\\d+") != time)
                .orElse(true);
        if (type.isNested() || type == Scalar.BOOLEAN || type == Scalar.BINARY || !suits) {
            throw new Failure(
                    "The watermark %s is a %s. It must be a date or a timestamp, with a lookback such as 3d; or a number, with one such as 1000."
                            .formatted(setting.column(), type));
        }
        return type;
    }
}

package dev.varve.command.why;

import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlDialect;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;

/** A slice whose rows have to be worked out for each set of causes. */
interface Computation {
    TableName table();

    /** All that can change its rows. */
    BitSet causes();

    /** It is greater than that of any computation which this one reads. */
    int depth();

    List<Part> reads(BitSet applied);

    SqlDialect dialect(BitSet applied);

    ZoneId zone(BitSet applied);

    /** All that it {@link #reads} has been computed already. */
    QualityChecks.CheckedRows compute(BitSet applied, MixedRows rows);
}

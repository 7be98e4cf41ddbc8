package dev.varve.pipeline.ingest;

import dev.varve.lake.parquet.ParquetOutput;
import java.time.Instant;
import java.util.function.Consumer;

/** The passes over a delivery's files, which are made in this process or on a cluster. {@link DeliveryReader} says which are needed. */
interface Passes {
    /**
     * The files as Parquet.
     *
     * @param survey the one whose decision they follow, which may have seen more than the one that the pass began with
     */
    record Converted(ColumnSurvey survey, ParquetConverter.Written written) {}

    /** Observes up to {@code limit} records of each file. Nothing is decided yet. */
    ColumnSurvey survey(long limit);

    /**
     * @param decide decides a survey which has also seen the rows that the engine has set aside
     * @throws SampleMismatch if the survey is not complete, and the rest of the files may lead to another decision
     */
    Converted convert(ColumnSurvey survey, Consumer<ColumnSurvey> decide, Instant now);

    /**
     * Reads rows again, to reject them with their raw text, or to fail the delivery with the line of the first.
     *
     * @param repeats with {@code _file}, {@code _row} and {@code reason}
     */
    ParquetOutput reject(ParquetOutput repeats);
}

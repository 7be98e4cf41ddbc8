package dev.varve.pipeline.ingest.format;

import static java.util.Objects.requireNonNull;

import dev.varve.shared.schema.ColumnType;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** The exact values of a Parquet file's decimals of more than 38 digits. The engine rounds those to doubles, so Parquet's own library reads them alongside. */
final class WideDecimals implements Closeable {
    private final Path file;
    private final Iterator<ColumnDescriptor> doubles;
    private final List<Closeable> opened = new ArrayList<>();

    private WideDecimals(Path file, List<ColumnDescriptor> doubles) {
        this.file = file;
        this.doubles = doubles.iterator();
    }

    static WideDecimals none() {
        return new WideDecimals(Path.of(""), List.of());
    }

    static WideDecimals in(Path file) throws IOException {
        try (ParquetFileReader reader = open(file)) {
            return new WideDecimals(
                    file,
                    reader.getFileMetaData().getSchema().getColumns().stream()
                            .filter(column ->
                                    column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.DOUBLE
                                            || wideScale(column).isPresent())
                            .toList());
        }
    }

    private static ParquetFileReader open(Path file) throws IOException {
        return ParquetFileReader.open(
                new LocalInputFile(file), ParquetReadOptions.builder().build());
    }

    private static Optional<Integer> wideScale(ColumnDescriptor column) {
        return column.getPrimitiveType().getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
                        && decimal.getPrecision() > ColumnType.Decimal.MAX_PRECISION
                ? Optional.of(decimal.getScale())
                : Optional.empty();
    }

    /** Moves to the next column or field that the engine gives as doubles. If it is a decimal, returns what gives the exact value for each of those in turn. */
    Optional<DoubleFunction<BigDecimal>> nextDouble() {
        if (!doubles.hasNext()) {
            return Optional.empty();
        }
        ColumnDescriptor column = doubles.next();
        return wideScale(column).map(scale -> new Values(column, scale));
    }

    @Override
    public void close() throws IOException {
        for (Closeable reader : opened) {
            reader.close();
        }
    }

    /** The values of one column that are not null. */
    private final class Values implements DoubleFunction<BigDecimal> {
        private static final double ROUNDING = 1e-9;

        private final ColumnDescriptor column;
        private final int scale;
        private @Nullable ParquetFileReader groups;
        private @Nullable ColumnReader values;
        private long left;

        Values(ColumnDescriptor column, int scale) {
            this.column = column;
            this.scale = scale;
        }

        @Override
        public BigDecimal apply(double rounded) {
            try {
                BigDecimal exact = next();
                if (Math.abs(exact.doubleValue() - rounded) > Math.abs(rounded) * ROUNDING) {
                    throw new IOException("its values are out of step");
                }
                return exact;
            } catch (IOException | RuntimeException e) {
                throw new UncheckedIOException(new IOException(
                        "Varve cannot read %s exactly, which is a decimal of more than 38 digits. Have it written as text, or with snappy or zstd"
                                .formatted(column.getPath()[0]),
                        e));
            }
        }

        private BigDecimal next() throws IOException {
            while (true) {
                while (left == 0) {
                    nextRowGroup();
                }
                ColumnReader reader = requireNonNull(values);
                BigDecimal value = reader.getCurrentDefinitionLevel() == column.getMaxDefinitionLevel()
                        ? new BigDecimal(new BigInteger(reader.getBinary().getBytes()), scale)
                        : null;
                reader.consume();
                left--;
                if (value != null) {
                    return value;
                }
            }
        }

        private void nextRowGroup() throws IOException {
            if (groups == null) {
                groups = open(file);
                opened.add(groups);
                groups.setRequestedSchema(List.of(column));
            }
            PageReadStore pages = requireNonNull(groups.readNextRowGroup());
            left = pages.getPageReader(column).getTotalValueCount();
            values = new ColumnReaderImpl(column, pages.getPageReader(column), new PrimitiveConverter() {}, null);
        }
    }
}

package dev.varve.pipeline.ingest.format;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No value is rounded, cut or wrapped round, in the last row of a short file or of a long one. */
class ParquetRowsTest {
    private static final int JULIAN_1970 = 2_440_588;

    @RegisterExtension
    final Story story = new Story().source("t", "");

    /** @param fill is told whether the row is the last */
    private void land(String fields, int rows, BiConsumer<Group, Boolean> fill) throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
        Path file = Files.createDirectories(story.root().resolve("landing")).resolve("t_" + D23 + ".parquet");
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(schema)
                .build()) {
            for (int i = 1; i <= rows; i++) {
                Group row = new SimpleGroup(schema);
                fill.accept(row, i == rows);
                writer.write(row);
            }
        }
        story.run();
    }

    private String last(String columns) {
        return story.rows("select " + columns + " from bronze.t order by _row desc limit 1")
                .get(0);
    }

    private static Binary digits(String number) {
        return Binary.fromConstantByteArray(new BigInteger(number).toByteArray());
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3_000})
    void aTimeIsTextOnlyIfItHasNanoseconds(int rows) throws IOException {
        land(
                "required int64 fine (TIMESTAMP(NANOS,true)); required int64 plain (TIMESTAMP(NANOS,true)); required int96 old_fine; required int96 old;",
                rows,
                (row, last) -> row.append("fine", last ? 1_001L : 1_000L)
                        .append("plain", 1_000L)
                        .append("old_fine", new NanoTime(JULIAN_1970, last ? 1_001 : 1_000))
                        .append("old", new NanoTime(JULIAN_1970 + 2_932_896, 1_000)));
        assertThat(story.columns("bronze.t"))
                .containsExactly("fine string", "plain timestamp", "old_fine string", "old timestamp");
        assertThat(last("fine, old_fine").split(" "))
                .allMatch(time -> time.startsWith("1970-01-01T00:00:00.000001001"));
        assertThat(last("plain, old")).isEqualTo("1970-01-01T00:00:00.000001Z 9999-12-31T00:00:00.000001Z");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3_000})
    void unsignedNumbersAndFarDatesKeepTheirValues(int rows) throws IOException {
        land(
                "required int64 big (INTEGER(64,false)); required int32 small (INTEGER(32,false)); required int32 far (DATE);",
                rows,
                (row, last) ->
                        row.append("big", last ? -1L : 1L).append("small", -1).append("far", last ? 2_932_897 : 0));
        assertThat(last("big, small, far")).isEqualTo("18446744073709551615 4294967295 10000-01-01");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3_000})
    void decimalsOfMoreThan38DigitsKeepThemAll(int rows) throws IOException {
        String huge = "1234567890".repeat(5);
        land(
                "required double x; required binary huge (DECIMAL(76,0)); optional group s { optional binary v (DECIMAL(76,38)); }",
                rows,
                (row, last) -> {
                    row.append("x", 0.5).append("huge", digits(last ? huge : "1"));
                    if (last) {
                        row.addGroup("s").append("v", digits("1234567890123456789012" + "0".repeat(36)));
                    }
                });
        assertThat(last("x, huge, s.v::decimal(30,2)")).isEqualTo("0.5 " + huge + " 12345678901234567890.12");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3_000})
    void aTimeWithoutAZoneIsInTheSourcesZone(int rows) throws IOException {
        story.source("t", "timezone: Asia/Tokyo");
        land(
                "required int64 wall (TIMESTAMP(MICROS,false)); required int64 instant (TIMESTAMP(MICROS,true));",
                rows,
                (row, last) -> row.append("wall", 0L).append("instant", 0L));
        assertThat(last("wall, instant")).isEqualTo("1969-12-31T15:00:00Z 1970-01-01T00:00:00Z");
    }
}

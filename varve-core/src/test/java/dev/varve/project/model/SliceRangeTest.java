package dev.varve.project.model;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class SliceRangeTest {
    private static final NavigableSet<Slice> DELIVERED = new TreeSet<>(List.of(Slice.parse(D23), Slice.parse(D26)));
    private final SliceRange dense = SliceRange.spanning(DELIVERED).orElseThrow();

    @Test
    void aDenseRangeFillsItsGapsAndASparseOneDoesNot() {
        assertThat(dense.stream().map(Slice::toString)).containsExactly(D23, D24, D25, D26);
        assertThat(dense.only(DELIVERED).from(Slice.parse(D24)).stream().map(Slice::toString))
                .containsExactly(D26);
    }

    @Test
    void aRangeThatIsCutPastItsEndIsEmpty() {
        assertThat(dense.from(Slice.parse(D25)).upTo(Slice.parse(D24)).size()).isZero();
    }

    @Test
    void aVastRangeIsCountedWithoutListingIt() {
        assertThat(new SliceRange(Slice.parse("0001-01-01T00"), Slice.parse("9999-12-31T23"), Optional.empty()).size())
                .isEqualTo(3_652_059L * 24);
    }
}

package dev.varve.project.model;

import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.Receipt;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Content hashes in the order of time. Prefix sums give the digest of any window in two look-ups, which keeps planning linear. */
final class PrefixDigests {
    /** The hash of a slice or of one of its files, and the time at which it counts. */
    record Entry(Instant time, long hash, Receipt receipt) {}

    private final List<Entry> entries;
    private final long[] sums;
    private final long[] left;
    private final int[] dropped;
    private final int[] newest;

    PrefixDigests(Stream<Entry> unsorted) {
        entries = unsorted.sorted(Comparator.comparing(Entry::time)).toList();
        sums = new long[entries.size() + 1];
        left = new long[entries.size() + 1];
        dropped = new int[entries.size() + 1];
        newest = new int[entries.size()];
        for (int i = 0; i < entries.size(); i++) {
            sums[i + 1] = sums[i] + entries.get(i).hash;
            left[i + 1] = left[i]
                    + (entries.get(i).receipt.columnIds().changed().containsKey(ColumnIds.DROPPED)
                            ? 0
                            : entries.get(i).hash);
            dropped[i + 1] = dropped[i] + (entries.get(i).receipt.isDropped() ? 1 : 0);
            newest[i] = i == 0 ? 0 : newer(newest[i - 1], i);
        }
    }

    private int newer(int one, int other) {
        return entries.get(one)
                                .receipt
                                .slice()
                                .compareTo(entries.get(other).receipt.slice())
                        > 0
                ? one
                : other;
    }

    Range between(Instant from, Instant until) {
        return new Range(position(from), position(until));
    }

    /** The last entry before a time, alone. */
    Range lastBefore(Instant until) {
        int end = position(until);
        return new Range(Math.max(0, end - 1), end);
    }

    private int position(Instant time) {
        int low = 0;
        int high = entries.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (entries.get(middle).time.isBefore(time)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The entries in one window of time. */
    final class Range {
        private final int from;
        private final int until;

        private Range(int from, int until) {
            this.from = from;
            this.until = until;
        }

        List<Entry> entries() {
            return entries.subList(from, until);
        }

        long sum() {
            return sums[until] - sums[from];
        }

        long sumOfWhatIsLeft() {
            return left[until] - left[from];
        }

        boolean touchesDropped() {
            return dropped[until] > dropped[from];
        }

        Optional<Receipt> newest() {
            if (from == until) {
                return Optional.empty();
            }
            return Optional.of(entries.get(
                            from == 0
                                    ? newest[until - 1]
                                    : IntStream.range(from, until).reduce(from, PrefixDigests.this::newer))
                    .receipt);
        }
    }
}

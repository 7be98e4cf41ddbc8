package dev.varve.lake.table;

import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Spills;
import dev.varve.shared.schema.SettledType;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Packer;
import dev.varve.shared.text.Unpacker;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Receipts as the {@link LogCache} holds them. Each method that writes is followed by the one that reads. */
final class PackedReceipts {
    private static final List<SettledType.Notation> NOTATIONS = Stream.<SettledType.Notation>concat(
                    Stream.of(SettledType.DecimalMark.values()), Stream.of(SettledType.DateOrder.values()))
            .toList();

    private PackedReceipts() {}

    static void write(Packer out, Collection<Receipt> receipts) {
        out.list(receipts, receipt -> {
            write(out, receipt.slice());
            out.text(receipt.contentId()).number(receipt.version()).number(receipt.rows());
            write(out, receipt.origin());
            write(out.text(receipt.buildId()), receipt.columnIds());
        });
    }

    static Map<Slice, Receipt> read(Unpacker in) {
        Map<Slice, Receipt> receipts = new HashMap<>();
        for (int left = in.count(); left > 0; left--) {
            Receipt receipt =
                    new Receipt(slice(in), in.text(), in.number(), in.number(), origin(in), in.text(), columnIds(in));
            receipts.put(receipt.slice(), receipt);
        }
        return receipts;
    }

    private static void write(Packer out, Receipt.Origin origin) {
        out.flag(origin instanceof Receipt.Computed);
        if (origin instanceof Receipt.Computed computed) {
            writeComputed(out, computed);
        } else if (origin instanceof Receipt.Delivered delivered) {
            out.flag(true).shared(delivered.settings(), out::text).list(delivered.files(), file -> write(out, file));
            write(out, delivered.notations());
            out.optional(delivered.checked(), checked -> writeComputed(out, checked));
        } else {
            write(out.flag(false), ((Receipt.Dropped) origin).notations());
        }
    }

    private static Receipt.Origin origin(Unpacker in) {
        if (in.flag()) {
            return computed(in);
        }
        return in.flag()
                ? new Receipt.Delivered(
                        in.shared(String.class, in::text),
                        in.list(() -> file(in)),
                        notations(in),
                        in.optional(() -> computed(in)))
                : new Receipt.Dropped(notations(in));
    }

    private static void writeComputed(Packer out, Receipt.Computed computed) {
        out.shared(computed.recipe(), out::text)
                .list(computed.inputs(), stamp -> write(out, stamp))
                .flag(computed.requested())
                .optional(computed.previous(), stamp -> write(out, stamp))
                .list(computed.spills().held(), slice -> write(out, slice))
                .list(computed.spills().unheld(), slice -> write(out, slice))
                .flag(computed.unordered());
    }

    private static Receipt.Computed computed(Unpacker in) {
        return new Receipt.Computed(
                in.shared(String.class, in::text),
                in.list(() -> stamp(in)),
                in.flag(),
                in.optional(() -> stamp(in)),
                new Spills(in.list(() -> slice(in)), in.list(() -> slice(in)), false),
                in.flag());
    }

    private static void write(Packer out, InputStamp stamp) {
        out.shared(stamp.table(), table -> out.text(table.toString()))
                .number(stamp.tableVersion())
                .text(stamp.window().mode().name());
        write(out, stamp.window().from());
        write(out, stamp.window().until());
        out.text(stamp.digest())
                .optional(stamp.newest(), slice -> write(out, slice))
                .number(stamp.newestVersion())
                .optional(stamp.pin(), slice -> write(out, slice))
                .optional(stamp.eventKey(), key -> out.texts(key.columns()).flag(key.applied()));
    }

    private static InputStamp stamp(Unpacker in) {
        return new InputStamp(
                in.shared(TableName.class, () -> TableName.parse(in.text())),
                in.number(),
                new Window(Window.Mode.valueOf(in.text()), instant(in), instant(in)),
                in.text(),
                in.optional(() -> slice(in)),
                in.number(),
                in.optional(() -> slice(in)),
                in.optional(() -> new InputStamp.EventKey(in.texts(), in.flag())));
    }

    private static void write(Packer out, LoadedFile loaded) {
        LandedFile file = loaded.file();
        out.text(file.path())
                .text(file.location())
                .number(file.size())
                .text(file.etag())
                .text(file.hash())
                .text(loaded.contentId())
                .number(loaded.rows())
                .number(loaded.rejected())
                .shared(loaded.eventHours(), hours -> out.text(hours.toString()));
        write(out, loaded.columnIds());
        out.flag(loaded.seenGone());
        out.flag(loaded.unended());
    }

    private static LoadedFile file(Unpacker in) {
        return new LoadedFile(
                new LandedFile(in.text(), in.text(), in.number(), in.text(), in.text()),
                in.text(),
                in.number(),
                in.number(),
                in.shared(EventHours.class, () -> EventHours.parse(in.text())),
                columnIds(in),
                in.flag(),
                in.flag());
    }

    private static void write(Packer out, Set<ColumnNotation> notations) {
        out.list(
                notations,
                decision -> out.shared(
                        decision,
                        any -> out.text(decision.column())
                                .count(NOTATIONS.indexOf(decision.notation()))
                                .text(decision.basis().name())));
    }

    private static Set<ColumnNotation> notations(Unpacker in) {
        List<ColumnNotation> notations = in.list(() -> in.shared(
                ColumnNotation.class,
                () -> new ColumnNotation(
                        in.text(), NOTATIONS.get(in.count()), ColumnNotation.Basis.valueOf(in.text()))));
        return notations.isEmpty() ? Set.of() : Set.copyOf(notations);
    }

    private static void write(Packer out, ColumnIds ids) {
        out.text(ids.base()).optional(Optional.of(ids.changed()).filter(changed -> !changed.isEmpty()), out::entries);
    }

    private static ColumnIds columnIds(Unpacker in) {
        String base = in.text();
        return in.flag() ? new ColumnIds(base, new TreeMap<>(in.entries())) : ColumnIds.of(base);
    }

    private static void write(Packer out, Slice slice) {
        out.shared(
                slice, any -> out.text(slice.grain().key()).number(slice.first().toEpochSecond(ZoneOffset.UTC)));
    }

    private static Slice slice(Unpacker in) {
        return in.shared(
                Slice.class,
                () -> new Slice(Grain.stored(in.text()), LocalDateTime.ofEpochSecond(in.number(), 0, ZoneOffset.UTC)));
    }

    private static void write(Packer out, Instant instant) {
        out.number(instant.getEpochSecond()).count(instant.getNano());
    }

    private static Instant instant(Unpacker in) {
        return Instant.ofEpochSecond(in.number(), in.count());
    }
}

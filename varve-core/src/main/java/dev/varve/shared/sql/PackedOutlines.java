package dev.varve.shared.sql;

import dev.varve.shared.sql.QueryShape.Alias;
import dev.varve.shared.sql.QueryShape.Form;
import dev.varve.shared.sql.QueryShape.Item;
import dev.varve.shared.sql.QueryShape.Join;
import dev.varve.shared.sql.QueryShape.Opaque;
import dev.varve.shared.sql.QueryShape.Select;
import dev.varve.shared.sql.QueryShape.Star;
import dev.varve.shared.sql.QueryShape.Table;
import dev.varve.shared.sql.QueryShape.Term;
import dev.varve.shared.sql.QueryShape.Union;
import dev.varve.shared.sql.QueryShape.Value;
import dev.varve.shared.sql.QueryShape.With;
import dev.varve.shared.text.Packer;
import dev.varve.shared.text.Unpacker;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Outlines as a cache holds them. Each method that writes is followed by the one that reads. */
public final class PackedOutlines {
    private static final List<Class<?>> SHAPES =
            List.of(Table.class, Alias.class, Join.class, Select.class, Union.class, With.class, Opaque.class);

    private PackedOutlines() {}

    public static void write(Packer out, QueryOutline.Select outline) {
        Consumer<QueryOutline.Reference> reference =
                each -> out.text(each.name()).count(each.line());
        out.list(outline.tables(), reference)
                .list(outline.outsideReads(), reference)
                .flag(outline.usesWholeRows())
                .texts(outline.aliases())
                .texts(outline.bareNames())
                .flag(outline.mayUseWholeRows());
        write(out, outline.shape());
    }

    public static QueryOutline.Select read(Unpacker in) {
        Supplier<QueryOutline.Reference> reference = () -> new QueryOutline.Reference(in.text(), in.count());
        return new QueryOutline.Select(
                in.list(reference), in.list(reference), in.flag(), names(in), names(in), in.flag(), shape(in));
    }

    private static Set<String> names(Unpacker in) {
        return new LinkedHashSet<>(in.texts());
    }

    private static void write(Packer out, QueryShape shape) {
        out.count(SHAPES.indexOf(shape.getClass()));
        if (shape instanceof Table table) {
            out.text(table.name());
        } else if (shape instanceof Alias alias) {
            write(out.text(alias.name()).texts(alias.columns()), alias.input());
        } else if (shape instanceof Join join) {
            writeTerms(writeShapes(out, join.inputs()), join.conditions())
                    .text(join.rowByRow().name());
        } else if (shape instanceof Select select) {
            write(out, select.from());
            writeTerms(out.list(select.items(), item -> write(out, item)), select.conditions())
                    .list(select.ordinals(), out::count)
                    .flag(select.comparesRows())
                    .list(select.peers(), peers -> out.text(peers.construct()).list(peers.within(), out::texts));
        } else if (shape instanceof Union union) {
            writeShapes(out, union.branches()).flag(union.byName());
        } else if (shape instanceof With with) {
            write(out.text(with.name()), with.definition());
            write(out, with.body());
        } else {
            writeTerms(writeShapes(out, ((Opaque) shape).inputs()), ((Opaque) shape).terms());
        }
    }

    private static QueryShape shape(Unpacker in) {
        return switch (in.count()) {
            case 0 -> new Table(in.text());
            case 1 -> new Alias(in.text(), in.texts(), shape(in));
            case 2 -> new Join(shapes(in), terms(in), QueryShape.RowByRow.valueOf(in.text()));
            case 3 ->
                new Select(
                        shape(in),
                        in.list(() -> item(in)),
                        terms(in),
                        in.list(in::count),
                        in.flag(),
                        in.list(() -> new QueryShape.Peers(in.text(), in.list(in::texts))));
            case 4 -> new Union(shapes(in), in.flag());
            case 5 -> new With(in.text(), shape(in), shape(in));
            default -> new Opaque(shapes(in), terms(in));
        };
    }

    private static Packer writeShapes(Packer out, List<QueryShape> shapes) {
        return out.list(shapes, shape -> write(out, shape));
    }

    private static List<QueryShape> shapes(Unpacker in) {
        return in.list(() -> shape(in));
    }

    private static Packer writeTerms(Packer out, List<Term> terms) {
        return out.list(terms, term -> write(out, term));
    }

    private static List<Term> terms(Unpacker in) {
        return in.list(() -> term(in));
    }

    private static Packer write(Packer out, Term term) {
        return writeShapes(writeShapes(out.list(term.names(), out::texts), term.values()), term.tests())
                .flag(term.star());
    }

    private static Term term(Unpacker in) {
        return new Term(in.list(in::texts), shapes(in), shapes(in), in.flag());
    }

    private static void write(Packer out, Item item) {
        if (item instanceof Value value) {
            write(out.flag(true).text(value.name()), value.term())
                    .text(value.form().name());
        } else {
            out.flag(false).text(((Star) item).relation()).texts(((Star) item).except());
        }
    }

    private static Item item(Unpacker in) {
        return in.flag() ? new Value(in.text(), term(in), Form.valueOf(in.text())) : new Star(in.text(), names(in));
    }
}

package dev.varve.sqlport.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.text.Json;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The type that a cast names.
 *
 * @param length of a varchar, to which the cast cuts a text
 */
record TypeName(PgType type, Optional<Integer> length) {
    /** A float of up to so many bits is a real. */
    private static final int BITS_OF_A_REAL = 24;

    static TypeName of(JsonNode node) {
        String name = node.path("type_name").asText().toLowerCase(Locale.ROOT);
        if (name.equals("list")) {
            TypeName element = of(node.at("/children/0"));
            if (element.type.isArray() || element.length.isPresent()) {
                throw Refusals.unsupported("a cast to such an array");
            }
            return new TypeName(element.type.array(), Optional.empty());
        }
        List<Integer> sizes = Json.list(
                node.path("children"), size -> size.at("/literal/text").asInt());
        WireType wire = name.equals("float")
                ? sizes.isEmpty() || sizes.get(0) <= BITS_OF_A_REAL ? WireType.FLOAT4 : WireType.FLOAT8
                : WireType.named(name)
                        .filter(found -> found != WireType.BPCHAR && found != WireType.UUID)
                        .orElseThrow(() -> Refusals.unsupported("a cast to " + name));
        if (sizes.isEmpty() || name.equals("float") || (wire.category() == 'D' && sizes.equals(List.of(6)))) {
            return new TypeName(PgType.of(wire == WireType.NAME ? WireType.TEXT : wire), Optional.empty());
        }
        int scale = sizes.size() > 1 ? sizes.get(1) : 0;
        if (wire == WireType.NUMERIC && sizes.get(0) > 0 && scale >= 0 && scale <= sizes.get(0)) {
            return new TypeName(
                    new PgType(
                            wire,
                            PgType.Form.PLAIN,
                            Math.min(sizes.get(0), ColumnType.Decimal.MAX_PRECISION),
                            scale,
                            false),
                    Optional.empty());
        }
        if (wire != WireType.VARCHAR || sizes.get(0) < 1) {
            throw Refusals.unsupported("a cast to " + name + " of this size");
        }
        return new TypeName(PgType.of(wire), Optional.of(sizes.get(0)));
    }
}

package dev.varve.sqlport.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.wire.MessageParser;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a client has bound to one of a statement's parameters.
 *
 * @param oid its type, or 0 to let the query decide, as it does for a quoted text
 * @param value empty for null
 */
public record Parameter(int oid, Optional<byte[]> value, boolean binary) {
    /** An item of an array, and the comma after it. */
    private static final Pattern ITEM =
            Pattern.compile("\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"\\s*+|([^\",{}\\\\]++))(?:,|$)", Pattern.DOTALL);

    public static Parameter untyped(String text) {
        return new Parameter(0, Optional.of(text.getBytes(UTF_8)), false);
    }

    /** Returns the type that the client has given it, if any. */
    public Optional<PgType> type() {
        return oid == 0
                ? Optional.empty()
                : Optional.of(PgType.withOid(oid)
                        .orElseThrow(() -> new UserError(
                                SqlState.FEATURE_NOT_SUPPORTED,
                                "A parameter cannot be of the type " + oid + ". Send it as text, and cast it.")));
    }

    /** Returns its value in the text form of a type. */
    public Optional<String> text(WireType type) {
        return value.map(bytes -> binary ? BinaryValues.text(type, bytes) : MessageParser.utf8(ByteBuffer.wrap(bytes)));
    }

    /** Returns its value as an array of one dimension, with each item in its text form. */
    public Optional<List<Optional<String>>> items() {
        return value.map(bytes -> binary ? binaryItems(bytes) : textItems(MessageParser.utf8(ByteBuffer.wrap(bytes))));
    }

    private static List<Optional<String>> textItems(String array) {
        UserError malformed = new UserError(
                SqlState.INVALID_TEXT_REPRESENTATION, Words.quote(array) + " is not an array of one dimension.");
        if (!array.startsWith("{") || !array.endsWith("}")) {
            throw malformed;
        }
        List<Optional<String>> items = new ArrayList<>();
        Matcher item = ITEM.matcher(array);
        for (int at = 1; at < array.length() - 1; at = item.end()) {
            if (!item.region(at, array.length() - 1).lookingAt()) {
                throw malformed;
            }
            items.add(
                    item.group(1) != null
                            ? Optional.of(item.group(1).replaceAll("(?s)\\\\(.)", "$1"))
                            : Optional.of(item.group(2).strip()).filter(bare -> !bare.equalsIgnoreCase("null")));
        }
        return items;
    }

    /** The number of dimensions, a flag, the items' type, each dimension's length and lower bound, and the items. */
    private static List<Optional<String>> binaryItems(byte[] array) {
        MessageParser in = new MessageParser(ByteBuffer.wrap(array));
        int dimensions = in.int32();
        in.int32();
        WireType type = PgType.withOid(in.int32())
                .filter(item -> !item.isArray())
                .map(PgType::wire)
                .orElse(null);
        if (type == null || dimensions < 0 || dimensions > 1) {
            throw new UserError(
                    SqlState.INVALID_BINARY_REPRESENTATION, "A parameter is not an array of one dimension.");
        }
        List<Optional<String>> items = new ArrayList<>();
        if (dimensions == 1) {
            int count = in.int32();
            in.int32();
            while (items.size() < count) {
                items.add(in.value().map(bytes -> BinaryValues.text(type, bytes)));
            }
        }
        return items;
    }
}

package dev.varve.lake.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Slice;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps the files of a large delivery in pages beside its receipt, so that one more file writes one page to the log, and not the whole list. A page is named
 * by its content, and ends where a path's hash says so, which leaves the others as they were.
 */
final class ReceiptPages {
    /** A Varve that knows no pages would take such a receipt for that of a dropped slice, so it must refuse it. */
    private static final int FORMAT = 2;

    private static final String PAGE = "varve.files.";
    private static final String PAGES = "pages";
    private static final int MOST_UNPAGED = 256;
    private static final int USUAL_FILES = 64;

    private ReceiptPages() {}

    static void put(Map<String, String> domains, Receipt receipt) {
        remove(domains, receipt.slice());
        ObjectNode json = DomainMetadata.write(receipt);
        // A free table has no domains.
        if (receipt.files().size() > MOST_UNPAGED && domains.containsKey(DomainMetadata.GENERATION)) {
            ArrayNode hashes = json.put("format", FORMAT).putArray(PAGES);
            ArrayNode page = Json.array();
            for (Iterator<JsonNode> files = json.remove("files").elements(); files.hasNext(); ) {
                JsonNode file = files.next();
                page.add(file);
                if (!files.hasNext()
                        || page.size() == MOST_UNPAGED
                        || Digest.additive(file.path("path").asText()) % USUAL_FILES == 0) {
                    String text = StoredFormat.envelope().set("files", page).toString();
                    hashes.add(Digest.of(text));
                    domains.put(domain(receipt.slice().key(), Digest.of(text)), text);
                    page = Json.array();
                }
            }
        }
        domains.put(DomainMetadata.SLICE + receipt.slice().key(), json.toString());
    }

    static void remove(Map<String, String> domains, Slice slice) {
        String text = domains.remove(DomainMetadata.SLICE + slice.key());
        if (text != null && text.contains(PAGES)) {
            Json.parse(text).path(PAGES).forEach(hash -> domains.remove(domain(slice.key(), hash.asText())));
        }
    }

    /** Returns a receipt's document with its files in it. */
    static JsonNode open(Map<String, String> domains, String domain) {
        JsonNode json = Json.parse(requireNonNull(domains.get(domain)));
        if (!json.has(PAGES)) {
            return StoredFormat.require(domain, json, StoredFormat.FIRST);
        }
        StoredFormat.require(domain, json, FORMAT);
        ArrayNode files = json.withArrayProperty("files");
        for (JsonNode hash : json.path(PAGES)) {
            String name = domain(domain.substring(DomainMetadata.SLICE.length()), hash.asText());
            String page = Optional.ofNullable(domains.get(name))
                    .orElseThrow(
                            () -> new Failure("The log lacks %s, which lists files of %s.".formatted(name, domain)));
            StoredFormat.open(name, page).path("files").forEach(files::add);
        }
        return json;
    }

    private static String domain(String slice, String hash) {
        return PAGE + slice + "." + hash;
    }
}

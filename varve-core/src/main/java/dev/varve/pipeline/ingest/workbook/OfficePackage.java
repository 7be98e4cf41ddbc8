package dev.varve.pipeline.ingest.workbook;

import static java.util.stream.Collectors.toMap;

import dev.varve.lake.storage.ZipEntries;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Words;
import dev.varve.shared.text.Xml;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.lang3.stream.Streams;
import org.apache.poi.openxml4j.exceptions.InvalidFormatException;
import org.apache.poi.openxml4j.opc.OPCPackage;
import org.apache.poi.openxml4j.opc.PackagePart;
import org.apache.poi.openxml4j.opc.PackageRelationship;
import org.apache.poi.openxml4j.opc.PackagingURIHelper;
import org.apache.poi.openxml4j.util.ZipFileZipEntrySource;

/** The parts of an xlsx file, by their names, as POI finds them. */
record OfficePackage(OPCPackage opened) implements Closeable {
    /** POI refuses a package for a flaw in any part, or for more than a thousand of them, so it is not shown those that hold no cells. */
    private static final Pattern WITHOUT_CELLS = Pattern.compile(
            "(?i)(docProps|customXml|\\[trash])/.*|.*/(media|drawings|charts|embeddings|printerSettings|worksheets/_rels)/.*");

    /** POI's own source refuses a repetitive sheet, by a limit that holds for the whole process. Varve has checked the size by its own. */
    private static final class Entries extends ZipFileZipEntrySource {
        private final ZipFile zip;

        Entries(ZipFile zip) {
            super(zip);
            this.zip = zip;
        }

        @Override
        public Enumeration<? extends ZipArchiveEntry> getEntries() {
            return Collections.enumeration(Collections.list(zip.getEntries()).stream()
                    .filter(entry -> !WITHOUT_CELLS.matcher(entry.getName()).matches())
                    .toList());
        }

        @Override
        public InputStream getInputStream(ZipArchiveEntry entry) throws IOException {
            return ZipEntries.checked(zip, entry);
        }
    }

    static OfficePackage open(Path file) throws IOException {
        ZipFile zip = ZipFile.builder().setPath(file).get();
        try {
            return new OfficePackage(OPCPackage.open(new Entries(zip)));
        } catch (InvalidFormatException | RuntimeException e) {
            zip.close();
            throw damaged(e);
        }
    }

    private static IOException damaged(Exception cause) {
        return new IOException(
                "it is damaged, or is an archive and no workbook (%s). Deliver it again, or give it the extension .zip"
                        .formatted(Words.shorten(Failure.messageOf(cause))),
                cause);
    }

    String main() throws IOException {
        return ofType(opened.getRelationships(), "officeDocument")
                .orElseThrow(() -> new IOException("it is an archive, and no workbook. Give it the extension .zip"));
    }

    /** Returns the part that another names for a purpose. Some programs name one that they have not written. */
    Optional<String> related(String from, String type) throws IOException {
        return ofType(links(from), type);
    }

    /** Returns the part for each id by which this one names others. */
    Map<String, String> linksOf(String from) throws IOException {
        return Streams.of(links(from))
                .collect(toMap(PackageRelationship::getId, OfficePackage::target, (first, second) -> first));
    }

    private Iterable<PackageRelationship> links(String from) throws IOException {
        try {
            return part(from).getRelationships();
        } catch (InvalidFormatException e) {
            throw damaged(e);
        }
    }

    /** The strict form has other addresses for its types, with the same last word. */
    private Optional<String> ofType(Iterable<PackageRelationship> links, String type) {
        return Streams.of(links)
                .filter(link -> link.getRelationshipType().endsWith("/" + type))
                .map(OfficePackage::target)
                .filter(name -> find(name).isPresent())
                .findFirst();
    }

    private static String target(PackageRelationship link) {
        return link.getTargetURI().toString();
    }

    private Optional<PackagePart> find(String name) {
        try {
            return Optional.ofNullable(opened.getPart(PackagingURIHelper.createPartName(name)));
        } catch (InvalidFormatException e) {
            return Optional.empty();
        }
    }

    private PackagePart part(String name) throws IOException {
        return find(name)
                .orElseThrow(() ->
                        new IOException("it is damaged, since its part " + name + " is missing. Deliver it again"));
    }

    XMLStreamReader read(String name) throws IOException, XMLStreamException {
        return Xml.reader(part(name).getInputStream());
    }

    @Override
    public void close() {
        opened.revert();
    }
}

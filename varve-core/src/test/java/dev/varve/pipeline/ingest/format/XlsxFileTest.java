package dev.varve.pipeline.ingest.format;

import static dev.varve.Story.D23;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Workbooks are written part by part here, as the many programs other than Excel write them. */
class XlsxFileTest {
    private static final String FILE = "landing/t_" + D23 + ".xlsx";
    private static final String PACKAGE = "http://schemas.openxmlformats.org/package/2006/";
    private static final String TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.";

    @RegisterExtension
    final Story story = new Story().source("t", "");

    /** The second sheet has one column, v, with this cell. The first is hidden. There are no styles. */
    private void land(String cell, boolean strict) throws IOException {
        String main = strict
                ? "http://purl.oclc.org/ooxml/spreadsheetml/main"
                : "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
        String links = strict
                ? "http://purl.oclc.org/ooxml/officeDocument/relationships"
                : "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        String link = "<Relationship Id='%s' Type='" + links + "/%s' Target='%s'/>";
        String linked = "<Relationships xmlns='" + PACKAGE + "relationships'>%s</Relationships>";
        String part = "<Override PartName='/xl/%s.xml' ContentType='" + TYPE + "%s+xml'/>";
        String sheet = "<worksheet xmlns='" + main
                + "'><sheetData><row><c t='inlineStr'><is><t>id</t></is></c><c t='inlineStr'><is><t>v</t></is></c></row><row><c><v>1</v></c>%s</row></sheetData></worksheet>";
        Map<String, String> parts = Map.of(
                "[Content_Types].xml",
                        "<Types xmlns='" + PACKAGE
                                + "content-types'><Default Extension='rels' ContentType='application/vnd.openxmlformats-package.relationships+xml'/>"
                                + part.formatted("workbook", "sheet.main") + part.formatted("a", "worksheet")
                                + part.formatted("b", "worksheet") + part.formatted("texts", "sharedStrings")
                                + "</Types>",
                "_rels/.rels", linked.formatted(link.formatted("w", "officeDocument", "xl/workbook.xml")),
                "xl/_rels/workbook.xml.rels",
                        linked.formatted(link.formatted("a", "worksheet", "a.xml")
                                + link.formatted("b", "worksheet", "/xl/b.xml")
                                + link.formatted("s", "sharedStrings", "texts.xml")),
                "xl/workbook.xml",
                        "<workbook xmlns='%s' xmlns:r='%s'><sheets><sheet name='Old' sheetId='1' state='hidden' r:id='a'/><sheet name='New' sheetId='2' r:id='b'/></sheets></workbook>"
                                .formatted(main, links),
                "xl/texts.xml",
                        "<sst xmlns='%s'><si><t>a_x000D_b_x005F_x0041_</t></si><si><r><t>to</t></r><r><t>kyo</t></r><rPh sb='0' eb='1'><t>sound</t></rPh></si></sst>"
                                .formatted(main),
                "xl/a.xml", sheet.formatted("<c><v>0</v></c>"),
                "xl/b.xml", sheet.formatted(cell));
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(story.write(FILE, "")))) {
            for (Map.Entry<String, String> entry : parts.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue().getBytes(UTF_8));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            <c t='s'><v>0</v></c>                                          | false | a\\rb_x0041_
            <c t='s'><v>0</v></c>                                          | true  | a\\rb_x0041_
            <c t='s'><v>1</v></c>                                          | false | tokyo
            <c t='s'><v>1</v></c>                                          | true  | tokyo
            <c t='inlineStr'><is><t>a_x000D_b_x005F_x0041_</t></is></c>    | false | a\\rb_x0041_
            <c t='inlineStr'><is><r><t>a</t></r><r><t>b</t></r></is></c>   | false | ab
            <c t='inlineStr'><is><t><![CDATA[a<b]]></t></is></c>           | false | a<b
            <c t='str'><f>A1</f><v>a_x000D_b</v></c>                       | false | a\\rb
            <c t='d'><v>2020-01-31</v></c>                                 | true  | 2020-01-31
            <c t='d'><v>2020-01-31T10:20:30.5</v></c>                      | false | 2020-01-31T10:20:30.500Z
            <c><v>9007199254740993</v></c>                                 | false | 9007199254740993
            <c><f>A2/8</f><v>1.25E-1</v></c>                               | true  | 0.125
            <c t='b'><v>1</v></c>                                          | false | true
            <c t='e'><f>1/0</f><v>#DIV/0!</v></c>                          | false | #DIV/0!
            """)
    void aCellOfTheFirstVisibleSheetIsReadAsExcelShowsIt(String cell, boolean strict, String expected)
            throws IOException {
        land(cell, strict);
        story.run();
        assertThat(story.rows("select v from bronze.t")).containsExactly(expected.replace("\\r", "\r"));
    }

    @Test
    void aFormulaWithoutAResultIsToldOf() throws IOException {
        land("<c><f>A2*2</f></c>", false);
        assertThat(story.warnings()).contains("formula", "B2");
        assertThat(story.latest("from bronze.t")).containsExactly("1 null");
    }

    @Test
    void aPasswordIsNamedAsTheCause() throws IOException {
        try (POIFSFileSystem container = new POIFSFileSystem();
                OutputStream file = Files.newOutputStream(story.write(FILE, ""))) {
            container.createDocument(new ByteArrayInputStream(new byte[8]), "EncryptedPackage");
            container.writeFilesystem(file);
        }
        assertThat(story.failure()).contains("password").doesNotContain("cut off");
    }

    @Test
    void onlyABrokenWorkbookIsCalledBroken() throws IOException {
        land("", false);
        story.write(FILE, Arrays.copyOf(Files.readAllBytes(story.root().resolve(FILE)), 500));
        assertThat(story.failure()).contains("cut off");
        story.write(FILE, "<html><table/></html>");
        assertThat(story.failure()).contains("not a workbook").doesNotContain("cut off");
    }
}

package dev.varve.shared.text;

import static java.util.Objects.requireNonNullElse;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.stax.WstxInputFactory;
import java.io.InputStream;
import java.io.Reader;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.codehaus.stax2.XMLInputFactory2;

/** Opens XML, without a DTD and without anything that lies outside it. */
public final class Xml {
    public static final int NESTING = 100;
    public static final int TEXT_CHARACTERS = 16 << 20;

    private static final XMLInputFactory PARSERS = new WstxInputFactory();

    static {
        Map.of(
                        XMLInputFactory.SUPPORT_DTD,
                        false,
                        XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES,
                        false,
                        XMLInputFactory.IS_COALESCING,
                        true,
                        XMLInputFactory2.P_LAZY_PARSING,
                        false,
                        WstxInputProperties.P_MAX_ELEMENT_DEPTH,
                        NESTING,
                        WstxInputProperties.P_MAX_TEXT_LENGTH,
                        TEXT_CHARACTERS)
                .forEach(PARSERS::setProperty);
    }

    private Xml() {}

    /** Takes the encoding that the document declares. */
    public static XMLStreamReader reader(InputStream bytes) throws XMLStreamException {
        return PARSERS.createXMLStreamReader(bytes);
    }

    public static XMLStreamReader reader(Reader text) throws XMLStreamException {
        return PARSERS.createXMLStreamReader(text);
    }

    /** Returns an error's message without its place. */
    public static String brief(XMLStreamException cause) {
        return requireNonNullElse(cause.getMessage(), "")
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst("\\.$", "");
    }
}

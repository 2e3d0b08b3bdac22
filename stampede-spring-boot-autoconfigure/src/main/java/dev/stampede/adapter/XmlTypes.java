package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import java.util.List;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.datatype.XMLGregorianCalendar;
import javax.xml.namespace.QName;

/** Adapts the JDK's types that generated JAXB classes hold. A trimmed runtime may lack their module. */
final class XmlTypes {

    private XmlTypes() {}

    static List<ValueAdapter<?, ?>> adapters() {
        // Another library's calendar goes by its fields, and so keeps its class.
        Class<?> calendar =
                DatatypeFactory.newDefaultInstance().newXMLGregorianCalendar().getClass();
        return List.of(
                new SimpleAdapter<>(calendar, false, XMLGregorianCalendar::toXMLFormat, XmlTypes::calendar),
                SimpleAdapter.<QName, List<String>>immutable(
                        QName.class,
                        name -> List.of(name.getNamespaceURI(), name.getLocalPart(), name.getPrefix()),
                        parts -> new QName(parts.get(0), parts.get(1), parts.get(2))));
    }

    private static XMLGregorianCalendar calendar(String text) {
        return DatatypeFactory.newDefaultInstance().newXMLGregorianCalendar(text);
    }
}

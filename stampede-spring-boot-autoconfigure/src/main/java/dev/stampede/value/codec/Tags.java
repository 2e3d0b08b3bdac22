package dev.stampede.value.codec;

import dev.stampede.value.copy.Shape;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Resolves the names in stored values. Only names that resolve are remembered, so garbage cannot fill the map. */
final class Tags {
    final Trust trust;
    private final Map<String, Tag> known = new ConcurrentHashMap<>();

    Tags(Trust trust) {
        this.trust = trust;
    }

    Tag named(String name) throws CodecException {
        Tag tag = known.get(name);
        if (tag == null) {
            tag = resolve(name);
            known.put(name, tag);
        }
        return tag;
    }

    private Tag resolve(String name) throws CodecException {
        if (name.equals(Tag.Literal.NAME)) {
            return Tag.Literal.CLASS;
        }
        Form form = Form.named(name);
        if (form != null) {
            return new Tag.Leaf(form);
        }
        Shape shape = Shape.builtIn(name);
        if (shape != null) {
            return new Tag.Composite(shape);
        }
        int hash = name.indexOf('#');
        Class<?> type = trust.load(hash < 0 ? name : name.substring(0, hash));
        if (type.isEnum() && hash < 0) {
            return new Tag.Leaf(Form.ofEnum(type));
        }
        shape = Shape.of(type, name);
        if (shape == null) {
            throw new CodecException("the fields of " + type.getName() + " have changed since the value was stored");
        }
        return new Tag.Composite(shape);
    }
}

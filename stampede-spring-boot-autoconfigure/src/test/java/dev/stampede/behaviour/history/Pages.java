package dev.stampede.behaviour.history;

import dev.stampede.Coalesced;
import dev.stampede.behaviour.history.Items.Item;

/** Results that are built from those of {@link Items}. No evictor names them. */
class Pages {

    private final Source source;
    private final Items items;

    Pages(Source source, Items items) {
        this.source = source;
        this.items = items;
    }

    @Coalesced(name = "pages", ttl = "120s")
    public Item nested(long id) {
        return source.build(Reader.NESTED, id, () -> items.lasting(id));
    }

    @Coalesced(name = "pages", ttl = "120s")
    public Item nestedTagged(long id) {
        return source.build(Reader.NESTED_TAGGED, id, () -> items.tagged(id));
    }
}

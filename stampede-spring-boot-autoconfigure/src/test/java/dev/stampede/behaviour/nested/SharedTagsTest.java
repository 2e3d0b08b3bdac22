package dev.stampede.behaviour.nested;

import static dev.stampede.testing.Tenancy.in;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.CoalescedEvict;
import dev.stampede.behaviour.nested.PagesAndParts.Loads;
import dev.stampede.testing.App;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A row that tenants share has one tag, which the results of each tenant carry. */
class SharedTagsTest {

    static class Editor {
        @CoalescedEvict(tags = "'product:' + #id", scoped = false)
        public void renameEverywhere(long id) {}

        @CoalescedEvict(name = "products", key = "#id", scoped = false)
        public void removeEverywhere(long id) {}
    }

    @AutoClose
    private final App app = PagesAndParts.with(new Loads())
            .customize(context -> context.registerBean(Editor.class))
            .start();

    @Test
    void anUnscopedEvictorReachesItsTagInEveryScopeAndNoOtherTag() {
        Tagged.read(app, "old");
        in("acme", () -> {
            app.bean(Editor.class).renameEverywhere(1);
            return null;
        });
        assertThat(Tagged.read(app, "new")).isEqualTo(Tagged.FIRST_PRODUCT_EVERYWHERE);
    }

    @Test
    void anUnscopedEvictorOfAKeyReachesItInEveryScope() {
        Tagged.read(app, "old");
        in("acme", () -> {
            app.bean(Editor.class).removeEverywhere(1);
            return null;
        });
        assertThat(Tagged.read(app, "new")).contains("acme 1 new", "globex 1 new", "brand 1 old");
    }
}

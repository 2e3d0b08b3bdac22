package dev.stampede.behaviour.nested;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.nested.PagesAndParts.Loads;
import dev.stampede.behaviour.nested.PagesAndParts.Parts;
import dev.stampede.testing.App;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the eviction of a tag reaches, when its caller has a scope and when it has none. */
class TagsWithoutScopeTest {

    @AutoClose
    private final App app = PagesAndParts.with(new Loads()).start();

    @Test
    void anEvictorWithoutAScopeReachesItsTagInEveryScopeAndNoOtherTag() {
        Tagged.read(app, "old");
        app.bean(Parts.class).renameHere(1);
        assertThat(Tagged.read(app, "new")).isEqualTo(Tagged.FIRST_PRODUCT_EVERYWHERE);
    }

    @Test
    void soDoesCode() {
        Tagged.read(app, "old");
        app.stampede().evictTags("product:1");
        assertThat(Tagged.read(app, "new")).isEqualTo(Tagged.FIRST_PRODUCT_EVERYWHERE);
    }

    @Test
    void anEvictionInAScopeLeavesTheOtherScopesAlone() {
        Tagged.read(app, "old");
        app.stampede().inScope("acme").evictTags("product:1");
        assertThat(Tagged.read(app, "new"))
                .filteredOn(result -> result.endsWith("new"))
                .containsExactly("acme page new", "acme 1 new", "brand 1 new");
    }
}

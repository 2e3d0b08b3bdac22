package dev.stampede.behaviour.nested;

import static dev.stampede.testing.Tenancy.in;

import dev.stampede.behaviour.nested.PagesAndParts.Pages;
import dev.stampede.behaviour.nested.PagesAndParts.Parts;
import dev.stampede.testing.App;
import java.util.ArrayList;
import java.util.List;

/** Two products, each with its tag: as two tenants see them, and as all do. Each tenant's page shows the first. */
final class Tagged {

    /** What {@link #read} gives after the first product's tag has been evicted in every scope. */
    static final List<String> FIRST_PRODUCT_EVERYWHERE = List.of(
            "acme page new",
            "acme 1 new",
            "acme 2 old",
            "globex page new",
            "globex 1 new",
            "globex 2 old",
            "brand 1 new",
            "brand 2 old");

    private Tagged() {}

    /** Reads every result. One that has to be loaded gets this version. */
    static List<String> read(App app, String version) {
        Parts parts = app.bean(Parts.class);
        List<String> results = new ArrayList<>();
        for (String tenant : List.of("acme", "globex")) {
            results.add(tenant + " page "
                    + in(tenant, () -> app.bean(Pages.class).ofTenant(() -> parts.product(1, () -> version))));
            for (long id : List.of(1L, 2L)) {
                results.add(tenant + " " + id + " " + in(tenant, () -> parts.product(id, () -> version)));
            }
        }
        List.of(1L, 2L).forEach(id -> results.add("brand " + id + " " + parts.brand(id, () -> version)));
        app.awaitIdle();
        return results;
    }
}

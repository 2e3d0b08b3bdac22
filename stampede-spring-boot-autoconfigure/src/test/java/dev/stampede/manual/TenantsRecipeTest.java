package dev.stampede.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;

/** The recipe for shared, per-tenant and per-user data. */
class TenantsRecipeTest {

    @AutoClose
    private final App app = App.with(Tenants.class, Pricing.class, Offers.class, TestClock.class)
            .properties("stampede.caches.offers.stale-while-revalidate=1h")
            .customize(Yaml.settings("strict"))
            .start();

    private final Offers offers = app.bean(Offers.class);

    @AfterEach
    void signOut() {
        Tenants.CURRENT.remove();
        SecurityContextHolder.clearContext();
    }

    private Offers as(String tenant, String user) {
        Tenants.CURRENT.set(tenant);
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(user, "", "USER"));
        return offers;
    }

    @Test
    void sharedDataIsLoadedOnceForAllTenantsAndForCallersWithoutOne() {
        offers.currencies();
        as("acme", "ann").currencies();
        as("globex", "bob").currencies();
        assertThat(app.calls("currencies", "hit")).isEqualTo(2);
    }

    @Test
    void anAdminsEvictionReachesEveryUserOfTheTenantAndNoOtherTenant() {
        assertThat(as("acme", "ann").listPrice(1)).isEqualTo("acme 100");
        assertThat(as("acme", "ann").myPrice(1)).isEqualTo("ann acme 100");
        assertThat(as("acme", "bob").myPrice(1)).isEqualTo("bob acme 100");
        assertThat(as("globex", "ann").myPrice(1)).isEqualTo("ann globex 100");

        as("acme", "admin").changePrice(1, 90);

        assertThat(as("acme", "ann").listPrice(1)).isEqualTo("acme 90");
        assertThat(as("acme", "ann").myPrice(1)).isEqualTo("ann acme 90");
        assertThat(as("acme", "bob").myPrice(1)).isEqualTo("bob acme 90");
        assertThat(as("globex", "ann").myPrice(1)).isEqualTo("ann globex 100");
        assertThat(app.calls("offers", "hit")).as("the other tenant's entry").isOne();
    }

    @Test
    void aJobWithoutATenantEvictsForTheOneThatItNames() {
        as("globex", "ann").myPrice(1);
        as("acme", "ann").myPrice(1);
        app.bean(Pricing.class).update(1, 90);
        signOut();

        app.stampede().inScope("acme").evict("offers", 1);

        assertThat(as("acme", "ann").myPrice(1)).isEqualTo("ann acme 90");
        assertThat(as("globex", "ann").myPrice(1)).isEqualTo("ann globex 100");
        assertThat(app.calls("offers", "hit")).as("the other tenant's entry").isOne();
    }

    @Test
    void aBackgroundRefreshHasTheTenantAndTheUser() {
        as("acme", "ann").myPrice(1);
        app.bean(Pricing.class).update(1, 90);
        app.bean(TestClock.class).advance(Duration.ofMinutes(6));

        assertThat(offers.myPrice(1)).isEqualTo("ann acme 100");
        app.awaitIdle();
        assertThat(offers.myPrice(1)).isEqualTo("ann acme 90");
    }
}

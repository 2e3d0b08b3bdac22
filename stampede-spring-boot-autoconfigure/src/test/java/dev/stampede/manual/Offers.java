package dev.stampede.manual;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import java.util.List;
import org.springframework.stereotype.Service;

@Service
public class Offers {

    private final Pricing pricing;

    public Offers(Pricing pricing) {
        this.pricing = pricing;
    }

    // Shared: one entry for everybody.
    @Coalesced(name = "currencies", ttl = "1h", scoped = false)
    public List<String> currencies() {
        return pricing.currencies();
    }

    // One entry for each tenant and product.
    @Coalesced(name = "offers", key = "#id", ttl = "5m")
    public String listPrice(long id) {
        return pricing.listPrice(id);
    }

    // One entry for each tenant, product and user.
    @Coalesced(name = "offers", key = "{#id, authentication.name}", ttl = "5m")
    public String myPrice(long id) {
        return pricing.priceForCurrentUser(id);
    }

    // Evicts the list price and every user's price, in the current tenant.
    @CoalescedEvict(name = "offers", key = "#id")
    public void changePrice(long id, int price) {
        pricing.update(id, price);
    }
}

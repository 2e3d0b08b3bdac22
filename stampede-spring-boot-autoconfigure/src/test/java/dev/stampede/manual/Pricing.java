package dev.stampede.manual;

import java.util.List;
import org.springframework.security.core.context.SecurityContextHolder;

/** Stands in for a database whose answers depend on the tenant and the user. */
public class Pricing {

    private volatile int price = 100;

    List<String> currencies() {
        return List.of("EUR", "GBP");
    }

    String listPrice(long id) {
        return Tenants.CURRENT.get() + " " + price;
    }

    String priceForCurrentUser(long id) {
        return SecurityContextHolder.getContext().getAuthentication().getName() + " " + listPrice(id);
    }

    void update(long id, int newPrice) {
        price = newPrice;
    }
}

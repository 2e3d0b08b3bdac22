package dev.stampede.manual;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.security.core.context.SecurityContextHolder;

/** Stands in for a database whose answers depend on the tenant and the user. */
public class Pricing {

    private final Map<String, Integer> pricesByTenant = new ConcurrentHashMap<>();

    List<String> currencies() {
        return List.of("EUR", "GBP");
    }

    String listPrice(long id) {
        return Tenants.CURRENT.get() + " " + pricesByTenant.getOrDefault(Tenants.CURRENT.get(), 100);
    }

    String priceForCurrentUser(long id) {
        return SecurityContextHolder.getContext().getAuthentication().getName() + " " + listPrice(id);
    }

    void update(long id, int newPrice) {
        pricesByTenant.put(Tenants.CURRENT.get(), newPrice);
    }
}

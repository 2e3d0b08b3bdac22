package dev.stampede.manual;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Service;

@Service
public class Prices {

    private final Map<Long, Integer> database = new ConcurrentHashMap<>();

    @Coalesced(name = "prices", key = "#id", ttl = "60s")
    public int price(long id) throws InterruptedException {
        Thread.sleep(1000); // stands in for a slow query
        return database.getOrDefault(id, 100);
    }

    @CoalescedEvict(name = "prices", key = "#id")
    public void change(long id, int price) {
        database.put(id, price);
    }
}

package dev.stampede.behaviour.jpa;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.autoconfigure.StampedeAutoConfiguration;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.hibernate.Hibernate;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** A web application with Hibernate and Boot's defaults, which include open-in-view. */
@ImportAutoConfiguration({
    AopAutoConfiguration.class,
    DataSourceAutoConfiguration.class,
    HibernateJpaAutoConfiguration.class,
    TransactionAutoConfiguration.class,
    TomcatServletWebServerAutoConfiguration.class,
    DispatcherServletAutoConfiguration.class,
    WebMvcAutoConfiguration.class,
    StampedeAutoConfiguration.class
})
@Import({Store.Items.class, Store.Requests.class})
class Store {

    @Bean
    PersistenceManagedTypes managedTypes() {
        return PersistenceManagedTypes.of(Item.class.getName());
    }

    @Entity(name = "item")
    static class Item {
        @Id
        long id;

        String name = "old";

        @ElementCollection
        List<String> labels = new ArrayList<>(List.of("red"));
    }

    /** Runs a test's code as the handler of a request. */
    @RestController
    static class Requests {
        final Map<String, Callable<?>> handlers = new ConcurrentHashMap<>();

        @GetMapping("/{handler}")
        String handle(@PathVariable String handler) throws Exception {
            return String.valueOf(handlers.remove(handler).call());
        }
    }

    static class Items {
        static final AtomicInteger loads = new AtomicInteger();

        /** Every load waits for this before it reads. */
        static volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

        @PersistenceContext
        private EntityManager entities;

        @Coalesced(name = "items", ttl = "1h")
        public String name(long id) {
            return load(id).name;
        }

        @Coalesced(name = "items", ttl = "1h")
        @Transactional(readOnly = true)
        public String nameInTransaction(long id) {
            return load(id).name;
        }

        @Coalesced(name = "items", ttl = "1h")
        public String labels(long id) {
            return String.join(",", load(id).labels);
        }

        @Coalesced(name = "items", ttl = "1h")
        public Item lazy(long id) {
            return load(id);
        }

        @Coalesced(name = "items", ttl = "1h")
        public Item fetched(long id) {
            Item item = load(id);
            Hibernate.initialize(item.labels);
            return item;
        }

        public Item find(long id) {
            return entities.find(Item.class, id);
        }

        @Transactional
        public void add(long id) {
            Item item = new Item();
            item.id = id;
            entities.persist(item);
        }

        @CoalescedEvict(name = "items", key = "#id")
        @Transactional
        public void rename(long id) {
            find(id).name = "new";
        }

        private Item load(long id) {
            CompletableFuture<Void> current = gate;
            loads.incrementAndGet();
            current.join();
            return find(id);
        }
    }
}

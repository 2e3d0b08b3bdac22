package dev.stampede.benchmarks;

import static com.alicp.jetcache.anno.CacheType.LOCAL;

import com.alicp.jetcache.anno.CachePenetrationProtect;
import com.alicp.jetcache.anno.Cached;
import dev.stampede.Coalesced;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.PersistenceConfiguration;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.Hibernate;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Returns JPA entities whose lazy parent and lazy collection are not loaded. Hibernate runs on H2. */
public class Invoices {

    @Entity(name = "Account")
    public static class Account {
        @Id
        long id;

        String name = "Ada";

        public String getName() {
            return name;
        }
    }

    @Entity(name = "Invoice")
    public static class Invoice {
        @Id
        long id;

        BigDecimal total = new BigDecimal("19.99");
        LocalDate due = LocalDate.of(2025, 3, 14);

        @ManyToOne(fetch = FetchType.LAZY)
        Account account = new Account();

        @ElementCollection
        List<String> notes = new ArrayList<>();
    }

    private static final EntityManagerFactory FACTORY = createDatabase();

    @Bean(destroyMethod = "")
    static EntityManagerFactory entityManagerFactory() {
        return FACTORY;
    }

    @Coalesced(name = "invoices", key = "#id")
    @Cacheable(cacheNames = "invoices", key = "#id", sync = true)
    @Cached(name = "invoices", key = "#id", cacheType = LOCAL)
    @CachePenetrationProtect
    public Invoice invoice(long id) {
        return Database.load(FACTORY.callInTransaction(manager -> manager.find(Invoice.class, id)));
    }

    /** Also checks that nothing lazy was loaded, and that Stampede's copy can load it in the caller's transaction. */
    static Workload hits(Library library) {
        Invoices invoices = App.local(library, Invoices.class).bean(Invoices.class);
        invoices.invoice(0);
        Invoice hit = invoices.invoice(0);
        Case.expect("The parent is loaded", false, Hibernate.isInitialized(hit.account));
        Case.expect("The collection is loaded", false, Hibernate.isInitialized(hit.notes));
        if (library == Library.STAMPEDE) {
            new TransactionTemplate(new JpaTransactionManager(FACTORY)).executeWithoutResult(status -> {
                Case.expect("The parent's name", "Ada", hit.account.getName());
                Case.expect("The notes", List.of("Paid"), List.copyOf(hit.notes));
            });
        }
        return new Workload(Workload.KEYS, false, id -> invoices.invoice(id).id, id -> id);
    }

    private static EntityManagerFactory createDatabase() {
        EntityManagerFactory factory = new PersistenceConfiguration("invoices")
                .managedClass(Account.class)
                .managedClass(Invoice.class)
                .property(PersistenceConfiguration.JDBC_URL, "jdbc:h2:mem:invoices;DB_CLOSE_DELAY=-1")
                .property(PersistenceConfiguration.SCHEMAGEN_DATABASE_ACTION, "create")
                .createEntityManagerFactory();
        factory.runInTransaction(manager -> {
            for (long id = 0; id < Workload.KEYS; id++) {
                Invoice invoice = new Invoice();
                invoice.id = id;
                invoice.account.id = id;
                invoice.notes.add("Paid");
                manager.persist(invoice.account);
                manager.persist(invoice);
            }
        });
        return factory;
    }
}

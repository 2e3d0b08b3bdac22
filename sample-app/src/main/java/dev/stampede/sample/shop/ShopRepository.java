package dev.stampede.sample.shop;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Types;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The shop's SQL. Every call reaches the database. */
@Repository
public class ShopRepository {

    private final JdbcClient jdbc;
    private final Counter trendingQueries;

    ShopRepository(JdbcClient jdbc, MeterRegistry meters) {
        this.jdbc = jdbc;
        this.trendingQueries = meters.counter("shop.trending.queries");
    }

    /**
     * Scores each sale by all that its customer bought before, so that recent sales and regular customers count most.
     * This is slow: it pairs every sale with that customer's whole history.
     */
    public Trending trending() {
        List<Trending.Rank> ranks = jdbc.sql("""
                select product.id, product.name, scored.score
                from (select sale.product_id, sum(sale.quantity * earlier.quantity) as score
                      from sale
                      join sale earlier on earlier.customer_id = sale.customer_id and earlier.id < sale.id
                      group by sale.product_id
                      order by score desc, sale.product_id
                      limit 10) scored
                left join product on product.id = scored.product_id
                order by scored.score desc, product.id
                """).query(Trending.Rank.class).list();
        trendingQueries.increment();
        return new Trending(Instant.now(), List.copyOf(ranks));
    }

    Optional<Product> find(long id) {
        return jdbc.sql("select id, name, price from product where id = ?")
                .param(id)
                .query(Product.class)
                .optional();
    }

    List<Product> findAll(List<Long> ids) {
        return jdbc.sql("select id, name, price from product where id in (:ids)")
                .param("ids", ids)
                .query(Product.class)
                .list();
    }

    Listing listing(int number) {
        List<Product> products = jdbc.sql("select id, name, price from product order by id limit ? offset ?")
                .params(Listing.SIZE, (number - 1L) * Listing.SIZE)
                .query(Product.class)
                .list();
        return new Listing(Instant.now(), number, List.copyOf(products));
    }

    void update(long id, ProductChange change) {
        jdbc.sql("update product set name = coalesce(?, name), price = coalesce(?, price) where id = ?")
                .param(1, change.name(), Types.VARCHAR)
                .param(2, change.price(), Types.NUMERIC)
                .param(3, id)
                .update();
    }

    /** Adds one to a price. Nothing evicts after this: it stands for a forgotten evictor, or for another program. */
    Optional<Product> raisePrice(long id) {
        jdbc.sql("update product set price = price + 1 where id = ? and price < 99999999")
                .param(id)
                .update();
        return find(id);
    }
}

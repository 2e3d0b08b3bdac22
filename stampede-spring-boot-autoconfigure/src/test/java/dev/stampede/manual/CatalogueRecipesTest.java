package dev.stampede.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The recipes for JPA and for evicting everything that shows a product. */
class CatalogueRecipesTest {

    /** Leaves out the category that a product has left, which is enough only for a listing that shows it all. */
    static class ForgetfulEditor {
        private final ProductRepository repository;

        ForgetfulEditor(ProductRepository repository) {
            this.repository = repository;
        }

        @CoalescedEvict(tags = {"'product:' + #product.id", "'category:' + #product.category"})
        public void save(Product product) {
            repository.save(product);
        }
    }

    @AutoClose
    private static final App APP = App.with(
                    Database.class,
                    ProductService.class,
                    Listings.class,
                    HomePage.class,
                    ProductEditor.class,
                    ForgetfulEditor.class)
            .customize(Yaml.settings("strict"))
            .start();

    private final ProductRepository repository = APP.bean(ProductRepository.class);
    private final ProductService products = APP.bean(ProductService.class);
    private final Listings listings = APP.bean(Listings.class);
    private final HomePage home = APP.bean(HomePage.class);
    private final ProductEditor editor = APP.bean(ProductEditor.class);

    @BeforeEach
    void fill() {
        repository.deleteAll();
        repository.saveAll(
                List.of(new Product(1, "Mug", "cups"), new Product(2, "Sencha", "tea"), new Product(3, "Pot", "pots")));
        APP.stampede().clear();
    }

    @Test
    void aProductIsServedUntilItsServiceChangesIt() {
        products.find(1);
        long hits = APP.calls("products", "hit");
        assertThat(products.find(1)).contains(new ProductView(1, "Mug"));
        assertThat(APP.calls("products", "hit")).isEqualTo(hits + 1);

        products.rename(1, "Cup");
        assertThat(products.find(1)).contains(new ProductView(1, "Cup"));
    }

    @Test
    void nothingIsStoredFromATransactionThatRollsBackAsATestsDoes() {
        new TransactionTemplate(APP.bean(JpaTransactionManager.class)).executeWithoutResult(transaction -> {
            long before = APP.calls("products", "bypass");
            products.find(1);
            products.find(1);
            assertThat(APP.calls("products", "bypass")).isEqualTo(before + 1);
            transaction.setRollbackOnly();
        });
        repository.save(new Product(1, "Cup", "cups"));
        assertThat(products.find(1)).contains(new ProductView(1, "Cup"));
    }

    @Test
    void movingAProductReloadsBothListingsAndThePageButNothingElse() {
        List.of("cups", "pots").forEach(category -> listings.inCategory(category, 0));
        home.content();
        long misses = APP.calls("listings", "miss");

        editor.update(2, "Matcha", "cups");

        assertThat(listings.inCategory("tea", 0)).isEmpty();
        assertThat(listings.inCategory("cups", 0)).extracting(ProductView::name).containsOnly("Mug", "Matcha");
        assertThat(home.content().teas()).isEmpty();
        assertThat(listings.inCategory("pots", 0)).containsExactly(new ProductView(3, "Pot"));
        assertThat(APP.calls("listings", "miss")).isEqualTo(misses + 2);
    }

    @Test
    void aProductThatLeavesItsCategoryMovesTheLaterPagesUp() {
        fillTwoPagesOfTea();
        editor.update(10, "Bowl", "cups");
        assertThat(listings.inCategory("tea", 1)).extracting(ProductView::id).containsExactly(30L);
    }

    @Test
    void strictShowsThatTheCategoryWhichItHasLeftHasToBeEvicted() {
        fillTwoPagesOfTea();
        APP.bean(ForgetfulEditor.class).save(new Product(10, "Bowl", "cups"));
        assertThatThrownBy(() -> listings.inCategory("tea", 1))
                .hasMessageContainingAll("Listings.inCategory", "at result.size()");
    }

    private void fillTwoPagesOfTea() {
        LongStream.rangeClosed(10, 30).forEach(id -> repository.save(new Product(id, "Tea " + id, "tea")));
        assertThat(listings.inCategory("tea", 1)).extracting(ProductView::id).containsExactly(29L, 30L);
    }

    @Test
    void thePageFollowsItsFeaturedProduct() {
        home.content();
        editor.update(1, "Cup", "cups");
        assertThat(home.content().featured().name()).isEqualTo("Cup");
    }
}

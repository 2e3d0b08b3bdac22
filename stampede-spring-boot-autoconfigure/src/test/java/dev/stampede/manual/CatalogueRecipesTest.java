package dev.stampede.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The recipes for JPA and for evicting everything that shows a product. */
class CatalogueRecipesTest {

    @AutoClose
    private static final App APP = App.with(
                    Database.class, ProductService.class, Listings.class, HomePage.class, ProductEditor.class)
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
        repository.save(new Product(1, "Unseen", "cups"));
        assertThat(products.find(1)).contains(new ProductView(1, "Mug"));

        products.rename(1, "Cup");
        assertThat(products.find(1)).contains(new ProductView(1, "Cup"));
    }

    @Test
    void nothingIsStoredFromATransactionThatRollsBackAsATestsDoes() {
        new TransactionTemplate(APP.bean(JpaTransactionManager.class)).executeWithoutResult(transaction -> {
            long before = APP.calls("products", "bypass");
            products.find(1);
            products.find(1);
            assertThat(APP.calls("products", "bypass")).isEqualTo(before + 2);
            transaction.setRollbackOnly();
        });
        repository.save(new Product(1, "Cup", "cups"));
        assertThat(products.find(1)).contains(new ProductView(1, "Cup"));
    }

    @Test
    void movingAProductReloadsBothListingsAndThePageButNothingElse() {
        List.of("cups", "pots").forEach(listings::inCategory);
        home.content();
        repository.save(new Product(3, "Unseen", "pots"));

        editor.save(new Product(2, "Matcha", "cups"));

        assertThat(listings.inCategory("tea")).isEmpty();
        assertThat(listings.inCategory("cups")).extracting(ProductView::name).containsOnly("Mug", "Matcha");
        assertThat(home.content().teas()).isEmpty();
        assertThat(listings.inCategory("pots")).containsExactly(new ProductView(3, "Pot"));
    }

    @Test
    void thePageFollowsItsFeaturedProduct() {
        home.content();
        editor.save(new Product(1, "Cup", "cups"));
        assertThat(home.content().featured().name()).isEqualTo("Cup");
    }
}

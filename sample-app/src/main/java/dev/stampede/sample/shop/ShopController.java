package dev.stampede.sample.shop;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.validation.annotation.Validated;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The shop over HTTP. */
@RestController
class ShopController {

    private final Shop shop;
    private final Storefront storefront;
    private final ShopRepository repository;

    ShopController(Shop shop, Storefront storefront, ShopRepository repository) {
        this.shop = shop;
        this.storefront = storefront;
        this.repository = repository;
    }

    @GetMapping("/trending")
    Trending trending() {
        return shop.trending();
    }

    @GetMapping("/products/{id}")
    Product product(@PathVariable long id) {
        return shop.product(id).orElseThrow(() -> notFound(id));
    }

    @GetMapping("/products")
    List<Product> products(
            @RequestParam @Size(min = 1, max = 100) List<@NotNull(message = "must not have a gap") Long> ids) {
        return shop.products(ids);
    }

    @GetMapping("/listings/{number}")
    Listing listing(@PathVariable @Positive int number) {
        return shop.listing(number);
    }

    @GetMapping("/pages/{id}")
    ProductPage page(@PathVariable long id) {
        return storefront.page(id).orElseThrow(() -> notFound(id));
    }

    @PutMapping("/products/{id}")
    Product replace(@PathVariable long id, @RequestBody @Validated(ProductChange.Complete.class) ProductChange change) {
        return update(id, change);
    }

    @PatchMapping("/products/{id}")
    Product update(@PathVariable long id, @RequestBody @Valid ProductChange change) {
        return shop.update(id, change).orElseThrow(() -> notFound(id));
    }

    @PostMapping("/products/{id}/unannounced-rise")
    Product raisePriceWithoutEvicting(@PathVariable long id) {
        return repository.raisePrice(id).orElseThrow(() -> notFound(id));
    }

    private static ResponseStatusException notFound(long id) {
        return new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no product " + id);
    }
}

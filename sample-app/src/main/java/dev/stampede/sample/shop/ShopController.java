package dev.stampede.sample.shop;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Size;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The shop over HTTP. */
@RestController
class ShopController {

    private final Shop shop;

    ShopController(Shop shop) {
        this.shop = shop;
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

    @PutMapping("/products/{id}")
    Product update(@PathVariable long id, @RequestBody @Valid ProductChange change) {
        return shop.update(id, change).orElseThrow(() -> notFound(id));
    }

    private static ResponseStatusException notFound(long id) {
        return new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no product " + id);
    }
}

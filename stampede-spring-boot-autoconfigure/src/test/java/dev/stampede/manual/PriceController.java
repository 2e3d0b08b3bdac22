package dev.stampede.manual;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class PriceController {

    private final Prices prices;

    public PriceController(Prices prices) {
        this.prices = prices;
    }

    @GetMapping("/prices/{id}")
    public String price(@PathVariable long id) throws InterruptedException {
        return prices.price(id) + "\n";
    }

    @PutMapping("/prices/{id}")
    public void change(@PathVariable long id, @RequestParam int price) {
        prices.change(id, price);
    }
}

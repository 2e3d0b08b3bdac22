package dev.stampede.manual;

import dev.stampede.CoalescedEvict;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class ProductEditor {

    private final ProductRepository repository;

    public ProductEditor(ProductRepository repository) {
        this.repository = repository;
    }

    @CoalescedEvict(name = "products", key = "#product.id")
    @CoalescedEvict(tags = {"'product:' + #product.id", "'category:' + #product.category"})
    @Transactional
    public void save(Product product) {
        repository.save(product);
    }
}

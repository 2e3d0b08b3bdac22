package dev.stampede.manual;

import dev.stampede.CoalescedEvict;
import dev.stampede.Stampede;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class ProductEditor {

    private final ProductRepository repository;
    private final Stampede stampede;

    public ProductEditor(ProductRepository repository, Stampede stampede) {
        this.repository = repository;
        this.stampede = stampede;
    }

    @CoalescedEvict(name = "products", key = "#id")
    @CoalescedEvict(tags = {"'product:' + #id", "'category:' + #category"})
    @Transactional
    public void update(long id, String name, String category) {
        Product product = repository.findById(id).orElseThrow();
        stampede.evictTags("category:" + product.getCategory());
        product.setName(name);
        product.setCategory(category);
    }
}

package dev.stampede.manual;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import java.util.Optional;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class ProductService {

    private final ProductRepository repository;

    public ProductService(ProductRepository repository) {
        this.repository = repository;
    }

    @Coalesced(name = "products", key = "#id", ttl = "5m")
    @Transactional(readOnly = true)
    public Optional<ProductView> find(long id) {
        return repository.findById(id).map(ProductView::of);
    }

    @CoalescedEvict(name = "products", key = "#id")
    @Transactional
    public void rename(long id, String name) {
        repository.findById(id).orElseThrow().setName(name);
    }
}

package dev.stampede.manual;

import dev.stampede.Coalesced;
import java.util.List;
import org.springframework.data.domain.PageRequest;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Listings {

    private final ProductRepository repository;

    public Listings(ProductRepository repository) {
        this.repository = repository;
    }

    @Coalesced(
            name = "listings",
            ttl = "5m",
            tags = {"'category:' + #category", "#result.!['product:' + id]"})
    @Transactional(readOnly = true)
    public List<ProductView> inCategory(String category, int page) {
        return repository.findByCategoryOrderByName(category, PageRequest.of(page, 20)).stream()
                .map(ProductView::of)
                .toList();
    }
}

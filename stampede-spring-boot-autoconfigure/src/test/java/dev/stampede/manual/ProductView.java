package dev.stampede.manual;

public record ProductView(long id, String name) {

    static ProductView of(Product product) {
        return new ProductView(product.getId(), product.getName());
    }
}

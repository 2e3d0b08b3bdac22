package com.example.shop;

import java.util.ArrayList;
import java.util.List;

/** Mutable and without a default constructor, so that it has to be copied and decoded field by field. */
public class Product {

    private final long id;
    private final List<String> tags;

    Product(long id, String... tags) {
        this.id = id;
        this.tags = new ArrayList<>(List.of(tags));
    }

    public long getId() {
        return id;
    }

    public List<String> getTags() {
        return tags;
    }
}

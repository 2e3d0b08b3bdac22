package com.example.shop;

import java.util.List;
import org.springframework.stereotype.Component;

/** The README's example does what the README says. */
@Component("readme")
record ReadmeCheck(Products products) implements Check {

    @Override
    public void run() throws Exception {
        List<Product> herd = Herd.call(50, Thread::new, caller -> products.product(1));
        Check.equal("loads of a herd", 1, ProductRepository.takeLoads());

        herd.get(0).getTags().clear();
        Check.equal("another caller's tags", List.of("new"), herd.get(1).getTags());
        Check.equal("a hit's tags", List.of("new"), products.product(1).getTags());
        Check.equal("loads of a hit", 0, ProductRepository.takeLoads());

        products.save(new Product(1, "sale"));
        Check.equal("tags after saving", List.of("sale"), products.product(1).getTags());
        Check.equal("loads after saving", 1, ProductRepository.takeLoads());
    }
}

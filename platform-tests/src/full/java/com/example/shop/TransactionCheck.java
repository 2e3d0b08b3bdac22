package com.example.shop;

import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** A miss in a read-write transaction is stored after a commit, and not after a rollback. */
@Component("transaction")
record TransactionCheck(Products products, TransactionTemplate transactions) implements Check {

    @Override
    public void run() {
        transactions.executeWithoutResult(status -> {
            products.product(40);
            status.setRollbackOnly();
        });
        transactions.executeWithoutResult(status -> products.product(40));
        products.product(40);
        Check.equal("loads", 2, ProductRepository.takeLoads());
    }
}

package com.example.shop;

import jakarta.persistence.EntityManager;
import org.hibernate.Hibernate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** A cached entity's lazy parts load through the caller's persistence context, with this Boot's Hibernate. */
@Component("lazyEntity")
record LazyEntityCheck(Articles articles, EntityManager entities, TransactionTemplate transaction) implements Check {

    @Override
    public void run() {
        articles.add(10);
        articles.add(11);
        transaction.executeWithoutResult(status -> articles.find(11).previous = articles.find(10));
        Article loaded = articles.article(11);
        transaction.executeWithoutResult(status -> articles.find(11).title = "unseen");

        Article hit = articles.article(11);
        Check.equal("the cached title", loaded.title, hit.title);
        Check.equal(
                "a loaded part", false, Hibernate.isInitialized(hit.labels) || Hibernate.isInitialized(hit.previous));
        transaction.executeWithoutResult(status -> entities.merge(hit));
        Check.equal(
                "the lazy parts after a merge",
                "[red] old",
                transaction.execute(status -> hit.labels + " " + hit.previous.getTitle()));
    }
}

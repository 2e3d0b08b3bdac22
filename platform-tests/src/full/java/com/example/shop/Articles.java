package com.example.shop;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

@Component
public class Articles {

    static final AtomicInteger LOADS = new AtomicInteger();

    @PersistenceContext
    private EntityManager entities;

    @Coalesced(name = "articles", ttl = "5m")
    public String title(long id) {
        LOADS.incrementAndGet();
        return find(id).title;
    }

    @Coalesced(name = "articles", ttl = "5m")
    public Article article(long id) {
        return find(id);
    }

    public Article find(long id) {
        return entities.find(Article.class, id);
    }

    @Transactional
    public void add(long id) {
        Article article = new Article();
        article.id = id;
        entities.persist(article);
    }

    @CoalescedEvict(name = "articles")
    @Transactional
    public void rename(long id) {
        find(id).title = "new";
    }
}

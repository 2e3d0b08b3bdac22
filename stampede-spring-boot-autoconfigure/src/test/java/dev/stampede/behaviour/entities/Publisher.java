package dev.stampede.behaviour.entities;

import jakarta.persistence.Basic;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;

@Entity(name = "CachedPublisher")
public class Publisher {

    @Id
    private Long id;

    private String name;

    @Basic(fetch = FetchType.LAZY)
    private String history = "long";

    protected Publisher() {}

    Publisher(long id, String name) {
        this.id = id;
        this.name = name;
    }

    public Long getId() {
        return id;
    }

    public String getName() {
        return name;
    }

    public void setName(String name) {
        this.name = name;
    }

    public String getHistory() {
        return history;
    }
}

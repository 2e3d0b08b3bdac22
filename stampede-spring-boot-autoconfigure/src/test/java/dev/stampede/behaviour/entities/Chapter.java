package dev.stampede.behaviour.entities;

import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;

@Entity(name = "CachedChapter")
public class Chapter {

    @Id
    @GeneratedValue
    private Long id;

    private String heading;

    @ManyToOne(fetch = FetchType.LAZY)
    private Title title;

    protected Chapter() {}

    Chapter(Title title, String heading) {
        this.title = title;
        this.heading = heading;
    }

    public String getHeading() {
        return heading;
    }

    public Title getTitle() {
        return title;
    }
}

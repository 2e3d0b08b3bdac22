package com.example.shop;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.util.ArrayList;
import java.util.List;

@Entity
public class Article {

    @Id
    long id;

    String title = "old";

    @ElementCollection
    List<String> labels = new ArrayList<>(List.of("red"));

    @ManyToOne(fetch = FetchType.LAZY)
    Article previous;

    public String getTitle() {
        return title;
    }
}

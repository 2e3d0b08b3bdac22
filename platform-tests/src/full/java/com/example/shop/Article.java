package com.example.shop;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;

@Entity
public class Article {

    @Id
    long id;

    String title = "old";

    @ElementCollection
    List<String> labels = new ArrayList<>(List.of("red"));
}

package dev.stampede.behaviour.library;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;

@Entity
public class Shelf {

    @Id
    Long id;

    String label;

    @ElementCollection
    List<String> titles = new ArrayList<>();

    protected Shelf() {}

    Shelf(long id, String label) {
        this.id = id;
        this.label = label;
        titles.add("Emma");
    }

    public Long getId() {
        return id;
    }
}

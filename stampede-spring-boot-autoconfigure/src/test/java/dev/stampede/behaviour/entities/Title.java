package dev.stampede.behaviour.entities;

import jakarta.persistence.Basic;
import jakarta.persistence.CascadeType;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.annotations.OptimisticLock;

@Entity(name = "CachedTitle")
public class Title {

    @Id
    private Long id;

    @Version
    private Integer version;

    private String name;

    /** Is lazy only if the class is enhanced. */
    @Basic(fetch = FetchType.LAZY)
    private String blurb = "gripping";

    @ManyToOne(fetch = FetchType.LAZY)
    private Publisher publisher;

    @OneToMany(mappedBy = "title", cascade = CascadeType.ALL, orphanRemoval = true)
    private List<Chapter> chapters = new ArrayList<>();

    @ElementCollection
    private Set<String> genres = new HashSet<>();

    @ElementCollection
    @OptimisticLock(excluded = true)
    private Map<String, String> links = new HashMap<>();

    protected Title() {}

    Title(long id, String name, Publisher publisher) {
        this.id = id;
        this.name = name;
        this.publisher = publisher;
    }

    public Integer getVersion() {
        return version;
    }

    public String getName() {
        return name;
    }

    public void setName(String name) {
        this.name = name;
    }

    public String getBlurb() {
        return blurb;
    }

    public Publisher getPublisher() {
        return publisher;
    }

    public List<Chapter> getChapters() {
        return chapters;
    }

    public Set<String> getGenres() {
        return genres;
    }

    public Map<String, String> getLinks() {
        return links;
    }
}

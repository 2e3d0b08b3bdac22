package dev.stampede.behaviour.entities;

import dev.stampede.Coalesced;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;

public interface Titles extends JpaRepository<Title, Long> {

    interface Named {
        String getName();

        default String shout() {
            return getName() + "!";
        }
    }

    interface WithPublisher {
        String getName();

        Named getPublisher();
    }

    interface Open {
        @Value("#{target.name + ' v' + target.version}")
        String getLabel();
    }

    @Coalesced(ttl = "1h")
    Optional<Title> findTitleById(long id);

    @Coalesced(ttl = "1h")
    @Query("select t from CachedTitle t join fetch t.chapters join fetch t.publisher where t.id = ?1")
    Title fetched(long id);

    @Coalesced(ttl = "1h")
    List<Named> findNamedById(long id);

    @Coalesced(ttl = "1h")
    Page<WithPublisher> findPageById(long id, Pageable page);

    @Coalesced(ttl = "1h")
    Open findOpenById(long id);

    @Coalesced(ttl = "1h")
    @Query(value = "select name from CachedTitle where id = ?1", nativeQuery = true)
    List<Named> nativeNames(long id);

    @Coalesced(ttl = "1h")
    @Query("select e from CachedEdition e where e.code = ?1")
    Edition edition(Edition.Code code);

    @Coalesced(ttl = "1h")
    long countByPublisher(Publisher publisher);
}

package dev.stampede.behaviour.library;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import java.util.Optional;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

public interface Shelves extends JpaRepository<Shelf, Long> {

    @Override
    @EntityGraph(attributePaths = "titles")
    @Coalesced(name = "shelves", key = "#id", ttl = "1m")
    Optional<Shelf> findById(Long id);

    @Coalesced(name = "unfetched", ttl = "1m")
    Shelf findByLabel(String label);

    @Coalesced(ttl = "1m")
    long countByLabel(String label);

    @Override
    @CoalescedEvict(name = "shelves", key = "#result.id")
    <S extends Shelf> S save(S shelf);

    @Modifying
    @Query("update Shelf set label = :label where id = :id")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    @CoalescedEvict(name = "shelves", key = "#id")
    void relabel(Long id, String label);

    @Override
    @CoalescedEvict(name = "shelves")
    void deleteById(Long id);

    @Override
    @CoalescedEvict(name = "shelves", key = "#shelf.id")
    void delete(Shelf shelf);
}

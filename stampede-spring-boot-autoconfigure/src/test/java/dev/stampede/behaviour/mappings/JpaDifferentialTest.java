package dev.stampede.behaviour.mappings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.Search;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;

/**
 * Runs each generated {@link Program} after a miss and after a hit, from the same rows. Both runs must give the same
 * answers and leave the same rows. {@code -Djpa.seed=7 -Djpa.programs=1} replays a program that has failed.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class JpaDifferentialTest {

    private static final long FIRST_SEED = Long.getLong("jpa.seed", 1);
    private static final int PROGRAMS = Integer.getInteger("jpa.programs", Search.rounds(100));

    /** The instance that fills the cache, and the one that runs the programs. */
    JpaApp filler;

    JpaApp reader;

    @BeforeAll
    void start() {
        filler = new JpaApp(JpaApp.mapping(Book.MAPPED));
        reader = filler;
    }

    @AfterAll
    void stop() {
        filler.close();
    }

    @TestFactory
    Stream<DynamicTest> aHitDoesWhatAMissDoes() {
        return LongStream.range(FIRST_SEED, FIRST_SEED + PROGRAMS)
                .boxed()
                .flatMap(seed -> Stream.of(false, true)
                        .map(inView -> DynamicTest.dynamicTest(
                                "seed " + seed + (inView ? " with" : " without") + " open-in-view",
                                () -> compare(new Program(seed), inView))));
    }

    private void compare(Program program, boolean inView) {
        assertThat(run(program, inView, true)).as("%s", program).containsExactlyElementsOf(run(program, inView, false));
    }

    private List<String> run(Program program, boolean inView, boolean hit) {
        String key = UUID.randomUUID().toString();
        storeRows(program.hasMap ? new Book.Atlas() : new Book());
        if (hit) {
            filler.inRequest(inView, () -> filler.cached(key, () -> program.load(filler.entities)));
            filler.app.awaitIdle();
        }
        reader.loads.set(0);
        List<String> outcome = reader.inRequest(
                inView, () -> program.run(reader, reader.cached(key, () -> program.load(reader.entities))));
        assertThat(reader.loads).as("loads").hasValue(hit && !program.hasMap ? 0 : 1);
        for (String table : tables()) {
            List<Map<String, Object>> rows = reader.database.queryForList("select * from " + table);
            outcome.add(table + rows.stream().map(String::valueOf).sorted().toList());
        }
        return outcome;
    }

    private void storeRows(Book book) {
        reader.database.execute(tables().stream()
                .map(table -> "delete from " + table + ";")
                .collect(Collectors.joining("", "set referential_integrity false;", "set referential_integrity true")));
        reader.write(() -> Book.store(reader.entities, book));
    }

    private List<String> tables() {
        return reader.database.queryForList(
                "select table_name from information_schema.tables where table_schema = 'PUBLIC' order by 1",
                String.class);
    }
}

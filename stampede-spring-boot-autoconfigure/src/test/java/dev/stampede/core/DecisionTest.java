package dev.stampede.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DecisionTest {

    /** A star stands for every value. */
    private static final String TABLE = """
            stored   running   mayShare  refresher      decision
            NOTHING  NOTHING   true      *              LEAD
            NOTHING  NOTHING   false     *              LOAD_WITHOUT_FLIGHT
            NOTHING  JOINABLE  *         *              JOIN
            NOTHING  CLOSED    *         *              LOAD_WITHOUT_FLIGHT
            CURRENT  *         *         *              SERVE
            DUE      JOINABLE  *         *              SERVE
            DUE      CLOSED    *         *              SERVE
            DUE      NOTHING   *         WORKER         SERVE_AND_REFRESH
            DUE      NOTHING   true      CALLER         LEAD
            DUE      NOTHING   false     CALLER         LOAD_WITHOUT_FLIGHT
            DUE      NOTHING   *         SOMEBODY_ELSE  SERVE
            """;

    @Test
    void everySituationHasOneRowAndItsDecision() {
        for (Decision.Stored stored : Decision.Stored.values()) {
            for (Decision.Running running : Decision.Running.values()) {
                for (Decision.Refresher refresher : Decision.Refresher.values()) {
                    for (boolean mayShare : List.of(true, false)) {
                        List<Object> situation = List.of(stored, running, mayShare, refresher);
                        assertThat(decisionsInTable(situation))
                                .as("%s", situation)
                                .containsExactly(Decision.of(stored, running, mayShare, refresher)
                                        .name());
                    }
                }
            }
        }
    }

    private static List<String> decisionsInTable(List<Object> situation) {
        return TABLE.lines()
                .map(row -> row.split(" +"))
                .filter(cells -> IntStream.range(0, situation.size())
                        .allMatch(i -> cells[i].equals("*")
                                || cells[i].equals(situation.get(i).toString())))
                .map(cells -> cells[situation.size()])
                .toList();
    }
}

package dev.stampede.behaviour.shapes;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.provider.Arguments;

/** Each way to call a bean, at each of some sites, with new ids for each test. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ShapeFixture {

    final Class<?> bean;
    final List<Way> ways;
    List<Site> sites;
    long id;

    ShapeFixture(Class<?> bean, List<Way> ways) {
        this.bean = bean;
        this.ways = ways;
    }

    abstract List<Site> startSites();

    @BeforeAll
    void start() {
        sites = startSites();
    }

    @BeforeEach
    void takeNewIds() {
        id += 100;
    }

    @AfterAll
    void stop() {
        sites.forEach(Site::close);
    }

    Stream<Arguments> everywhere() {
        return Site.pair(ways, sites);
    }
}

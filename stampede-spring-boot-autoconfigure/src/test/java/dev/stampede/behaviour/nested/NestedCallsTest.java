package dev.stampede.behaviour.nested;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;

class NestedCallsTest {

    static final class Probe {
        final AtomicInteger loads = new AtomicInteger();
        final CountDownLatch bothLoading = new CountDownLatch(2);
        final CountDownLatch parentLoading = new CountDownLatch(1);
        final CompletableFuture<Void> childQueued = new CompletableFuture<>();
    }

    static class Tree {
        private final ObjectProvider<Tree> self;
        private final Probe probe;

        Tree(ObjectProvider<Tree> self, Probe probe) {
            this.self = self;
            this.probe = probe;
        }

        @Coalesced(name = "tree", ttl = "60s")
        public int depth(int node) {
            probe.loads.incrementAndGet();
            return node == 0 ? 0 : self.getObject().depth(node - 1) + 1;
        }

        @Coalesced(name = "tree", key = "#node", ttl = "60s")
        public String again(String node, boolean outermost) {
            return outermost ? "outer " + self.getObject().again(node, false) : "inner";
        }

        @Coalesced(name = "pair", key = "#node", ttl = "60s")
        public String needs(String node, String other) throws InterruptedException {
            if (other == null) {
                return node;
            }
            probe.bothLoading.countDown();
            probe.bothLoading.await();
            return node + self.getObject().needs(other, null);
        }

        @Coalesced(name = "tree", ttl = "60s")
        public int parent() {
            probe.parentLoading.countDown();
            probe.childQueued.join();
            return self.getObject().depth(0) + 1;
        }
    }

    private final Probe probe = new Probe();

    private App start(String... properties) {
        return App.with(Tree.class).bean("probe", probe).properties(properties).start();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aMethodCanCallItselfAHundredDeep(int permits) {
        try (App app = start("stampede.defaults.max-concurrent-loads=" + permits)) {
            assertThat(app.bean(Tree.class).depth(100)).isEqualTo(100);
            assertThat(app.bean(Tree.class).depth(50)).isEqualTo(50);
            assertThat(probe.loads).hasValue(101);
        }
    }

    @Test
    void aCallForItsOwnKeyRunsDirectlyAndIsNotStored() {
        try (App app = start()) {
            assertThat(app.bean(Tree.class).again("x", true)).isEqualTo("outer inner");
            assertThat(app.bean(Tree.class).again("x", false)).isEqualTo("outer inner");
            assertThat(app.calls("tree", "bypass")).isEqualTo(1);
        }
    }

    @Test
    void twoLoadsThatNeedEachOtherBothFinish() {
        try (App app = start()) {
            Tree tree = app.bean(Tree.class);

            CompletableFuture<String> x = Calls.async(() -> tree.needs("x", "y"));
            CompletableFuture<String> y = Calls.async(() -> tree.needs("y", "x"));

            assertThat(x.join()).isIn("xy", "xyx");
            assertThat(y.join()).isIn("yx", "yxy");
            assertThat(app.meters("pair").timeouts()).isZero();
        }
    }

    @Test
    void aFlightThatALoadWaitsForNeedsNoPermit() throws InterruptedException {
        try (App app = start("stampede.defaults.max-concurrent-loads=1")) {
            Tree tree = app.bean(Tree.class);
            CompletableFuture<Integer> parent = Calls.async(tree::parent);
            probe.parentLoading.await();
            CompletableFuture<Integer> child = Calls.async(() -> tree.depth(0));
            app.awaitWaiters("tree", 1);

            probe.childQueued.complete(null);

            assertThat(parent.join()).isEqualTo(1);
            assertThat(child.join()).isZero();
            assertThat(probe.loads).hasValue(1);
            assertThat(app.meters("tree").timeouts()).isZero();
        }
    }
}

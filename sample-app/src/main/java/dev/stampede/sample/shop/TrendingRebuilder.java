package dev.stampede.sample.shop;

import dev.stampede.Stampede;
import org.springframework.context.annotation.Profile;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Reloads {@code trending} at start-up and on a schedule. Callers keep the old ranking while the new one loads. */
@Component
@Profile("rebuild")
@EnableScheduling
class TrendingRebuilder {

    private final Stampede stampede;
    private final Shop shop;

    TrendingRebuilder(Stampede stampede, Shop shop) {
        this.stampede = stampede;
        this.shop = shop;
    }

    @Scheduled(fixedDelayString = "${shop.rebuild-every}")
    void rebuild() {
        stampede.refresh(shop::trending);
    }
}

package dev.stampede.benchmarks;

import java.util.Map;
import java.util.Optional;

/** One metric of one case, for each library that ran it. */
record Row(Case measured, Metric metric, Map<Library, Figure> figures) {

    /** Returns how many times better Stampede is than the best peer, if both were measured. */
    Optional<Double> advantage() {
        Figure ours = figures.get(Library.STAMPEDE);
        return ours == null
                ? Optional.empty()
                : Figure.best(figures, Library::isPeer).map(best -> metric.advantage(ours.value(), best.value()));
    }

    String advantageText() {
        boolean capped =
                Figure.best(figures, Library::isPeer).filter(Figure::capped).isPresent();
        return advantage()
                .map(times -> (capped ? "> " : "") + Figure.ratio(times))
                .orElse("");
    }
}

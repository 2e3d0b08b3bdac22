package dev.stampede.testing;

import dev.stampede.StampedeException;
import java.util.List;
import org.assertj.core.api.Condition;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.io.support.SpringFactoriesLoader;

/** Recognises a mistake in the set-up as a user does: by the description and the action that Boot prints for it. */
public final class SetupMistakes {

    public static final Condition<Throwable> SETUP_MISTAKE =
            new Condition<>(SetupMistakes::isExplained, "a StampedeException with a description and an action");

    /** Some of Boot's own analyzers cannot be created without an application, and none of them is needed. */
    private static final List<FailureAnalyzer> ANALYZERS =
            SpringFactoriesLoader.forDefaultResourceLocation()
                    .load(FailureAnalyzer.class, (type, name, failure) -> {})
                    .stream()
                    .filter(analyzer -> analyzer.getClass().getName().startsWith("dev.stampede."))
                    .toList();

    private SetupMistakes() {}

    private static boolean isExplained(Throwable failure) {
        return failure instanceof StampedeException
                && ANALYZERS.stream()
                        .map(analyzer -> analyzer.analyze(failure))
                        .anyMatch(analysis -> analysis != null && failure.equals(analysis.getCause()));
    }
}

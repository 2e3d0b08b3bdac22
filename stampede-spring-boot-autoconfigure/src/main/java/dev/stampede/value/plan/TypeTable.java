package dev.stampede.value.plan;

import java.util.HashMap;
import java.util.Map;

/** Plans by name and by class. It is filled once, by {@link JdkTypes}. */
final class TypeTable {

    final Map<String, Plan> byName = new HashMap<>();
    final Map<Class<?>, PlanSelector> byClass = new HashMap<>();

    /** Enters a plan under its name, and as the row of some classes. */
    <P extends Plan> P add(P plan, Class<?>... classes) {
        byName.putIfAbsent(plan.name, plan);
        for (Class<?> type : classes) {
            choose(type, plan);
        }
        return plan;
    }

    /** Enters a class whose plan has another name, or depends on the object. */
    void choose(Class<?> type, PlanSelector selector) {
        byClass.put(type, selector);
    }
}

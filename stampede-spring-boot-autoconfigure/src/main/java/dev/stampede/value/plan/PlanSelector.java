package dev.stampede.value.plan;

/** Picks the plan for an object of one class, or throws a {@link Refusal}. Most classes have a single plan. */
public interface PlanSelector {

    Plan planOf(Object value);
}

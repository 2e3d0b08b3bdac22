package dev.stampede.value.codec;

import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.JdkTypes;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Scalar;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the plan that a name in a stored value stands for. It loads only the classes that are trusted. */
final class PlanNames {

    private final ClassLoader loader;
    private final Trust trust;

    /** Only names that resolve are remembered, so garbage cannot fill the map. */
    private final Map<String, Plan> plans = new ConcurrentHashMap<>();

    PlanNames(ClassLoader loader, Trust trust) {
        this.loader = loader;
        this.trust = trust;
    }

    Plan plan(String name) {
        Plan plan = plans.get(name);
        if (plan == null) {
            // This may initialise a class, which must not happen under a lock of the map.
            plan = find(name);
            plans.put(name, plan);
        }
        return plan;
    }

    private Plan find(String name) {
        Plan builtIn = name.startsWith(AdaptedPlan.PREFIX) ? AdaptedPlan.named(name, loader) : JdkTypes.named(name);
        if (builtIn != null) {
            return builtIn;
        } else if (name.startsWith(Format.CLASS)) {
            return Scalar.constant(name, load(name.substring(Format.CLASS.length())));
        }
        Class<?> type = load(name.split("#", 2)[0]);
        Plan plan = Plans.named(type, name);
        if (plan == null || (plan instanceof Scalar<?> constant && !isImmutable(constant))) {
            throw new Refusal("was stored earlier, and the fields of " + type.getName() + " have changed since");
        }
        return plan;
    }

    /** A constant that was immutable in the release that stored its name need not be in this one. */
    private static boolean isImmutable(Scalar<?> constant) {
        try {
            return !(Snapshot.take(constant.instance()).parts().root() instanceof Node);
        } catch (UnshareableException e) {
            return false;
        }
    }

    /** Loads a trusted class without initialising it. */
    private Class<?> load(String name) {
        trust.require(name.replaceFirst("^\\[+L(.*);$", "$1"));
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new Refusal("holds a class that is not on the class path. Return a DTO");
        }
    }
}

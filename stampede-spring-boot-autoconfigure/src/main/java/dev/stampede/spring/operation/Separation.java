package dev.stampede.spring.operation;

import dev.stampede.core.Region;
import dev.stampede.core.Trait;
import dev.stampede.core.Variant;
import dev.stampede.core.Variant.Audience;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.spring.context.KeyScopeSource;
import dev.stampede.spring.expression.CurrentUser;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.expression.UserTrait;
import dev.stampede.value.key.Keys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one method's entries apart by the user or the scope, once it has called a method that takes them into its key
 * while its own key does not. Its keys then become variants, which are still evicted with the plain key.
 *
 * <p>Each instance learns this for itself. That is safe in Redis too, because a result is stored only under a key that
 * holds all the traits of its parts.
 */
public final class Separation {

    private final Region region;

    /** The names of the traits that the method's own key holds. */
    private final Set<String> inKey = new HashSet<>();

    /**
     * The traits that its keys have inherited, in the order of their names. A hit reads this, so it is not volatile: a
     * call that misses a change only gets a key under which its result is not stored.
     */
    private List<Trait> inherited = List.of();

    Separation(Region region, Evaluator key, @Nullable Evaluator condition, @Nullable KeyScopeSource scope) {
        this.region = region;
        for (UserTrait trait : userTraits(key)) {
            region.addTrait(trait);
            if (trait.verbatim) {
                inKey.add(trait.name());
            }
        }
        // A condition that reads the user gives some users results of their own, just as a key does.
        userTraits(condition).forEach(region::addTrait);
        if (scope != null) {
            region.addTrait(scope);
            inKey.add(scope.name());
        }
    }

    private static List<UserTrait> userTraits(@Nullable Evaluator expression) {
        CurrentUser user = expression == null ? null : expression.inputs().user();
        return user == null ? List.of() : user.traits();
    }

    /** Returns whether the keys have inherited any trait. */
    boolean isInForce() {
        return !inherited.isEmpty();
    }

    /** Returns the user, if the keys have inherited one. */
    @Nullable
    CurrentUser user() {
        for (Trait trait : inherited) {
            if (trait instanceof UserTrait ofUser) {
                return ofUser.user;
            }
        }
        return null;
    }

    /** Returns null unless the keys have inherited the scope. Otherwise the list holds it, or nothing if there is none. */
    @Nullable
    List<?> scope() {
        for (Trait trait : inherited) {
            if (trait instanceof KeyScopeSource scope) {
                try {
                    return Collections.singletonList(scope.current());
                } catch (RuntimeException e) {
                    // The method does not declare a scope, so it may well be called where there can be none.
                    return List.of();
                }
            }
        }
        return null;
    }

    /** Returns the key of the entry for one caller, given the key that the method declares. */
    Object keyFor(Object declared, @Nullable Object scope, Object target) {
        List<Trait> traits = inherited;
        if (scope == null && traits.stream().anyMatch(KeyScopeSource.class::isInstance)) {
            return declared; // The call took its scope just before that was inherited.
        }
        return traits.isEmpty() ? declared : Variant.of(declared, audience(traits, scope, target));
    }

    /** Returns whether a caller is among those whom a key was made for. */
    public static boolean isFor(Object key, @Nullable Object scope, Object target) {
        Audience audience = Variant.audienceOf(key);
        return audience == null || audience.equals(audience(audience.traits(), scope, target));
    }

    private static Audience audience(List<Trait> traits, @Nullable Object scope, Object target) {
        List<@Nullable Object> values = new ArrayList<>(2 * traits.size());
        for (Trait trait : traits) {
            values.add(trait.name());
            values.add(trait instanceof UserTrait ofUser ? ofUser.keyOf(target) : scope);
        }
        return new Audience(traits, Keys.of(values));
    }

    /**
     * Returns whether a call's keys hold all the traits of its parts, so that others with those keys may have its
     * results. If they do not, the keys of later calls will.
     *
     * @param ofParts each trait, with the label of a method that has it
     */
    public boolean covers(List<@Nullable Object> keys, Map<Trait, String> ofParts) {
        boolean covered = true;
        for (Map.Entry<Trait, String> part : ofParts.entrySet()) {
            Trait trait = part.getKey();
            if (!inKey.contains(trait.name()) && !keys.stream().allMatch(key -> key == null || holds(key, trait))) {
                inherit(trait, part.getValue());
                covered = false;
            }
        }
        return covered;
    }

    private static boolean holds(Object key, Trait trait) {
        Audience audience = Variant.audienceOf(key);
        return audience != null && trait.isAmong(audience.traits());
    }

    private synchronized void inherit(Trait trait, String part) {
        if (trait.isAmong(inherited)) {
            return;
        }
        List<Trait> more = new ArrayList<>(inherited);
        more.add(trait);
        more.sort(Comparator.comparing(Trait::name));
        inherited = List.copyOf(more);
        boolean isScope = trait instanceof KeyScopeSource;
        region.warnings()
                .warn(
                        isScope ? Warnings.Kind.INHERITED_SCOPE : Warnings.Kind.INHERITED_USER,
                        "its entries are now kept apart by " + trait.name() + ", because it calls " + part
                                + ", whose results depend on that. To share them again, "
                                + "make that call outside it."
                                + (isScope ? " If neither reads a tenant's data, set scoped = false on both." : ""));
    }
}

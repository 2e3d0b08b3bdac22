package dev.stampede.spring.expression;

import dev.stampede.core.Trait;
import dev.stampede.value.key.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/**
 * One thing that an expression reads of the current user, such as {@code principal.tenantId}. Two users may have one
 * name, so results are kept apart by what their parts read. Where that cannot be told, it is the name and the principal.
 */
public final class UserTrait implements Trait {

    private static final Pattern USER = Pattern.compile("(?i)(?:get)?(authentication|principal)(?:\\(\\))?");

    /** The user whom the expression sees. */
    public final CurrentUser user;

    /** Whether the value stands in the expression's own as it is, so that a key made of that tells it apart. */
    public final boolean verbatim;

    private final String name;
    private final Expression path;

    private UserTrait(CurrentUser user, String path, boolean verbatim) {
        this.user = user;
        this.verbatim = verbatim;
        this.name = "authentication" + path;
        this.path = new SpelExpressionParser().parseExpression("#root" + path);
    }

    /** Returns the traits of an expression that mentions the user. */
    static List<UserTrait> in(@Nullable SpelNode expression, CurrentUser user) {
        List<UserTrait> found = new ArrayList<>();
        search(Objects.requireNonNull(expression), true, user, found);
        return found;
    }

    private static void search(SpelNode node, boolean verbatim, CurrentUser user, List<UserTrait> found) {
        List<SpelNode> steps =
                new ArrayList<>(node instanceof CompoundExpression ? Checker.children(node) : List.of(node));
        if (steps.size() > 1 && steps.get(0).toStringAST().equals("#root")) {
            steps.remove(0);
        }
        Matcher start = USER.matcher(steps.get(0).toStringAST());
        if (!start.matches()) {
            boolean passesOn = verbatim && (node instanceof InlineList || node instanceof OpPlus);
            Checker.children(node).forEach(child -> search(child, passesOn, user, found));
            return;
        }
        steps.remove(0);
        StringBuilder path =
                new StringBuilder(start.group(1).toLowerCase(Locale.ROOT).equals("principal") ? ".principal" : "");
        // The path ends at the first step that takes anything but constants, such as the method's arguments.
        while (!steps.isEmpty() && Checker.children(steps.get(0)).stream().allMatch(Literal.class::isInstance)) {
            SpelNode step = steps.remove(0);
            path.append(step instanceof Indexer ? "" : ".").append(step.toStringAST());
        }
        boolean whole = verbatim && steps.isEmpty();
        if (path.isEmpty()) {
            found.add(new UserTrait(user, ".name", whole));
            path.append(".principal");
        }
        found.add(new UserTrait(user, path.toString(), whole));
        steps.forEach(step -> search(step, false, user, found));
    }

    @Override
    public String name() {
        return name;
    }

    /** Returns the key of this trait of the user whom expressions see with a target. It throws if that gives none. */
    public Object keyOf(Object target) {
        Object authentication = user.authentication(target);
        if (authentication == null) {
            return Keys.of(null);
        }
        Object value;
        try {
            value = path.getValue(authentication);
        } catch (RuntimeException e) {
            // The anonymous principal is text, for instance, which lacks the properties of the others.
            return Keys.ofAll(false, CurrentUser.nameOf(authentication));
        }
        return Keys.ofAll(true, value);
    }
}

package dev.stampede.testing;

import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;

/** Lifts the build's ban on starting Redis while a class or a test with {@link UsesRedis} runs. */
final class RedisPermit implements BeforeAllCallback, AfterAllCallback, BeforeEachCallback, AfterEachCallback {

    private static final Namespace BANS = Namespace.create(RedisPermit.class);

    @Override
    public void beforeAll(ExtensionContext context) {
        lift(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        restore(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        lift(context);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        restore(context);
    }

    private static void lift(ExtensionContext context) {
        context.getStore(BANS).put(context.getUniqueId(), System.clearProperty(RedisServer.BAN));
    }

    private static void restore(ExtensionContext context) {
        String ban = context.getStore(BANS).remove(context.getUniqueId(), String.class);
        if (ban != null) {
            System.setProperty(RedisServer.BAN, ban);
        }
    }
}

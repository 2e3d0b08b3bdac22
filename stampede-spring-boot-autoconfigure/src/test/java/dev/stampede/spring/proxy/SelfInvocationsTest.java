package dev.stampede.spring.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SelfInvocationsTest {

    interface Defaults {
        String load(long id, Object hint);
    }

    abstract static class Base<T> {
        public String load(long id, Object hint) {
            return "";
        }

        public abstract String find(T id);

        String viaGeneric(T id) {
            return find(id);
        }
    }

    static class Guilty extends Base<String> implements Defaults {
        long[] counts = {0};
        long count;

        @Override
        public String load(long id, Object hint) {
            return "";
        }

        @Override
        public String find(String id) {
            return id;
        }

        String direct() {
            return load(1, "x");
        }

        String branching(int i, double d) {
            return "a"
                    + load(
                            i > 0 ? (long) (d * 2) << i : counts[i]++ + count++,
                            switch (i) {
                                case 1 -> new int[i][2];
                                case 2 -> List.of(2, this);
                                default -> new IllegalStateException("b" + d);
                            });
        }

        String inHandler(String text) {
            try {
                return text.trim();
            } catch (RuntimeException e) {
                return load(1, e);
            }
        }

        // The shapes of Kotlin's output: glue for default arguments, and the body of an open suspend function.
        static String find$default(Guilty self) {
            return self.find("x");
        }

        static String suspending$suspendImpl(Guilty self) {
            return self.find("x");
        }

        Supplier<String> lambda() {
            return () -> find("x");
        }

        Function<String, String> reference() {
            return this::find;
        }
    }

    static class Innocent extends Base<Long> {
        Innocent self;

        @Override
        public String load(long id, Object hint) {
            return super.load(id, hint) + self.load(id, this);
        }

        @Override
        public String find(Long id) {
            return load("an overload");
        }

        String load(String name) {
            return name;
        }

        String others(Innocent other, boolean flag) {
            return other.load(1, this)
                    + new Innocent().load(1, this)
                    + (flag ? other : self).load(1, this)
                    + proxy().load(1, this);
        }

        String viaCast(Supplier<Innocent> provider) {
            return provider.get().load(1, null);
        }

        String viaCall() {
            return proxy().load(1, null);
        }

        String viaArray(Innocent[] others) {
            return others[0].load(1, null);
        }

        String viaSupertype(Base<Long> delegate) {
            return delegate.load(1, null);
        }

        Innocent proxy() {
            return self;
        }

        List<Object> functions(Innocent other) {
            BiFunction<Long, Object, String> reference = self::load;
            Supplier<String> capturing = () -> other.load(1, null);
            return List.of(reference, capturing);
        }

        static String glue(Innocent receiver) {
            return receiver.load(1, null);
        }
    }

    static class PrivateBase {
        private String find(String id) {
            return id;
        }

        String own() {
            return find("x");
        }
    }

    static class SameName extends PrivateBase {
        public String find(String id) {
            return id;
        }
    }

    @Test
    void namesEveryMethodThatCallsThroughThis() throws Exception {
        List<Method> annotated = List.of(
                Guilty.class.getMethod("load", long.class, Object.class), Guilty.class.getMethod("find", String.class));
        assertThat(SelfInvocations.find(Guilty.class, annotated))
                .map(sentence -> sentence.substring(0, sentence.indexOf(" on this")))
                .containsExactlyInAnyOrder(
                        "Guilty.direct() calls Guilty.load()",
                        "Guilty.branching() calls Guilty.load()",
                        "Guilty.inHandler() calls Guilty.load()",
                        "A lambda in Guilty.lambda() calls Guilty.find()",
                        "Guilty.reference() calls Guilty.find()",
                        "Guilty.suspending() calls Guilty.find()");
    }

    @Test
    void looksIntoTheSuperclassThatDeclaresTheMethod() throws Exception {
        assertThat(SelfInvocations.find(Guilty.class, List.of(Base.class.getMethod("find", Object.class))))
                .singleElement()
                .asString()
                .startsWith("Base.viaGeneric() calls Base.find()");
    }

    @Test
    void ignoresSuperCallsOverloadsAndOtherReceivers() throws Exception {
        assertThat(SelfInvocations.find(
                        Innocent.class, List.of(Innocent.class.getMethod("load", long.class, Object.class))))
                .isEmpty();
    }

    @Test
    void ignoresASuperclassCallingItsPrivateMethodOfTheSameName() throws Exception {
        assertThat(SelfInvocations.find(SameName.class, List.of(SameName.class.getMethod("find", String.class))))
                .isEmpty();
    }

    @Test
    void aClassWithoutAFileGivesNoFindings() {
        Object proxy = Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Defaults.class}, (self, method, args) -> null);
        assertThat(SelfInvocations.find(proxy.getClass(), Arrays.asList(Defaults.class.getMethods())))
                .isEmpty();
    }
}

package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.stampede.value.codec.Codec;
import dev.stampede.value.codec.CodecException;
import dev.stampede.value.copy.Snapshot;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.tools.ToolProvider;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.boot.registry.BootstrapServiceRegistryBuilder;
import org.hibernate.bytecode.enhance.spi.DefaultEnhancementContext;
import org.hibernate.bytecode.internal.BytecodeProviderInitiator;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Classes that the test compiles: two versions of one class, one that is unloaded, one that Hibernate enhances. */
class ClassLoaderValuesTest {
    @TempDir
    Path directory;

    @Test
    void aValueOfAnEarlierVersionOfAClassIsRejected() throws Exception {
        Class<?> stored = load(compile("v1", "public class User { String name = \"a\"; }"));
        Class<?> same = load(compile("same", "public class User { String name; void added() {} }"));
        Class<?> changed = load(compile("v2", "public class User { String name; boolean blocked; }"));
        Class<?> renamed = load(compile("v3", "public class User { String email; }"));

        byte[] bytes =
                codec(stored).encode(Snapshot.take(stored.getConstructor().newInstance()));

        assertThat(codec(same).decode(bytes).get()).isInstanceOf(same).hasFieldOrPropertyWithValue("name", "a");
        for (Class<?> other : List.of(changed, renamed)) {
            assertThatThrownBy(() -> codec(other).decode(bytes))
                    .isInstanceOf(CodecException.class)
                    .hasMessageContaining("the fields of User have changed");
        }
    }

    @Test
    void aMutablePartThatALaterConstructorPutsIntoARecordIsCopied() throws Exception {
        String user = "import java.util.*; public record User(List<String> roles) { %s }";
        Class<?> keeps = load(compile("keeps", user.formatted("")));
        Class<?> copies = load(compile("copies", user.formatted("public User { roles = new ArrayList<>(roles); }")));
        byte[] bytes = codec(keeps)
                .encode(Snapshot.take(keeps.getConstructor(List.class).newInstance(List.of("admin"))));

        Snapshot snapshot = codec(copies).decode(bytes);
        ((List<?>) copies.getMethod("roles").invoke(snapshot.get())).clear();

        assertThat(snapshot.get()).hasToString("User[roles=[admin]]");
    }

    @Test
    void anAdapterThatIsListedButMissingIsNamed() throws Exception {
        Path classes = compile("broken", "public class User {}");
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(services.resolve("dev.stampede.ValueAdapter"), "com.shop.Missing");
        Object user = load(classes).getConstructor().newInstance();

        assertThatThrownBy(() -> Snapshot.take(user))
                .hasMessageContainingAll("META-INF/services/dev.stampede.ValueAdapter", "com.shop.Missing");
    }

    @Test
    void noCachePinsAClassLoader() throws Exception {
        WeakReference<ClassLoader> loader = useAndDrop(compile("v1", "public class User { Object self = this; }"));

        await().atMost(Duration.ofSeconds(60)).until(() -> {
            System.gc();
            return loader.get() == null;
        });
    }

    @Test
    void anEnhancedEntityIsSharedOnlyOnceItsLazyFieldsAreLoaded() throws Exception {
        Path classes = compile("enhanced", """
                import jakarta.persistence.*;
                @Entity(name = "Account") public class User {
                    @Id long id;
                    @Basic(fetch = FetchType.LAZY) String biography;
                    public User() {}
                    public User(long id, String biography) { this.id = id; this.biography = biography; }
                    public String toString() { return biography; }
                }""");
        Path file = classes.resolve("User.class");
        Files.write(
                file,
                BytecodeProviderInitiator.buildDefaultBytecodeProvider()
                        .getEnhancer(new DefaultEnhancementContext())
                        .enhance("User", Files.readAllBytes(file)));
        Class<?> type = load(classes);
        Object user = type.getConstructor(long.class, String.class).newInstance(1L, "long");

        try (SessionFactory sessions = new Configuration(new BootstrapServiceRegistryBuilder()
                        .applyClassLoader(type.getClassLoader())
                        .build())
                .addAnnotatedClass(type)
                .setProperty("hibernate.connection.url", "jdbc:h2:mem:enhanced")
                .setProperty("hibernate.hbm2ddl.auto", "create")
                .buildSessionFactory()) {
            sessions.inTransaction(session -> session.persist(user));
            Snapshot snapshot;
            try (Session session = sessions.openSession()) {
                Object found = session.find(type, 1L);
                assertThatThrownBy(() -> Snapshot.take(found)).hasMessageContaining("not fully loaded");
                assertThat(org.hibernate.Hibernate.isPropertyInitialized(found, "biography"))
                        .isFalse();
                assertThat(found).hasToString("long");
                snapshot = Snapshot.take(found);
            }
            assertThat(snapshot.get()).hasToString("long");
            assertThat(codec(type)
                            .decode(codec(type).encode(Snapshot.take(snapshot.get())))
                            .get())
                    .hasToString("long");
        }
    }

    private static WeakReference<ClassLoader> useAndDrop(Path classes) throws Exception {
        Class<?> type = load(classes);
        Object copy = Snapshot.take(type.getConstructor().newInstance()).get();
        assertThat(codec(type)
                                .decode(codec(type).encode(Snapshot.take(copy)))
                                .get()
                                .getClass()
                        == type)
                .isTrue();
        return new WeakReference<>(type.getClassLoader());
    }

    private static Codec codec(Class<?> type) {
        return new Codec(type, type.getClassLoader(), List.of(), 1000);
    }

    private Path compile(String version, String source) throws Exception {
        Path classes = Files.createDirectory(directory.resolve(version));
        Path file = Files.writeString(classes.resolve("User.java"), source);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", file.toString()))
                .isZero();
        return classes;
    }

    private static Class<?> load(Path classes) throws Exception {
        URL[] path = {classes.toUri().toURL()};
        return new URLClassLoader(path, ClassLoaderValuesTest.class.getClassLoader()).loadClass("User");
    }
}

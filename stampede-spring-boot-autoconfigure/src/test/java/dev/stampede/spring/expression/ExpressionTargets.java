package dev.stampede.spring.expression;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.time.DayOfWeek;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ResolvableType;

/** The methods and types that the expression tests refer to. */
public class ExpressionTargets {

    public record Address(String city) {}

    @SuppressWarnings("DoNotCallSuggester")
    public record Query(
            String text, int page, Address address, DayOfWeek day, List<String> tags, Optional<Address> billing) {
        public String broken() {
            throw new IllegalStateException("from the getter");
        }

        public String checked() throws IOException {
            throw new IOException(text);
        }
    }

    public record Offer(long id, Address address, ZonedDateTime expiresAt, Date until, Object any) {}

    public static class User {
        public final String login = "ann";

        public String getName() {
            return "Ann";
        }

        public boolean isActive() {
            return true;
        }

        public String getURL() {
            return "u";
        }
    }

    public static class Admin extends User {
        @Override
        public String getName() {
            return "Root";
        }

        public int getLevel() {
            return 9;
        }
    }

    public String getTenant() {
        return "t1";
    }

    public Offer search(long id, String from, Query query, User user, Map<String, Long> options, Object any) {
        return null;
    }

    public Offer one(Long id) {
        return null;
    }

    public Offer none() {
        return null;
    }

    public void upload(String name, InputStream content) {}

    public void batch(String lang, List<Long> ids) {}

    static Expressions expressions(String name) {
        return expressions(ExpressionTargets.class, name, -1);
    }

    static Expressions expressions(Class<?> type, String name, int each) {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerBeanDefinition("users", new RootBeanDefinition(User.class));
        Method method = method(type, name);
        return new Expressions(method, type, each, ResolvableType.forMethodReturnType(method, type), beans);
    }

    static Method method(Class<?> type, String name) {
        return Arrays.stream(type.getMethods())
                .filter(method -> method.getName().equals(name) && !method.isBridge())
                .findFirst()
                .orElseThrow();
    }
}

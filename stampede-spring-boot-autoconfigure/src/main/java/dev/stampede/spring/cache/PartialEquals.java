package dev.stampede.spring.cache;

import dev.stampede.spring.operation.Annotated;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * Finds the classes whose {@code equals} leaves a field out, as an entity's does that compares only its id. To Spring
 * two such objects may be one key although their content differs, so evicting by content would miss entries.
 */
final class PartialEquals {

    private static final Map<Class<?>, Boolean> BY_CLASS = new ConcurrentReferenceHashMap<>();

    private PartialEquals() {}

    /** Returns whether a key that has no cycle is such an object, or holds one. */
    static boolean isIn(@Nullable Object key) {
        if (key instanceof Object[] parts) {
            return isIn(Arrays.asList(parts));
        } else if (key instanceof Collection<?> parts) {
            return parts.stream().anyMatch(PartialEquals::isIn);
        }
        return key != null && BY_CLASS.computeIfAbsent(key.getClass(), type -> isIn(type, new HashSet<>()));
    }

    private static boolean isIn(Class<?> type, Set<Class<?>> seen) {
        if (Annotated.isFramework(type) || type.isPrimitive() || type.isEnum() || !seen.add(type)) {
            return false;
        }
        List<Field> fields = new ArrayList<>();
        ReflectionUtils.doWithFields(
                type,
                fields::add,
                field -> !field.isSynthetic() && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0);
        Method equals = ReflectionUtils.findMethod(type, "equals", Object.class);
        if (equals == null || equals.getDeclaringClass() == Object.class) {
            return false;
        }
        Set<String> read = namesInEquals(type);
        return fields.stream()
                .anyMatch(field -> !(type.isRecord() || isRead(field, read)) || isIn(field.getType(), seen));
    }

    private static boolean isRead(Field field, Set<String> read) {
        String property = StringUtils.capitalize(field.getName());
        return read.contains(field.getName()) || read.contains("get" + property) || read.contains("is" + property);
    }

    /** Returns the fields and methods that {@code equals} mentions, in the class and in its superclasses. */
    private static Set<String> namesInEquals(Class<?> type) {
        Set<String> names = new HashSet<>();
        MethodVisitor collector = new MethodVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
                names.add(name);
            }

            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
                names.add(name);
            }
        };
        ClassVisitor finder = new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public @Nullable MethodVisitor visitMethod(
                    int access, String name, String descriptor, @Nullable String generics, String @Nullable [] thrown) {
                return name.equals("equals") ? collector : null;
            }
        };
        for (Class<?> each = type; each != null && each.getClassLoader() != null; each = each.getSuperclass()) {
            try (InputStream bytes = each.getResourceAsStream(ClassUtils.getClassFileName(each))) {
                if (bytes != null) {
                    new ClassReader(bytes).accept(finder, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
                }
            } catch (IOException | RuntimeException e) {
                // The fields of a class that cannot be read count as left out, which only evicts more.
            }
        }
        return names;
    }
}

package dev.stampede.spring.proxy;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/** Finds the calls that a class makes to its own annotated methods. They skip the proxy, and so the annotation. */
final class SelfInvocations {

    private SelfInvocations() {}

    /** Returns a sentence for each method that calls one of {@code annotated} on {@code this}. */
    static List<String> find(Class<?> targetClass, Collection<Method> annotated) {
        Set<String> findings = new LinkedHashSet<>();
        for (Class<?> type = targetClass; type != null; type = type.getSuperclass()) {
            Map<String, Method> callees = new HashMap<>();
            for (Method method : annotated) {
                if (method.getDeclaringClass().isAssignableFrom(type)) {
                    callees.put(method.getName() + Type.getMethodDescriptor(method), method);
                }
            }
            if (!callees.isEmpty()) {
                findings.addAll(scan(type, callees));
            }
        }
        return List.copyOf(findings);
    }

    private static List<String> scan(Class<?> type, Map<String, Method> callees) {
        Scanner scanner = new Scanner(type, callees);
        try (InputStream bytes = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
            if (bytes != null) {
                new ClassReader(bytes).accept(scanner, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            }
            return scanner.findings;
        } catch (IOException | RuntimeException e) {
            return List.of(); // The findings are only advice, and ASM refuses class files newer than itself.
        }
    }

    private static final class Scanner extends ClassVisitor {

        final List<String> findings = new ArrayList<>();
        private final Class<?> type;
        private final Map<String, Method> callees;

        Scanner(Class<?> type, Map<String, Method> callees) {
            super(SpringAsmInfo.ASM_VERSION);
            this.type = type;
            this.callees = callees;
        }

        @Override
        public @Nullable MethodVisitor visitMethod(
                int access, String name, String descriptor, @Nullable String generics, String @Nullable [] thrown) {
            boolean lambda = name.startsWith("lambda$");
            // Kotlin moves an open suspend function's body into a static method whose first argument is "this".
            boolean suspendBody = name.endsWith("$suspendImpl");
            int generated = Opcodes.ACC_STATIC | (lambda ? 0 : Opcodes.ACC_BRIDGE | Opcodes.ACC_SYNTHETIC);
            if ((access & generated) != 0 && !suspendBody) {
                return null;
            }
            List<Type> parameters = suspendBody ? List.of() : List.of(Type.getArgumentTypes(descriptor));
            return new ThisCalls(Type.getType(type), parameters, signature -> {
                Method callee = callees.get(signature);
                if (callee != null) {
                    findings.add(describe(name, lambda) + " calls "
                            + callee.getDeclaringClass().getSimpleName() + "." + callee.getName()
                            + "() on this, which skips the proxy and so the annotation.");
                }
            });
        }

        private String describe(String method, boolean lambda) {
            String source = method.replaceAll("^lambda\\$|\\$.*", "");
            return (lambda ? "A lambda in " : "")
                    + (source.equals("<init>") || source.equals("new")
                            ? "new " + type.getSimpleName() + "()"
                            : type.getSimpleName() + "." + source + "()");
        }
    }
}

package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.asm.ClassReader;
import org.springframework.asm.Type;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.ClassUtils;

/** Every class, field and method that the jar mentions exists in this Boot's libraries, also on paths that no check takes. */
class LinkageTest {

    // Tags in a class file's constant pool
    private static final int CLASS = 7;
    private static final Set<Integer> MEMBERS = Set.of(9, 10, 11);

    private record Reference(String owner, String name, String descriptor) {}

    @Test
    void everyReferenceResolves() throws IOException {
        List<Reference> references = new ArrayList<>();
        for (Resource file :
                new PathMatchingResourcePatternResolver().getResources("classpath*:dev/stampede/**/*.class")) {
            references.addAll(references(new ClassReader(file.getContentAsByteArray())));
        }
        // The compiler has checked those to the JDK, some of whose descriptors are the caller's to choose.
        references.removeIf(each -> each.owner.matches("(java/|dev/stampede/|\\[).*"));

        assertThat(references).anyMatch(each -> each.owner.startsWith("io/lettuce/"));
        assertThat(references.stream().distinct().filter(each -> !resolves(each)))
                .isEmpty();
    }

    private static List<Reference> references(ClassReader file) {
        List<Reference> found = new ArrayList<>();
        char[] buffer = new char[file.getMaxStringLength()];
        for (int item = 1; item < file.getItemCount(); item++) {
            int offset = file.getItem(item);
            int tag = offset == 0 ? 0 : file.readByte(offset - 1);
            if (tag == CLASS) {
                found.add(new Reference(file.readUTF8(offset, buffer), "", ""));
            } else if (MEMBERS.contains(tag)) {
                int member = file.getItem(file.readUnsignedShort(offset + 2));
                found.add(new Reference(
                        file.readClass(offset, buffer),
                        file.readUTF8(member, buffer),
                        file.readUTF8(member + 2, buffer)));
            }
        }
        return found;
    }

    private static boolean resolves(Reference reference) {
        String name = reference.owner.replace('/', '.');
        return ClassUtils.isPresent(name, null)
                && (reference.name.isEmpty()
                        || members(ClassUtils.resolveClassName(name, null))
                                .anyMatch((reference.name + reference.descriptor)::equals));
    }

    private static Stream<String> members(Class<?> type) {
        return Stream.of(
                        Stream.of(type.getDeclaredFields())
                                .map(each -> each.getName() + Type.getDescriptor(each.getType())),
                        Stream.of(type.getDeclaredMethods())
                                .map(each -> each.getName() + Type.getMethodDescriptor(each)),
                        Stream.of(type.getDeclaredConstructors())
                                .map(each -> "<init>" + Type.getConstructorDescriptor(each)),
                        Stream.of(type.getInterfaces()).flatMap(LinkageTest::members),
                        Stream.ofNullable(type.getSuperclass()).flatMap(LinkageTest::members))
                .flatMap(names -> names);
    }
}

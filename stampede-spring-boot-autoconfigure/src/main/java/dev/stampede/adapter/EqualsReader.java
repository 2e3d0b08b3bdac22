package dev.stampede.adapter;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;

/**
 * Recognises an {@code equals} of the form that compilers, Lombok and IDEs generate. It compares each field in turn,
 * computes nothing, and leaves a field out only to return false. Any other form is refused, which only evicts more.
 */
final class EqualsReader extends MethodVisitor {

    private static final Pattern COMPARISON = Pattern.compile(".*\\.(equals|equals-impl0|canEqual|getClass)"
            + "|java/lang/\\w+\\.(compare|\\w+To\\w+Bits)|java/util/\\w+\\.deepEquals|kotlin/.*\\.areEqual");

    /** These classes go by all their fields, in forms that are not recognised. */
    private static final Pattern KNOWN_EXACT = Pattern.compile("org\\.joda\\.time\\..*|org\\.springframework\\."
            + "(cache\\.interceptor\\.SimpleKey|data\\.domain\\..*|security\\.acls\\.domain\\.ObjectIdentityImpl)");

    /** The instructions without an operand that compute nothing, apart from those that return a value. */
    private static final Set<Integer> PLAIN =
            Set.of(Opcodes.ICONST_0, Opcodes.ICONST_1, Opcodes.LCMP, Opcodes.DUP, Opcodes.POP);

    private final ClassReader code;
    private final List<String> fields;

    /** The fields that have been read so far, and how many those were at the first jump to each label. */
    private final List<String> read = new ArrayList<>();

    private final Map<Label, Integer> readAtJump = new HashMap<>();

    private int previous;
    private boolean inGetter;
    private boolean hasSkippedAField;
    private boolean mayHaveReturnedTrue;

    private EqualsReader(ClassReader code, List<String> fields) {
        super(SpringAsmInfo.ASM_VERSION);
        this.code = code;
        this.fields = fields;
    }

    /** Returns whether objects of a class are equal only if these fields are. A subclass may equal its parent. */
    static boolean comparesExactly(Class<?> type, List<Field> fields) {
        if (KNOWN_EXACT.matcher(type.getName()).matches()
                || (KotlinDetector.isKotlinType(type) && KotlinDetector.isInlineClass(type))) {
            return true;
        } else if (type.getSuperclass() != Object.class && !type.isRecord()) {
            return false;
        }
        try (InputStream bytes = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
            List<String> names = fields.stream().map(Field::getName).toList();
            EqualsReader reader = new EqualsReader(new ClassReader(bytes), names);
            reader.follow("equals(Ljava/lang/Object;)Z");
            return reader.read.containsAll(names);
        } catch (IOException | RuntimeException otherFormOrUnreadable) {
            return false;
        }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        require(opcode == Opcodes.GETFIELD && owner.equals(code.getClassName()) && !hasSkippedAField);
        if (read.isEmpty() || !read.get(read.size() - 1).equals(name)) {
            require(!read.contains(name) && !mayHaveReturnedTrue);
            read.add(name);
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
        require(!inGetter);
        if (!COMPARISON.matcher(owner + "." + name).matches()) {
            require(owner.equals(code.getClassName()) && Type.getArgumentTypes(descriptor).length == 0);
            inGetter = true;
            follow(name + descriptor);
            inGetter = false;
        }
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        require(bootstrap.getOwner().equals("java/lang/runtime/ObjectMethods")); // It is a record's own equals.
        read.addAll(fields);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        require(!inGetter);
        if (!read.isEmpty()) {
            readAtJump.putIfAbsent(target, read.size());
        }
    }

    @Override
    public void visitLabel(Label label) {
        hasSkippedAField |= readAtJump.getOrDefault(label, read.size()) < read.size();
    }

    @Override
    public void visitInsn(int opcode) {
        boolean returns = opcode >= Opcodes.IRETURN && opcode <= Opcodes.ARETURN;
        require((returns || PLAIN.contains(opcode)) && (!hasSkippedAField || opcode == Opcodes.ICONST_0));
        hasSkippedAField = false;
        mayHaveReturnedTrue |=
                opcode == Opcodes.IRETURN && previous != Opcodes.ICONST_0 && !inGetter && !read.isEmpty();
        previous = opcode;
    }

    private void follow(String method) {
        ClassVisitor finder = new ClassVisitor(api) {
            @Override
            public @Nullable MethodVisitor visitMethod(
                    int access, String name, String descriptor, @Nullable String generics, String @Nullable [] thrown) {
                return method.equals(name + descriptor) ? EqualsReader.this : null;
            }
        };
        code.accept(finder, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    }

    private static void require(boolean isGeneratedForm) {
        if (!isGeneratedForm) {
            throw new IllegalArgumentException();
        }
    }
}

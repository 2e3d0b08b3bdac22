package dev.stampede.spring.proxy;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Reports the name and descriptor of each call that a method makes on {@code this}, and of each such method reference.
 * A call on the method's own class must be one, unless the method gets hold of another object of that class: from a
 * parameter, a field, a call or a cast. That object may be the bean's proxy, so such a method reports nothing.
 */
final class ThisCalls extends MethodVisitor {

    private final Type ownClass;
    private final Consumer<String> report;
    private final List<String> calls = new ArrayList<>();
    private boolean hasAnotherInstance;

    /** Kotlin keeps {@code this} in a field of the continuation while a function is suspended, and casts it back. */
    private boolean restoresVariable;

    ThisCalls(Type ownClass, List<Type> parameters, Consumer<String> report) {
        super(SpringAsmInfo.ASM_VERSION);
        this.ownClass = ownClass;
        this.report = report;
        parameters.forEach(this::obtains);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        restoresVariable = opcode == Opcodes.GETFIELD && name.startsWith("L$");
        if (opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC) {
            obtains(Type.getType(descriptor));
        }
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        if (opcode == Opcodes.NEW || (opcode == Opcodes.CHECKCAST && !restoresVariable)) {
            obtains(Type.getObjectType(type));
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
        restoresVariable = false;
        obtains(Type.getReturnType(descriptor));
        boolean virtual = opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
        if (virtual && owner.equals(ownClass.getInternalName())) {
            calls.add(name + descriptor);
        }
    }

    /** A reference such as {@code this::find} captures its receiver, and nothing else. */
    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        if (List.of(Type.getArgumentTypes(descriptor)).equals(List.of(ownClass))
                && bootstrap.getOwner().equals("java/lang/invoke/LambdaMetafactory")
                && arguments[1] instanceof Handle method) {
            calls.add(method.getName() + method.getDesc());
        }
    }

    @Override
    public void visitEnd() {
        if (!hasAnotherInstance) {
            calls.forEach(report);
        }
    }

    private void obtains(Type type) {
        hasAnotherInstance |= ownClass.equals(type.getSort() == Type.ARRAY ? type.getElementType() : type);
    }
}

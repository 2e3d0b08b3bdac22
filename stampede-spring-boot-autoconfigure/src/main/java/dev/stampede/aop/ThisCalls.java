package dev.stampede.aop;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Reports the name and descriptor of each virtual call or method reference whose receiver is certainly {@code this}.
 * It follows the operand stack through one pass over an instance method, knowing of each slot only that much.
 */
final class ThisCalls extends MethodVisitor {

    /** By opcode, the slots that an instruction pops and pushes (JVMS 6.5). A cast leaves its slot as it is. */
    private static final String POPS =
            "0000000000000000000000000000000000000000000000222222221212100000000000000000000343433331212323422424"
                    + "2424242424242424121223232324242401112221112221114224411111122222222000001212100000000000111101110011";

    private static final String PUSHES =
            "0111111112211122110001212100000000000000000000121211110000000000000000000000000000000000023445621212"
                    + "1212121212121212121212121212121202121121221211111111100000000000000010000000000000000001111001000000";

    private record Stack(int height, BitSet holdsThis) {}

    private final Consumer<String> calls;
    private final Map<Label, Stack> jumps = new HashMap<>();
    private BitSet holdsThis = new BitSet();
    private int height;
    private boolean reachable = true;

    ThisCalls(Consumer<String> calls) {
        super(SpringAsmInfo.ASM_VERSION);
        this.calls = calls;
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode == Opcodes.DUP) {
            boolean top = height > 0 && holdsThis.get(height - 1);
            holdsThis.set(height++, top);
        } else {
            move(POPS.charAt(opcode) - '0', PUSHES.charAt(opcode) - '0');
        }
        if (opcode == Opcodes.ATHROW || (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN)) {
            reachable = false;
        }
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        visitInsn(opcode);
        if (opcode == Opcodes.ALOAD && variable == 0) {
            holdsThis.set(height - 1);
        }
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        visitInsn(opcode);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        visitInsn(opcode);
    }

    @Override
    public void visitLdcInsn(Object value) {
        move(0, value instanceof Long || value instanceof Double ? 2 : 1);
    }

    @Override
    public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
        move(dimensions, 1);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        int size = Type.getType(descriptor).getSize();
        int receiver = opcode == Opcodes.GETFIELD || opcode == Opcodes.PUTFIELD ? 1 : 0;
        boolean reads = opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC;
        move(reads ? receiver : receiver + size, reads ? size : 0);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
        boolean virtual = opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
        if (invoke(descriptor, opcode != Opcodes.INVOKESTATIC) && virtual) {
            calls.accept(name + descriptor);
        }
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        if (invoke(descriptor, false)
                && bootstrap.getOwner().equals("java/lang/invoke/LambdaMetafactory")
                && arguments[1] instanceof Handle method
                && (method.getTag() == Opcodes.H_INVOKEVIRTUAL || method.getTag() == Opcodes.H_INVOKEINTERFACE)) {
            calls.accept(method.getName() + method.getDesc());
        }
    }

    @Override
    public void visitJumpInsn(int opcode, Label label) {
        visitInsn(opcode);
        jumpTo(label);
        reachable = opcode != Opcodes.GOTO;
    }

    @Override
    public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
        visitLookupSwitchInsn(otherwise, new int[0], labels);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
        move(1, 0);
        jumpTo(otherwise);
        for (Label label : labels) {
            jumpTo(label);
        }
        reachable = false;
    }

    @Override
    public void visitLabel(Label label) {
        if (reachable) {
            jumpTo(label);
        }
        // No earlier jump leads to an exception handler. Too few slots are harmless: calls look only at the top ones.
        Stack stack = jumps.getOrDefault(label, new Stack(0, new BitSet()));
        height = stack.height;
        holdsThis = (BitSet) stack.holdsThis.clone();
        reachable = true;
    }

    private void jumpTo(Label label) {
        jumps.computeIfAbsent(label, first -> new Stack(height, (BitSet) holdsThis.clone()))
                .holdsThis
                .and(holdsThis);
    }

    /** Applies a call to the stack, and tells whether its first operand was {@code this}. */
    private boolean invoke(String descriptor, boolean hasReceiver) {
        int sizes = Type.getArgumentsAndReturnSizes(descriptor);
        int operands = (sizes >> 2) - (hasReceiver ? 0 : 1);
        boolean onThis = operands > 0 && operands <= height && holdsThis.get(height - operands);
        move(operands, sizes & 3);
        return onThis;
    }

    private void move(int pops, int pushes) {
        int bottom = Math.max(0, height - pops);
        holdsThis.clear(bottom, height);
        height = bottom + pushes;
    }
}

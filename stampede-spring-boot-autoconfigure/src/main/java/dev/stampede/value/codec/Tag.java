package dev.stampede.value.codec;

import dev.stampede.value.copy.Shape;
import org.jspecify.annotations.Nullable;

/** What the first element of a JSON array says that the rest is. */
sealed interface Tag {
    /** A {@code Class}, by name. */
    enum Literal implements Tag {
        CLASS;

        static final String NAME = "Class";
    }

    /** A value without parts. */
    record Leaf(Form form) implements Tag {}

    /** An object's parts. Where a part's declared type settles its form, the part has no tag. */
    final class Composite implements Tag {
        final Shape shape;
        private final @Nullable Form[] forms;

        Composite(Shape shape) {
            this.shape = shape;
            Form packed = Packed.form(shape.type());
            this.forms = packed != null
                    ? new Form[] {packed}
                    : shape.slots().stream().map(Form::ofSlot).toArray(Form[]::new);
        }

        @Nullable
        Form form(int index) {
            return forms[shape.slot(index)];
        }
    }
}

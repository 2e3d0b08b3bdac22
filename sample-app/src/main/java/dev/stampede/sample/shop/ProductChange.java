package dev.stampede.sample.shop;

import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.PositiveOrZero;
import jakarta.validation.constraints.Size;
import jakarta.validation.groups.Default;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** A product's new name and price, within what its columns can hold. A null leaves that column as it is. */
@SuppressWarnings("MultipleNullnessAnnotations") // NotNull applies to one group only.
public record ProductChange(
        @NotNull(groups = Complete.class)
        @Size(max = 100, message = "must have 100 characters at most")
        @Pattern(regexp = "(?s).*\\S.*", message = "must not be blank")
        @Pattern(regexp = "\\P{Cntrl}*", message = "must not contain control characters")
        @Nullable
        String name,

        @NotNull(groups = Complete.class) @PositiveOrZero @Digits(integer = 8, fraction = 2) @Nullable
        BigDecimal price) {

    /** The checks of a change that has to give both. */
    interface Complete extends Default {}
}

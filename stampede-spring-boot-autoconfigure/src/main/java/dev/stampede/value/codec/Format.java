package dev.stampede.value.codec;

import java.util.List;

/**
 * The grammar of a stored value. All numbers take seven bits to a byte.
 *
 * <pre>
 * document = VERSION value checksum
 * value    = NULL | STRING text | REFERENCE number | [REPEATED] object
 * object   = (NEW_PLAN text | FIRST_COMMON + number | FIRST_PLAN + number) (the bytes of a scalar | [count] part...)
 * part     = value | the bytes of a primitive, where the slot has that type
 * </pre>
 *
 * A plan is named on first use, without its class if that is the declared one, and after that goes by its number.
 * {@code REPEATED} marks an object that recurs, and gives it the next number for a {@code REFERENCE}. Only a collection
 * or an array has a count.
 */
final class Format {

    /** Goes up whenever an earlier release could misread what this one writes. */
    static final int VERSION = 3;

    static final int NULL = 0;
    static final int STRING = 1;
    static final int REFERENCE = 2;
    static final int REPEATED = 3;
    static final int NEW_PLAN = 4;

    /** These plans have their numbers from the start. */
    static final List<String> COMMON =
            List.of("Long", "Integer", "BigDecimal", "UUID", "Instant", "LocalDate", "ArrayList", "List.of");

    static final int FIRST_COMMON = 5;
    static final int FIRST_PLAN = FIRST_COMMON + COMMON.size();

    /** Starts the name of a {@code Class} object, which is stored as a constant. */
    static final String CLASS = "class ";

    private Format() {}
}

package dev.stampede.value.codec;

/**
 * The grammar of a stored value. All numbers take seven bits to a byte.
 *
 * <pre>
 * document = VERSION value checksum
 * value    = NULL | STRING text | CLASS text | REFERENCE number | [REPEATED] object
 * object   = (NEW_PLAN text | FIRST_PLAN + number) (the bytes of a scalar | [count] part...)
 * part     = value | the bytes of a primitive, where the slot has that type
 * </pre>
 *
 * A plan is named on first use, and after that goes by its number. {@code REPEATED} marks an object that recurs, and
 * gives it the next number for a {@code REFERENCE}. Only a collection or an array has a count.
 */
final class Format {

    /** Goes up whenever an earlier release could misread what this one writes. */
    static final int VERSION = 2;

    static final int NULL = 0;
    static final int STRING = 1;
    static final int CLASS = 2;
    static final int REFERENCE = 3;
    static final int REPEATED = 4;
    static final int NEW_PLAN = 5;
    static final int FIRST_PLAN = 6;

    private Format() {}
}

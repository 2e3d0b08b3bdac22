package dev.stampede.aop.expression;

/** A mistake in an expression, found at start-up. */
public final class InvalidExpressionException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String fix;

    InvalidExpressionException(String problem, String fix) {
        super(problem + " " + fix);
        this.problem = problem;
        this.fix = fix;
    }

    /** A sentence that names the attribute, its value and what is wrong, but not the method. */
    public String problem() {
        return problem;
    }

    /** A sentence that says what to write instead. */
    public String fix() {
        return fix;
    }
}

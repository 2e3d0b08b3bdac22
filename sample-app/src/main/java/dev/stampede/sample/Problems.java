package dev.stampede.sample;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import tools.jackson.databind.DatabindException;

/** Says in a 400 response which input is wrong and why, which Spring's own problem details leave out. */
@RestControllerAdvice
@Order(Ordered.HIGHEST_PRECEDENCE)
class Problems {

    @ExceptionHandler
    ProblemDetail invalidBody(MethodArgumentNotValidException e) {
        return badRequest(e.getFieldErrors().stream().map(error -> error.getField() + " " + error.getDefaultMessage()));
    }

    @ExceptionHandler
    ProblemDetail invalidParameter(HandlerMethodValidationException e) {
        return badRequest(e.getParameterValidationResults().stream()
                .flatMap(result -> result.getResolvableErrors().stream()
                        .map(error ->
                                result.getMethodParameter().getParameterName() + " " + error.getDefaultMessage())));
    }

    @ExceptionHandler
    ProblemDetail unreadableBody(HttpMessageNotReadableException e) {
        if (e.getCause() instanceof DatabindException mismatch
                && !mismatch.getPath().isEmpty()) {
            return badRequest(
                    Stream.of(mismatch.getPath().get(0).getPropertyName() + " has a value of the wrong type"));
        }
        return badRequest(Stream.of("The body must be a JSON object"));
    }

    private static ProblemDetail badRequest(Stream<String> faults) {
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.BAD_REQUEST, faults.distinct().sorted().collect(joining("; ")));
    }
}

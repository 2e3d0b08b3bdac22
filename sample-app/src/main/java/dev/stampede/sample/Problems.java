package dev.stampede.sample;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.annotation.HandlerMethodValidationException;

/** Names the broken constraints in a 400 response, which Spring's own problem details leave out. */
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

    private static ProblemDetail badRequest(Stream<String> faults) {
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.BAD_REQUEST, faults.distinct().sorted().collect(joining("; ")));
    }
}

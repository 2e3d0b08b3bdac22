package dev.stampede.metrics;

import java.util.List;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameter;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;

/**
 * Answers 400 to a {@code DELETE} of Stampede's endpoint with an unknown or repeated parameter. Actuator would ignore
 * it, so that a mistyped {@code key} would evict the whole name.
 */
public final class KnownParameters implements OperationInvokerAdvisor {

    @Override
    public OperationInvoker apply(
            EndpointId endpoint, OperationType type, OperationParameters parameters, OperationInvoker invoker) {
        if (type != OperationType.DELETE || !endpoint.equals(EndpointId.of(StampedeEndpoint.ID))) {
            return invoker;
        }
        List<String> known = parameters.stream()
                .filter(parameter -> parameter.getType() == String.class)
                .map(OperationParameter::getName)
                .toList();
        String message = "The parameters are " + known + ", each once at most.";
        return context -> context.getArguments().entrySet().stream().allMatch(argument -> isKnown(argument, known))
                ? invoker.invoke(context)
                : StampedeEndpoint.badRequest(message);
    }

    /** The path arrives as an array, and a repeated parameter as a list. */
    private static boolean isKnown(Map.Entry<String, Object> argument, List<String> known) {
        return argument.getValue() instanceof String[]
                || (argument.getValue() instanceof String && known.contains(argument.getKey()));
    }
}

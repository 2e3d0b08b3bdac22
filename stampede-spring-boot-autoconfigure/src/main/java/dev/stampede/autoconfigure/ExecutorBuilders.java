package dev.stampede.autoconfigure;

import dev.stampede.core.LoadContext;
import java.util.List;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Makes Boot's executors carry the running load to their tasks, so that the coalesced calls there are its parts. A
 * {@code TaskDecorator} bean would not do, because Boot 3.5 uses none at all once there are two.
 *
 * <p>A builder has no getter for the decorator that Boot has chosen, but it shows it to any executor that it configures.
 */
final class ExecutorBuilders implements BeanPostProcessor {

    @Override
    @SuppressWarnings("serial") // The executors are never used.
    public Object postProcessAfterInitialization(Object bean, String name) {
        TaskDecorator[] chosen = {task -> task};
        TaskDecorator both = task -> LoadContext.carry(chosen[0].decorate(task));
        if (bean instanceof ThreadPoolTaskExecutorBuilder builder) {
            builder.customizers(List.of()).configure(new ThreadPoolTaskExecutor() {
                @Override
                public void setTaskDecorator(TaskDecorator decorator) {
                    chosen[0] = decorator;
                }
            });
            return builder.taskDecorator(both);
        } else if (bean instanceof SimpleAsyncTaskExecutorBuilder builder) {
            builder.customizers(List.of()).configure(new SimpleAsyncTaskExecutor() {
                @Override
                public void setTaskDecorator(TaskDecorator decorator) {
                    chosen[0] = decorator;
                }
            });
            return builder.taskDecorator(both);
        }
        return bean;
    }
}

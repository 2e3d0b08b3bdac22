package dev.stampede.sample.herd;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.stereotype.Component;

/** Tells a herd's {@link Caller} how long it waited for a connection, and whether it got one. */
final class TimedDataSource extends DelegatingDataSource {

    private TimedDataSource(DataSource pool) {
        super(pool);
    }

    @Override
    public Connection getConnection() throws SQLException {
        if (!(Thread.currentThread() instanceof Caller caller)) {
            return super.getConnection();
        }
        long asked = System.nanoTime();
        try {
            Connection connection = super.getConnection();
            caller.connected();
            return connection;
        } finally {
            caller.waited(System.nanoTime() - asked);
        }
    }

    /** Wraps the application's pool. */
    @Component
    static final class Installer implements BeanPostProcessor {

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return bean instanceof DataSource pool ? new TimedDataSource(pool) : bean;
        }
    }
}

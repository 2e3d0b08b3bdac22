package dev.stampede.spring.transaction;

import dev.stampede.core.invalidation.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.jdbc.datasource.SimpleConnectionHandle;

/** A JDBC connection that is bound to the thread. */
record JdbcResource(Connection connection) implements BoundResource {

    /** Any other kind of handle belongs to a persistence context, which would take a connection if it were asked. */
    static @Nullable BoundResource of(Object bound) {
        return bound instanceof ConnectionHolder holder
                        && holder.getConnectionHandle() instanceof SimpleConnectionHandle handle
                ? new JdbcResource(handle.getConnection())
                : null;
    }

    /** A connection from {@code LazyConnectionDataSourceProxy} shows only in its text that it has yet to take one. */
    @Override
    public boolean holdsConnection() {
        return !(connection instanceof ConnectionProxy && connection.toString().startsWith("Lazy Connection proxy"));
    }

    @Override
    public boolean isInTransaction() {
        try {
            return holdsConnection() && !connection.getAutoCommit();
        } catch (SQLException e) {
            return true;
        }
    }

    @Override
    public @Nullable Transaction reads() {
        return null;
    }
}

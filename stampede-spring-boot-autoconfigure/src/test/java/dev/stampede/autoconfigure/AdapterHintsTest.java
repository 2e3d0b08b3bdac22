package dev.stampede.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.stampede.ValueAdapter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.beans.factory.aot.AotServices;

public class AdapterHintsTest {

    static final class Ticket {}

    record Stub(int seat) {}

    /** The test resources list this as a service. */
    public static final class TicketAdapter implements ValueAdapter<Ticket, List<Stub>> {
        @Override
        public Class<?> type() {
            return Ticket.class;
        }

        @Override
        public List<Stub> toSurrogate(Ticket ticket) {
            return List.of();
        }

        @Override
        public Ticket fromSurrogate(List<Stub> stubs) {
            return new Ticket();
        }
    }

    @Test
    void theSurrogatesOfOurAdaptersAndOfTheApplicationsAreRegistered() {
        RuntimeHints hints = new RuntimeHints();
        AotServices.factories().load(RuntimeHintsRegistrar.class).stream()
                .filter(registrar -> registrar.getClass().getName().startsWith("dev.stampede."))
                .forEach(registrar -> registrar.registerHints(hints, getClass().getClassLoader()));

        assertThat(reflection().onType(Stub.class)).accepts(hints);
        assertThat(new ClassFileImporter()
                        .importPackages("dev.stampede.adapter").stream().map(JavaClass::getName))
                .filteredOn(name -> name.endsWith("Surrogate"))
                .isNotEmpty()
                .allMatch(name -> hints.reflection().getTypeHint(TypeReference.of(name)) != null);
    }
}

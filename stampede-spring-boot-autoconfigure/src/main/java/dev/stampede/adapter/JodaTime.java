package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import java.util.List;
import org.joda.time.DateTimeZone;
import org.joda.time.chrono.ISOChronology;

/** Adapts the large shared objects that Joda-Time's values refer to. The values themselves go by their fields. */
final class JodaTime {

    private JodaTime() {}

    static List<ValueAdapter<?, ?>> adapters() {
        return List.of(
                new SimpleAdapter<>(DateTimeZone.class, true, DateTimeZone::getID, DateTimeZone::forID),
                new SimpleAdapter<ISOChronology, DateTimeZone>(
                        ISOChronology.class, true, ISOChronology::getZone, ISOChronology::getInstance));
    }
}

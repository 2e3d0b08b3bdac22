package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import java.util.List;
import java.util.stream.IntStream;
import org.joda.time.DateTimeZone;
import org.joda.time.DurationFieldType;
import org.joda.time.PeriodType;
import org.joda.time.chrono.ISOChronology;

/** Adapts the large shared objects that Joda-Time's values refer to. The values themselves go by their fields. */
final class JodaTime {

    private JodaTime() {}

    static List<ValueAdapter<?, ?>> adapters() {
        return List.of(
                SimpleAdapter.immutable(DateTimeZone.class, DateTimeZone::getID, DateTimeZone::forID),
                SimpleAdapter.<ISOChronology, DateTimeZone>immutable(
                        ISOChronology.class, ISOChronology::getZone, ISOChronology::getInstance),
                SimpleAdapter.immutable(PeriodType.class, JodaTime::fields, JodaTime::periodType));
    }

    private static List<DurationFieldType> fields(PeriodType type) {
        return IntStream.range(0, type.size()).mapToObj(type::getFieldType).toList();
    }

    private static PeriodType periodType(List<DurationFieldType> fields) {
        return PeriodType.forFields(fields.toArray(DurationFieldType[]::new));
    }
}

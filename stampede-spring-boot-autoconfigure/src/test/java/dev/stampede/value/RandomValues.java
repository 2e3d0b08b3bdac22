package dev.stampede.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Currency;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Generates object graphs from a seed, with aliases and cycles; and describes and damages any of them. */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete"})
public final class RandomValues {
    enum Colour {
        RED,
        GREEN {}
    }

    record Pair(Object left, Object right) {}

    static final class Cell {
        int count;
        double ratio;
        Colour colour;
        Object first;
        final Object[] rest;

        Cell(Object[] rest) {
            this.rest = rest;
        }
    }

    private final Random random;
    private final List<Object> mutable = new ArrayList<>();

    private RandomValues(long seed) {
        random = new Random(seed);
    }

    public static Object generate(long seed) {
        return new RandomValues(seed).value(5);
    }

    private Object value(int depth) {
        if (depth == 0 || random.nextInt(8) == 0) {
            return scalar();
        }
        Supplier<Object> part = () -> value(depth - 1);
        return switch (random.nextInt(20)) {
            case 0, 1 -> mutable.isEmpty() ? null : mutable.get(random.nextInt(mutable.size()));
            case 2, 3, 4 -> cell(part);
            case 5 -> new Pair(part.get(), part.get());
            case 6 -> fill(remember(new ArrayList<>()), part);
            case 7 -> fill(remember(new LinkedList<>()), part);
            case 8 -> fill(remember(new LinkedHashSet<>()), () -> cell(part));
            case 9 -> fill(remember(new HashSet<>()), this::text);
            case 10 -> fill(remember(new HashMap<>(1 << random.nextInt(9))), random::nextLong, part);
            case 11 -> fill(remember(new HashMap<>()), () -> cell(part), part);
            case 12 -> fill(remember(new TreeMap<>(Collections.reverseOrder())), this::text, part);
            case 13 -> Collections.unmodifiableMap(fill(new LinkedHashMap<>(), this::scalar, part));
            case 14 -> Stream.generate(part).limit(random.nextInt(4)).toList();
            case 15 -> Set.copyOf(fill(new ArrayList<>(), () -> cell(part)));
            case 16 -> Optional.ofNullable(part.get());
            case 17 -> remember(random.longs(1 + random.nextInt(4)).toArray());
            case 18 -> remember(Timestamp.from(instant()));
            default -> remember(new AtomicLong(random.nextLong()));
        };
    }

    private Cell cell(Supplier<Object> part) {
        Cell cell = remember(new Cell(new Object[1 + random.nextInt(2)]));
        cell.count = random.nextInt();
        cell.ratio = Double.longBitsToDouble(random.nextLong());
        cell.colour = random.nextBoolean() ? Colour.GREEN : null;
        cell.first = part.get();
        Arrays.setAll(cell.rest, i -> part.get());
        return cell;
    }

    private Object scalar() {
        ZonedDateTime time = instant().atZone(ZoneId.of(random.nextBoolean() ? "Europe/Paris" : "-03:30"));
        Object[] choices = {
            null,
            text(),
            random.nextBoolean(),
            (byte) random.nextInt(),
            (short) random.nextInt(),
            (char) random.nextInt(),
            random.nextInt(),
            random.nextLong(),
            Float.intBitsToFloat(random.nextInt()),
            random.nextGaussian(),
            Double.NaN,
            -0.0,
            Float.NEGATIVE_INFINITY,
            new BigInteger(90, random),
            BigDecimal.valueOf(random.nextInt() * 10L, random.nextInt(40) - 20),
            new UUID(random.nextLong(), 1),
            URI.create("urn:x:y"),
            Locale.CANADA_FRENCH,
            Currency.getInstance("EUR"),
            StandardCharsets.UTF_8,
            time,
            time.getZone(),
            time.toInstant(),
            time.toLocalDate(),
            time.toLocalTime(),
            time.toLocalDateTime(),
            time.toOffsetDateTime(),
            time.toOffsetDateTime().toOffsetTime(),
            Year.from(time),
            YearMonth.from(time),
            MonthDay.from(time),
            time.getDayOfWeek(),
            Duration.ofNanos(random.nextLong()),
            Period.of(1, -2, random.nextInt()),
            Colour.RED,
            Colour.GREEN,
            Cell.class
        };
        return choices[random.nextInt(choices.length)];
    }

    private Instant instant() {
        return Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000));
    }

    /** Includes control characters and lone surrogates. */
    private String text() {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(6), 0, random.nextBoolean() ? 128 : 0x10000).forEach(c -> text.append((char) c));
        return text.toString();
    }

    private <T> T remember(T value) {
        mutable.add(value);
        return value;
    }

    private Collection<Object> fill(Collection<Object> collection, Supplier<Object> element) {
        for (int n = random.nextInt(4); n > 0; n--) {
            collection.add(element.get());
        }
        return collection;
    }

    private Map<Object, Object> fill(Map<Object, Object> map, Supplier<Object> key, Supplier<Object> value) {
        for (int n = random.nextInt(4); n > 0; n--) {
            map.put(key.get(), value.get());
        }
        return map;
    }

    /** The types, order, values and aliasing of a graph, found without the code under test. */
    public static List<Object> describe(Object value) {
        List<Object> description = new ArrayList<>();
        describe(value, description, new IdentityHashMap<>());
        return description;
    }

    private static void describe(Object value, List<Object> out, IdentityHashMap<Object, Integer> seen) {
        if (isMutable(value) && seen.putIfAbsent(value, seen.size()) != null) {
            out.add("alias " + seen.get(value));
            return;
        }
        List<Object> parts = parts(value);
        if (parts == null) {
            out.add(value);
            return;
        }
        boolean replaceable =
                value instanceof HashMap || value instanceof HashSet || (value instanceof Set && !isMutable(value));
        out.add(replaceable ? (value instanceof Map ? Map.class : Set.class) : value.getClass());
        out.add(parts.size());
        parts.forEach(part -> describe(part, out, seen));
    }

    /** Changes every mutable object in a graph. */
    public static void damage(Object root) {
        IdentityHashMap<Object, Integer> found = new IdentityHashMap<>();
        describe(root, new ArrayList<>(), found);
        for (Object value : found.keySet()) {
            if (value instanceof Cell cell) {
                cell.count++;
                Arrays.fill(cell.rest, "damaged");
            } else if (value instanceof Collection<?> collection) {
                collection.clear();
            } else if (value instanceof Map<?, ?> map) {
                map.clear();
            } else if (value instanceof long[] numbers) {
                numbers[0]++;
            } else if (value instanceof Timestamp time) {
                time.setTime(time.getTime() + 1);
            } else {
                ((AtomicLong) value).incrementAndGet();
            }
        }
    }

    private static boolean isMutable(Object value) {
        return Stream.of(
                        Cell.class,
                        ArrayList.class,
                        LinkedList.class,
                        HashSet.class,
                        HashMap.class,
                        TreeMap.class,
                        long[].class,
                        Timestamp.class,
                        AtomicLong.class)
                .anyMatch(type -> type.isInstance(value));
    }

    private static List<Object> parts(Object value) {
        if (value instanceof Cell cell) {
            return Stream.concat(Stream.of(cell.count, cell.ratio, cell.colour, cell.first), Arrays.stream(cell.rest))
                    .toList();
        } else if (value instanceof Pair pair) {
            return Arrays.asList(pair.left, pair.right);
        } else if (value instanceof Collection<?> collection) {
            return Arrays.asList(collection.toArray());
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .flatMap(entry -> Stream.<Object>of(entry.getKey(), entry.getValue()))
                    .toList();
        } else if (value instanceof Optional<?> optional) {
            return Collections.singletonList(optional.orElse(null));
        } else if (value instanceof long[] numbers) {
            return List.of(Arrays.toString(numbers));
        } else if (value instanceof Timestamp time) {
            return List.of(time.toInstant());
        }
        return value instanceof AtomicLong number ? List.of(number.get()) : null;
    }
}

package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;

/** Adapts Spring Data's {@link Window}, whose positions come from a function that holds on to the query. */
final class Windows {

    record WindowSurrogate(List<?> content, List<ScrollPosition> positions, boolean hasNext) {}

    private Windows() {}

    /** It is for Spring Data's own class, and leaves other implementations alone. */
    static ValueAdapter<Window<?>, WindowSurrogate> adapter() {
        Class<?> type = Window.from(List.of(), ScrollPosition::offset).getClass();
        return new SimpleAdapter<>(type, true, Windows::toSurrogate, Windows::fromSurrogate);
    }

    private static WindowSurrogate toSurrogate(Window<?> window) {
        List<ScrollPosition> positions =
                IntStream.range(0, window.size()).mapToObj(window::positionAt).toList();
        return new WindowSurrogate(window.getContent(), positions, window.hasNext());
    }

    private static Window<?> fromSurrogate(WindowSurrogate window) {
        return Window.from(window.content, window.positions::get, window.hasNext);
    }
}

package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import kotlin.Pair;
import kotlin.Unit;
import kotlin.collections.CollectionsKt;
import kotlin.collections.MapsKt;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.ResolvableType;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.SliceImpl;
import org.springframework.data.domain.Sort;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.util.LinkedCaseInsensitiveMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class LibraryValuesTest {
    private static final String JSON = "{\"b\":[1,2.5,true,null,12345678901234567890],\"a\":{\"c\":\"d\"}}";

    record Book(String title) {}

    @ParameterizedTest
    @EnumSource
    void aPageKeepsItsContentTotalAndSort(Trips trip) throws Exception {
        Sort sort = Sort.by(Sort.Order.desc("title").ignoreCase());
        for (Pageable request : List.of(PageRequest.of(0, 1, sort), PageRequest.of(3, 1))) {
            Page<Book> page = new PageImpl<>(List.of(new Book("a")), request, 40);

            Page<Book> copy = trip.of(
                    page,
                    ResolvableType.forClassWithGenerics(Page.class, Book.class).getType());

            assertThat(copy).isEqualTo(page);
            assertThat(copy.getTotalElements()).isEqualTo(40);
            assertThat(copy.getSort()).isEqualTo(request.getSort());
        }
        assertThat(trip.of(new SliceImpl<>(List.of(1), PageRequest.of(0, 1), true))
                        .hasNext())
                .isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void singletonsKeepTheirIdentity(Trips trip) throws Exception {
        for (Object singleton : List.of(
                Sort.unsorted(),
                Pageable.unpaged(),
                HttpStatus.OK,
                MediaType.APPLICATION_JSON,
                Unit.INSTANCE,
                CollectionsKt.emptyList(),
                MapsKt.emptyMap())) {
            assertThat(trip.of(new ArrayList<>(List.of(singleton))).get(0)).isSameAs(singleton);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aResponseEntityKeepsItsStatusHeadersAndBody(Trips trip) throws Exception {
        ResponseEntity<Book> response = ResponseEntity.status(201)
                .header("X-Tag", "a", "b")
                .contentType(MediaType.parseMediaType("text/x-book;charset=UTF-8"))
                .body(new Book("a"));
        assertThat(response.getHeaders().getContentType()).isNotNull();

        ResponseEntity<Book> copy = trip.of(
                response,
                ResolvableType.forClassWithGenerics(ResponseEntity.class, Book.class)
                        .getType());

        assertThat(copy).isEqualTo(response);
        assertThat(copy.getHeaders().get("x-tag")).containsExactly("a", "b");
        assertThat(copy.getHeaders().getContentType().getParameter("CHARSET")).isEqualTo("UTF-8");
    }

    @ParameterizedTest
    @EnumSource
    void theCachedViewsOfAMapFollowItsCopy(Trips trip) throws Exception {
        Map<String, Integer> row = new LinkedCaseInsensitiveMap<>();
        row.put("Id", 1);
        assertThat(row.keySet()).containsExactly("Id");

        Map<String, Integer> copy = trip.of(row);
        copy.put("Age", 2);

        assertThat(copy.get("ID")).isEqualTo(1);
        assertThat(copy.keySet()).containsExactly("Id", "Age");
        assertThat(row).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void aJackson3TreeIsCopied(Trips trip) throws Exception {
        JsonNode tree = new JsonMapper().readTree(JSON);

        JsonNode copy = trip.of(tree, JsonNode.class);

        assertThat(copy).isEqualTo(tree).hasToString(JSON);
        ((ObjectNode) copy.get("a")).put("e", 1);
        assertThat(tree).hasToString(JSON);
    }

    @ParameterizedTest
    @EnumSource
    void aJackson2TreeIsCopied(Trips trip) throws Exception {
        Object tree = new com.fasterxml.jackson.databind.ObjectMapper().readTree(JSON);

        assertThat(trip.of(tree)).isEqualTo(tree).isNotSameAs(tree).hasToString(JSON);
    }

    @ParameterizedTest
    @EnumSource
    void aKotlinDataClassGetsItsOwnList(Trips trip) throws Exception {
        Pair<String, List<Integer>> pair = new Pair<>("a", CollectionsKt.mutableListOf(1, 2));

        Pair<String, List<Integer>> copy = trip.of(pair);

        assertThat(copy).isEqualTo(pair);
        assertThat(copy.getSecond()).isNotSameAs(pair.getSecond());
    }
}

package dev.stampede.manual;

import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.stampede.Stampede;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest(properties = "stampede.redis.enabled=false")
@Import(TestClock.class)
class ProductServiceTest {

    @MockitoBean
    ProductRepository repository;

    @Autowired
    ProductService products;

    @Autowired
    TestClock clock;

    @BeforeEach
    void setUp(@Autowired Stampede stampede) {
        stampede.clear();
        when(repository.findById(1L)).thenReturn(Optional.of(new Product(1, "Sencha", "tea")));
    }

    @Test
    void aSecondCallIsAHit() {
        products.find(1);
        products.find(1);
        verify(repository, times(1)).findById(1L);
    }

    @Test
    void anExpiredProductIsLoadedAgain() {
        products.find(1);
        clock.advance(Duration.ofMinutes(6));
        products.find(1);
        verify(repository, times(2)).findById(1L);
    }
}

package dev.stampede.behaviour.proxies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.stampede.autoconfigure.StampedeAutoConfiguration;
import dev.stampede.behaviour.proxies.BeanKindsTest.Composed;
import dev.stampede.behaviour.proxies.BeanKindsTest.Counter;
import dev.stampede.behaviour.proxies.BeanKindsTest.Resetter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;
import org.springframework.test.util.AopTestUtils;

@DirtiesContext
@SpringJUnitConfig({Counter.class, Resetter.class, Composed.class})
@ImportAutoConfiguration({AopAutoConfiguration.class, StampedeAutoConfiguration.class})
@TestPropertySource(properties = "stampede.caches.counts.ttl=1h")
class MockedBeansTest {

    @MockitoBean
    Counter mock;

    @MockitoSpyBean
    Composed spy;

    @Autowired
    Resetter resetter;

    @Test
    void aMockAnswersEveryCallAndItsNameStaysKnown() {
        when(mock.apply(1)).thenReturn(10, 20);
        assertThat(List.of(mock.apply(1), mock.apply(1))).containsExactly(10, 20);
        resetter.reset(1);
    }

    @Test
    void aSpySeesOnlyTheLoads() {
        assertThat(List.of(spy.price(), spy.price())).containsExactly(1, 1);
        verify(AopTestUtils.<Composed>getUltimateTargetObject(spy), times(1)).price();
    }
}

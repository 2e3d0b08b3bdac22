package dev.stampede.manual;

import dev.stampede.autoconfigure.StampedeAutoConfiguration;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.context.annotation.Import;

/** The application that {@link ProductServiceTest} finds. */
@SpringBootConfiguration
@ImportAutoConfiguration({AopAutoConfiguration.class, StampedeAutoConfiguration.class})
@Import({Database.class, ProductService.class})
class ShopApplication {}

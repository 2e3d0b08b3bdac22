package com.example.shop;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigUtils;
import org.springframework.core.io.Resource;
import org.springframework.stereotype.Component;

/** The application runs on its generated code, and its hints hold those of the library. */
@Component("aot")
record AotCheck(ApplicationContext context) implements Check {

    @Override
    public void run() throws Exception {
        String reader = AnnotationConfigUtils.CONFIGURATION_ANNOTATION_PROCESSOR_BEAN_NAME;
        Check.equal("configuration classes are read at run time", false, context.containsBean(reader));

        StringBuilder hints = new StringBuilder();
        for (Resource file : context.getResources("classpath*:META-INF/native-image/com.example/shop/*.json")) {
            hints.append(file.getContentAsString(StandardCharsets.UTF_8));
        }
        // As a type of its own: any annotated method's hint mentions it as a parameter.
        String product = "\"(name|type)\": *\"" + Product.class.getName() + "\"";
        for (String hint : List.of(product, "stampede.*\\.lua")) {
            Check.equal(
                    hint + " is in the hints",
                    true,
                    Pattern.compile(hint).matcher(hints).find());
        }
    }
}

package dev.stampede.behaviour.shapes;

import dev.stampede.testing.UsesRedis;

@UsesRedis
class JavaShapesTest extends Scenarios {

    JavaShapesTest() {
        super(JavaShapes.class, JavaShapes.WAYS);
    }
}

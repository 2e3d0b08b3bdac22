package dev.stampede.behaviour.shapes;

class JavaShapesTest extends Scenarios {

    JavaShapesTest() {
        super(Shop.class, Shop.WAYS);
    }
}
